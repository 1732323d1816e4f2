#include "tui/device/figures.h"

#include "model/device/total.h"
#include "tui/kit/widgets.h"
#include "util/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define WARM_C 80
#define HOT_C 90

struct gputop_devices_summary *
gputop_device_figures(const struct gputop_view *view)
{
	const struct gputop_devices *devices = view->session->devices;
	int64_t time_ns = view->cursor_ns;

	if (time_ns == GPUTOP_UNKNOWN) {
		const struct gputop_device_sample *latest =
			devices->count ? gputop_device_latest(devices->items[0]) : NULL;

		if (gputop_view_filter(view) || !view->session->live || !latest)
			return gputop_devices_summarize(devices, gputop_view_filter(view));
		time_ns = latest->end_ns - 1;
		/* A pause keeps the sample that was the last when it began. */
		if (view->paused && view->range.end_ns < latest->end_ns) {
			size_t next = gputop_device_search(devices->items[0], view->range.end_ns);

			latest = gputop_series_at(&devices->items[0]->samples, next);
			time_ns = next ? latest->begin_ns - 1 : latest->begin_ns;
		}
	}
	return gputop_devices_summarize(devices, &(struct gputop_range){ time_ns, time_ns + 1 });
}

const char *
gputop_device_figures_name(const struct gputop_view *view)
{
	if (view->cursor_ns != GPUTOP_UNKNOWN)
		return "selected";
	return gputop_view_filter(view) || !view->session->live ? "mean" : "latest";
}

struct gputop_label
gputop_reading_label(const struct gputop_device_reading *reading, double value)
{
	struct gputop_label label = gputop_format_value(value, reading->counter.unit);
	size_t length = strlen(label.text);

	if (reading->counter.aggregate == GPUTOP_AGGREGATE_SUM && !isnan(value))
		snprintf(label.text + length, sizeof(label.text) - length, "/s");
	return label;
}

/* The size that goes with a reading of memory in use, or GPUTOP_NONE. */
static uint32_t
size_of(const struct gputop_device *device, const struct gputop_device_reading *used)
{
	for (uint32_t i = 0; used->kind == GPUTOP_READING_MEMORY_USED && i < device->reading_count;
	     i++)
		if (device->readings[i].kind == GPUTOP_READING_MEMORY_TOTAL &&
		    strcmp(device->readings[i].label, used->label) == 0)
			return i;
	return GPUTOP_NONE;
}

double
gputop_reading_top(const struct gputop_device_summary *summary, uint32_t index)
{
	const struct gputop_device_reading *reading = &summary->device->readings[index];
	uint32_t size = size_of(summary->device, reading);

	if (size != GPUTOP_NONE)
		return summary->readings[size].mean;
	if (reading->counter.maximum > 0 && reading->counter.aggregate != GPUTOP_AGGREGATE_SUM)
		return reading->counter.maximum;
	return reading->kind == GPUTOP_READING_TEMPERATURE ? 100 : NAN;
}

enum gputop_style
gputop_reading_style(const struct gputop_device_summary *summary, uint32_t index, double value)
{
	switch (summary->device->readings[index].kind) {
	case GPUTOP_READING_TEMPERATURE:
		if (value >= HOT_C)
			return GPUTOP_STYLE_BAD;
		return value >= WARM_C ? GPUTOP_STYLE_WARNING : GPUTOP_STYLE_GOOD;
	case GPUTOP_READING_POWER:
	case GPUTOP_READING_MEMORY_USED:
		return gputop_style_of_level(value / gputop_reading_top(summary, index));
	case GPUTOP_READING_THROTTLE:
		return GPUTOP_STYLE_WARNING;
	case GPUTOP_READING_BUSY:
	case GPUTOP_READING_COUNTER:
		return GPUTOP_STYLE_GPU;
	default:
		return GPUTOP_STYLE_CPU;
	}
}

struct gputop_label
gputop_device_memory_label(const struct gputop_device_summary *summary)
{
	struct gputop_label label =
		gputop_format_bytes(summary->readings[GPUTOP_READING_MEMORY_USED].mean);
	double total = summary->readings[GPUTOP_READING_MEMORY_TOTAL].mean;
	size_t length = strlen(label.text);

	if (!isnan(total))
		snprintf(label.text + length, sizeof(label.text) - length, " of %.16s",
			 gputop_format_bytes(total).text);
	return label;
}

struct gputop_label
gputop_device_throttle_label(const struct gputop_device_summary *summary)
{
	struct gputop_label label = { "" };
	bool known = false;

	for (uint32_t i = 0; i < summary->reading_count; i++) {
		const struct gputop_device_reading *reading = &summary->device->readings[i];
		size_t length = strlen(label.text);

		if (reading->kind != GPUTOP_READING_THROTTLE)
			continue;
		known |= !isnan(summary->readings[i].mean);
		if (summary->readings[i].mean > 0 &&
		    length + strlen(reading->label) + 2 < sizeof(label.text))
			snprintf(label.text + length, sizeof(label.text) - length, "%s%s",
				 length ? ", " : "", reading->label);
	}
	return known && !*label.text ? (struct gputop_label){ "none" } : label;
}

