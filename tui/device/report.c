/* Device readings as text: in full for --one-shot, and in short for a run's report. */
#include "tui/device/print.h"
#include "tui/device/processes.h"
#include "tui/device/tabs.h"
#include "util/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REPORT_PROCESSES 5
#define REPORT_COUNTERS 100

static void
print_title(FILE *out, const struct gputop_device_summary *summary, const char *remark)
{
	const struct gputop_device *device = summary->device;
	bool active = summary->state == GPUTOP_DEVICE_ACTIVE;

	gputop_report_paragraph(out, 0, "GPU %u: %s (%s %s)%s%s%s", device->number,
				gputop_device_name(device),
				gputop_properties_get(&device->info, GPUTOP_DEVICE_DRIVER, "at"),
				device->key, active ? "" : ", ",
				active ? "" : gputop_device_state_names[summary->state], remark);
}

/* Readings that are missing for the same reason share a line. */
static void
print_problems(FILE *out, const struct gputop_reading_list *list)
{
	const struct gputop_device_reading *readings = list->summary->device->readings;
	struct gputop_index told = { 0 };

	for (size_t i = 0; i < list->count; i++) {
		const char *problem = readings[list->items[i]].problem;
		uint32_t count = told.count;
		char names[256] = "";

		if (!*problem || !isnan(list->summary->readings[list->items[i]].mean) ||
		    gputop_index_add(&told, problem, strlen(problem)) != count)
			continue;
		for (size_t j = i; j < list->count; j++) {
			const struct gputop_device_reading *other = &readings[list->items[j]];
			size_t length = strlen(names);

			if (strcmp(other->problem, problem) == 0 &&
			    isnan(list->summary->readings[list->items[j]].mean) &&
			    length + strlen(other->counter.name) + 2 < sizeof(names))
				snprintf(names + length, sizeof(names) - length, "%s%s",
					 length ? ", " : "", other->counter.name);
		}
		gputop_report_item(out, "%s: %s", names, problem);
	}
	gputop_index_free(&told);
}

/* A single sample has no minimum or maximum to show, and its amounts are not per second. */
static void
sample_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_reading_list *list = data;
	uint32_t index = list->items[row];
	const struct gputop_counter *counter = &list->summary->device->readings[index].counter;

	if (column == 1)
		gputop_cell_value(cell, list->summary->readings[index].mean, counter->unit);
	else if (column == 2 && counter->maximum > 0 && strcmp(counter->unit, "%") != 0)
		gputop_cell_value(cell, counter->maximum, counter->unit);
	else if (column != 2)
		gputop_reading_cell(data, row, column == 0 ? 0 : 5, cell);
}

static void
print_sample_table(FILE *out, struct gputop_reading_list list, const char *title)
{
	const struct gputop_column columns[] = {
		{ title, 34 }, { "value", 12, true }, { "limit", 12, true }, { "source", 0 }
	};
	struct gputop_table table = { columns, GPUTOP_COUNT(columns), list.count, sample_cell,
				      &list };

	if (list.count && list.summary->state != GPUTOP_DEVICE_ASLEEP)
		gputop_report_table(out, &table, SIZE_MAX);
	print_problems(out, &list);
	free(list.items);
}

static void
print_processes(FILE *out, const struct gputop_devices_summary *summary, size_t max_rows)
{
	struct gputop_process_list list = gputop_process_list(summary, "");
	struct gputop_table table = gputop_process_table(&list, GPUTOP_REPORT_COLUMNS);

	if (list.count) {
		gputop_report_heading(out, "GPU processes");
		gputop_report_table(out, &table, max_rows);
	}
	free(list.rows);
}

void
gputop_devices_print_readings(const struct gputop_devices_summary *summary, FILE *out)
{
	for (size_t i = 0; i < summary->count; i++) {
		const struct gputop_device_summary *device = &summary->items[i];

		fputs(i ? "\n" : "", out);
		print_title(out, device, "");
		print_sample_table(out, gputop_device_sensors(device), "Reading");
		print_sample_table(out, gputop_device_counters(device), device->device->set);
	}
	print_processes(out, summary, SIZE_MAX);
}

static void
print_means(FILE *out, struct gputop_reading_list list, const char *title)
{
	const struct gputop_column columns[] = {
		{ title, 0 },        { "mean", 11, true }, { "", 1, false, INT32_MAX },
		{ "min", 11, true }, { "max", 11, true },  { "source", 12 },
	};
	struct gputop_table table = { columns, GPUTOP_COUNT(columns), list.count,
				      gputop_reading_cell, &list };

	if (list.count)
		gputop_report_table(out, &table, REPORT_COUNTERS);
}

/* The main readings, the engines that worked, and whatever held the clock down. */
static void
print_device_report(FILE *out, const struct gputop_device_summary *summary, bool rendered)
{
	struct gputop_reading_list sensors = gputop_device_sensors(summary);
	struct gputop_reading_list counters = gputop_device_counters(summary);
	size_t kept = 0, known = 0;

	for (size_t i = 0; i < sensors.count; i++) {
		uint32_t index = sensors.items[i];
		enum gputop_reading_kind kind = summary->device->readings[index].kind;

		known += !isnan(summary->readings[index].mean);
		if (index < GPUTOP_MAIN_READINGS ||
		    ((kind == GPUTOP_READING_BUSY || kind == GPUTOP_READING_THROTTLE) &&
		     summary->readings[index].mean > 0))
			sensors.items[kept++] = index;
	}
	sensors.count = kept;
	fputc('\n', out);
	print_title(out, summary, rendered ? ", which rendered" : "");
	if (known)
		print_means(out, sensors, "Reading");
	print_problems(out, &sensors);
	print_means(out, counters, *summary->device->set ? summary->device->set : "Counter");
	free(sensors.items);
	free(counters.items);
}

static void
print_report(const struct gputop_summary *summary, FILE *out)
{
	const struct gputop_devices_summary *all = summary->devices;

	for (size_t i = 0; i < all->count; i++) {
		bool rendered = false;

		for (size_t j = 0; all->count > 1 && j < summary->stream_count && !rendered; j++)
			rendered = gputop_devices_match(all->devices,
							summary->streams[j].stream->context) ==
				   all->items[i].device;
		print_device_report(out, &all->items[i], rendered);
	}
	print_processes(out, all, REPORT_PROCESSES);
}

const struct gputop_report_section gputop_device_report = { print_report };
