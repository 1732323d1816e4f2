#include "capture/device/csv.h"

#include "model/session.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Keys and counters' names are identifiers. Anything else is made one, so nothing needs quotes. */
static void
write_name(const char *name, FILE *out)
{
	fputc(',', out);
	for (const char *at = name; *at; at++)
		fputc(isalnum((unsigned char)*at) || (at > name && strchr(".:-", *at)) ? *at : '_',
		      out);
}

static void
write_header(struct gputop_device_csv *csv, const struct gputop_devices *devices, FILE *out)
{
	bool all = csv->columns.count == 0;

	for (size_t i = 0; all && i < devices->count; i++) {
		const struct gputop_device *device = devices->items[i];

		for (uint32_t j = 0; j < device->reading_count; j++)
			if (device->readings[j].kind == GPUTOP_READING_COUNTER)
				gputop_index_add(&csv->columns, device->readings[j].label,
						 strlen(device->readings[j].label));
	}
	fputs("time_s,device", out);
	for (uint32_t i = 0; i < csv->columns.count; i++)
		write_name(gputop_index_key(&csv->columns, i), out);
	fputc('\n', out);
}

static void
write_row(const struct gputop_device_csv *csv, const struct gputop_device *device, int64_t start_ns,
	  FILE *out)
{
	const struct gputop_device_sample *sample = gputop_device_latest(device);

	fprintf(out, "%.3f", (double)(sample->end_ns - start_ns) / 1e9);
	write_name(device->key, out);
	for (uint32_t i = 0; i < csv->columns.count; i++) {
		double value = gputop_device_sample_value(
			sample,
			gputop_device_find_reading(device, gputop_index_key(&csv->columns, i)));

		if (isnan(value))
			fputc(',', out);
		else
			fprintf(out, ",%.15g", value);
	}
	fputc('\n', out);
}

void
gputop_device_csv_write(struct gputop_device_csv *csv, const struct gputop_devices *devices,
			FILE *out)
{
	if (!csv->begun)
		write_header(csv, devices, out);
	csv->begun = true;
	for (size_t i = 0; i < devices->count; i++)
		if (*devices->items[i]->wanted_set && gputop_device_latest(devices->items[i]))
			write_row(csv, devices->items[i], devices->session->start_ns, out);
}
