/* The printed lists: of devices, their facts, their sets and their counters. */
#include "model/device/match.h"
#include "model/text.h"
#include "tui/device/figures.h"
#include "tui/device/print.h"
#include "tui/report/report.h"
#include "util/clock.h"
#include "util/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TITLE_COLUMNS 24

void
gputop_devices_print_list(const struct gputop_devices *devices, FILE *out)
{
	for (size_t i = 0; i < devices->count; i++) {
		char *line = gputop_device_line(devices->items[i]);

		fprintf(out, "%s\n", line);
		free(line);
	}
}

/* One entry a line, however long, so that grep and cut work on it. */
static void
print_pair(FILE *out, const char *indent, const char *title, const char *text)
{
	char *line = gputop_format("%s%-*s %s", indent, TITLE_COLUMNS, title, text);
	char *printable = gputop_text_printable(line);

	fprintf(out, "%s\n", printable);
	free(printable);
	free(line);
}

/* "driver_version" becomes "Driver version", and "pci_id" "PCI ID". */
static void
print_fact(FILE *out, const char *key, const char *value)
{
	static const char *const acronyms[] = { "bdf", "ecc", "id", "pci", "uuid", "vbios" };
	char *title = gputop_strdup(key);

	for (char *word = title; *word;) {
		size_t length = strcspn(word, "_"), capitals = word == title;

		for (size_t i = 0; i < GPUTOP_COUNT(acronyms); i++)
			if (strlen(acronyms[i]) == length &&
			    strncmp(word, acronyms[i], length) == 0)
				capitals = length;
		for (size_t i = 0; i < capitals; i++)
			if (isascii((unsigned char)word[i]))
				word[i] = (char)toupper(word[i]);
		word += length;
		if (*word)
			*word++ = ' ';
	}
	print_pair(out, "  ", title, value);
	free(title);
}

static void
append(char **list, const char *item)
{
	char *before = *list;

	*list = gputop_format("%s%s%s", before ? before : "", before ? ", " : "", item);
	free(before);
}

static void
print_labels(FILE *out, const struct gputop_device_summary *summary, enum gputop_reading_kind kind,
	     const char *key)
{
	const struct gputop_device *device = summary->device;
	const char *none = summary->state == GPUTOP_DEVICE_ACTIVE ? "none found" : "n/a";
	char *list = NULL;

	/* A source's own list also has those that cannot be read. */
	if (gputop_properties_get(&device->info, key, NULL))
		return;
	for (uint32_t i = GPUTOP_MAIN_READINGS; i < device->reading_count; i++)
		if (device->readings[i].kind == kind)
			append(&list,
			       *device->readings[i].label ? device->readings[i].label : "main");
	if (kind < GPUTOP_MAIN_READINGS && !isnan(summary->readings[kind].mean))
		none = kind == GPUTOP_READING_BUSY ? "not named by the driver" : "one";
	print_fact(out, key, list ? list : none);
	free(list);
}

static void
print_sources(FILE *out, const struct gputop_device *device)
{
	struct gputop_index seen = { 0 };
	char *list = NULL;

	for (uint32_t i = 0; i < device->reading_count; i++) {
		const char *source = device->readings[i].counter.source;
		uint32_t count = seen.count;

		if (*source && gputop_index_add(&seen, source, strlen(source)) == count)
			append(&list, source);
	}
	print_pair(out, "  ", "Sources", list ? list : "none");
	gputop_index_free(&seen);
	free(list);
}

static void
print_device_info(FILE *out, const struct gputop_device_summary *summary)
{
	const struct gputop_device *device = summary->device;
	double memory_bytes = summary->readings[GPUTOP_READING_MEMORY_TOTAL].mean;

	gputop_report_paragraph(out, 0, "GPU %u: %s", device->number, gputop_device_name(device));
	print_pair(out, "  ", "State", gputop_device_state_names[summary->state]);
	for (size_t i = 0; i < device->info.count; i++)
		if (strcmp(device->info.items[i].key, GPUTOP_DEVICE_NAME) != 0)
			print_fact(out, device->info.items[i].key, device->info.items[i].value);
	print_pair(out, "  ", "Memory size",
		   isnan(memory_bytes) ? device->readings[GPUTOP_READING_MEMORY_TOTAL].problem
				       : gputop_format_bytes(memory_bytes).text);
	print_labels(out, summary, GPUTOP_READING_BUSY, "engines");
	print_labels(out, summary, GPUTOP_READING_TEMPERATURE, "temperature_sensors");
	print_labels(out, summary, GPUTOP_READING_POWER, "power_domains");
	print_labels(out, summary, GPUTOP_READING_SUPPLY, "power_supplies");
	print_labels(out, summary, GPUTOP_READING_FAN, "fans");
	if (device->sets.count)
		print_pair(out, "  ", "Counter sets",
			   gputop_format_number((double)device->sets.count).text);
	print_sources(out, device);
}

void
gputop_devices_print_info(const struct gputop_devices_summary *summary, FILE *out)
{
	for (size_t i = 0; i < summary->count; i++) {
		fputs(i ? "\n" : "", out);
		print_device_info(out, &summary->items[i]);
	}
}

/* With several GPUs, each list is indented under the name of its own. Returns the indent. */
static const char *
begin_list(FILE *out, const struct gputop_devices *devices, const struct gputop_device *device)
{
	if (devices->count == 1)
		return "";
	gputop_report_paragraph(out, 0, "GPU %u: %s", device->number, gputop_device_name(device));
	return "  ";
}

void
gputop_devices_print_sets(const struct gputop_devices *devices, FILE *out)
{
	for (size_t i = 0; i < devices->count; i++) {
		const struct gputop_properties *sets = &devices->items[i]->sets;
		const char *indent = sets->count ? begin_list(out, devices, devices->items[i]) : "";

		for (size_t j = 0; j < sets->count; j++)
			print_pair(out, indent, sets->items[j].key, sets->items[j].value);
	}
}

void
gputop_devices_print_counters(const struct gputop_devices *devices, FILE *out)
{
	for (size_t i = 0; i < devices->count; i++) {
		const struct gputop_device *device = devices->items[i];
		const char *indent = *device->set ? begin_list(out, devices, device) : "";

		for (uint32_t j = 0; j < device->reading_count; j++) {
			const struct gputop_counter *counter = &device->readings[j].counter;
			char *text;

			if (device->readings[j].kind != GPUTOP_READING_COUNTER)
				continue;
			text = gputop_format("%-8s %s", *counter->unit ? counter->unit : "-",
					     counter->description);
			print_pair(out, indent, counter->name, text);
			free(text);
		}
	}
}