static void
list_kind(struct gputop_reading_list *list, enum gputop_reading_kind kind)
{
	const struct gputop_device_summary *summary = list->summary;

	for (uint32_t i = 0; i < summary->reading_count; i++) {
		const struct gputop_device_reading *reading = &summary->device->readings[i];
		double value = summary->readings[i].mean;

		/* Most throttle reasons never apply, and would only fill the table. */
		if (reading->kind == kind && (reading->current || !isnan(value)) &&
		    (kind != GPUTOP_READING_THROTTLE || value > 0 || reading->total.max > 0))
			*GPUTOP_APPEND(list->items, list->count) = i;
	}
}

struct gputop_reading_list
gputop_device_sensors(const struct gputop_device_summary *summary)
{
	struct gputop_reading_list list = { summary };

	for (int kind = 0; kind < GPUTOP_READING_COUNTER; kind++)
		list_kind(&list, kind);
	return list;
}

struct gputop_reading_list
gputop_device_counters(const struct gputop_device_summary *summary)
{
	struct gputop_reading_list list = { summary };

	list_kind(&list, GPUTOP_READING_COUNTER);
	return list;
}

static void
bar_cell(const struct gputop_device_summary *summary, uint32_t index, struct gputop_cell *cell)
{
	const struct gputop_device_reading *reading = &summary->device->readings[index];
	double value = summary->readings[index].mean, top = gputop_reading_top(summary, index);

	if (isnan(top) && reading->kind == GPUTOP_READING_COUNTER)
		top = fmax(reading->total.max, value);
	cell->bar = cell->value = top == 0 ? value : value / top;
	cell->style = gputop_reading_style(summary, index, value);
}

void
gputop_reading_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_reading_list *list = data;
	uint32_t index = list->items[row];
	const struct gputop_device_reading *reading = &list->summary->device->readings[index];
	const struct gputop_reading_summary *values = &list->summary->readings[index];
	bool nested = *reading->label && reading->kind < GPUTOP_MAIN_READINGS;

	if (column == 0) {
		gputop_cell_text(cell, "%s",
				 nested || reading->kind == GPUTOP_READING_OTHER ||
						 strncmp(reading->label, "fan", 3) == 0
					 ? reading->label
					 : reading->counter.name);
		cell->indent = nested;
	} else if (column == 2) {
		bar_cell(list->summary, index, cell);
	} else if (column == 5) {
		gputop_cell_text(cell, "%s", reading->counter.source);
		cell->style = GPUTOP_STYLE_DIM;
	} else {
		cell->value = column == 1 ? values->mean : column == 3 ? values->min : values->max;
		cell->style = isnan(cell->value) ? GPUTOP_STYLE_DIM : GPUTOP_STYLE_STRONG;
		gputop_cell_text(cell, "%s", gputop_reading_label(reading, cell->value).text);
	}
}

double
gputop_draw_reading(const struct gputop_view *view, struct gputop_area area,
		    const struct gputop_device_summary *summary, uint32_t reading)
{
	const struct gputop_device *device = summary->device;
	double top = gputop_reading_top(summary, reading);
	struct gputop_plot plot;

	gputop_plot_init(&plot, view->range, area.width);
	for (size_t i = gputop_device_search(device, view->range.begin_ns);
	     i < device->samples.count; i++) {
		const struct gputop_device_sample *sample = gputop_series_at(&device->samples, i);
		double value = gputop_device_sample_value(sample, reading);

		if (sample->begin_ns >= view->range.end_ns)
			break;
		value = gputop_device_value_level(device, sample,
						  (struct gputop_device_value){ reading, value });
		gputop_plot_add(&plot, sample->begin_ns, sample->end_ns, value,
				gputop_reading_style(summary, reading, value));
	}
	if (isnan(top) && device->readings[reading].kind == GPUTOP_READING_MEMORY_USED)
		top = exp2(ceil(log2(plot.top)));
	return gputop_draw_plot(area, &plot, plot.top > top ? NAN : top);
}

void
gputop_draw_reading_graph(struct gputop_view *view, struct gputop_area area,
			  const struct gputop_device_summary *summary, uint32_t reading)
{
	struct gputop_area axis = gputop_take_bottom(&area, area.height >= 3);
	struct gputop_area scale = gputop_take_left(&area, GPUTOP_SCALE_COLUMNS);

	gputop_take_left(&axis, GPUTOP_SCALE_COLUMNS);
	gputop_draw_scale(scale, gputop_draw_reading(view, area, summary, reading),
			  summary->device->readings[reading].counter.unit);
	gputop_draw_time_axis(view, area, axis);
}
