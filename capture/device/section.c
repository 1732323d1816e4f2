#include "capture/device/section.h"

#include "capture/device/json.h"
#include "capture/device/tables.h"
#include "util/memory.h"

#include <stdlib.h>

static void
write_facts(struct gputop_batch *batch, const struct gputop_stored_table *table, uint32_t device,
	    const struct gputop_properties *facts)
{
	for (uint32_t i = 0; i < facts->count; i++)
		gputop_batch_add(batch, table,
				 &(struct gputop_device_fact_row){ device, i, facts->items[i] });
}

/* Processes that ended before `since_ns` have been written, and cannot have changed. */
static void
write_description(struct gputop_batch *batch, const struct gputop_device *device, int64_t since_ns)
{
	gputop_batch_add(batch, &gputop_device_table,
			 &(struct gputop_device_row){ device->number, device->key, device->state,
						      device->set, device->set_problem });
	write_facts(batch, &gputop_device_fact_table, device->number, &device->info);
	for (uint32_t i = 0; i < device->reading_count; i++)
		gputop_batch_add(batch, &gputop_device_reading_table,
				 &(struct gputop_device_reading_row){ device->number, i,
								      device->readings[i] });
	for (size_t i = 0; i < device->process_count; i++)
		if (device->processes[i].seen_ns >= since_ns)
			gputop_batch_add(batch, &gputop_device_process_table,
					 &(struct gputop_device_process_row){
						 device->number, device->processes[i] });
}

static void
write_sample(struct gputop_batch *batch, const struct gputop_device *device,
	     const struct gputop_device_sample *sample)
{
	uint32_t count =
		sample->value_count ? sample->values[sample->value_count - 1].reading + 1 : 0;
	double *values = gputop_alloc(count, sizeof(*values));
	double(*uses)[GPUTOP_USE_NUMBERS] = gputop_alloc(sample->use_count, sizeof(*uses));
	double(*hosts)[GPUTOP_HOST_NUMBERS] = gputop_alloc(sample->use_count, sizeof(*hosts));

	for (uint32_t i = 0; i < count; i++)
		values[i] = gputop_device_sample_value(sample, i);
	for (uint32_t i = 0; i < sample->use_count; i++) {
		uses[i][0] = sample->uses[i].pid;
		uses[i][1] = sample->uses[i].busy_pct;
		uses[i][2] = sample->uses[i].memory_bytes;
		uses[i][3] = sample->uses[i].shared_bytes;
		hosts[i][0] = sample->uses[i].cpu_pct;
		hosts[i][1] = sample->uses[i].host_bytes;
	}
	gputop_batch_add(
		batch, &gputop_device_sample_table,
		&(struct gputop_device_sample_row){
			*sample,
			device->number,
			{ values, count },
			{ (const double *)uses, sample->use_count * GPUTOP_USE_NUMBERS },
			{ (const double *)hosts, sample->use_count * GPUTOP_HOST_NUMBERS } });
	free(values);
	free(uses);
	free(hosts);
}

static const struct gputop_device_sample *
sample_at(const struct gputop_device *device, size_t index)
{
	return index < device->samples.count ? gputop_series_at(&device->samples, index) : NULL;
}

/* The table is in order of time, whichever device a row is of. */
static void
write_samples(struct gputop_writing *writing, const struct gputop_devices *devices)
{
	size_t next[GPUTOP_MAX_DEVICES];

	for (size_t i = 0; i < devices->count; i++)
		next[i] = gputop_writing_first(writing, &devices->items[i]->samples);
	for (;;) {
		const struct gputop_device_sample *earliest = NULL;
		size_t owner = 0;

		for (size_t i = 0; i < devices->count; i++) {
			const struct gputop_device_sample *sample =
				sample_at(devices->items[i], next[i]);

			if (sample && (!earliest || sample->end_ns < earliest->end_ns)) {
				earliest = sample;
				owner = i;
			}
		}
		if (!earliest)
			return;
		write_sample(writing->batch, devices->items[owner], earliest);
		next[owner]++;
	}
}

static void
write_devices(struct gputop_writing *writing)
{
	const struct gputop_devices *devices = writing->session->devices;

	if (writing->everything || devices->changed)
		write_facts(writing->batch, &gputop_device_source_table, 0, &devices->sources);
	for (size_t i = 0; i < devices->count; i++) {
		const struct gputop_device *device = devices->items[i];
		const struct gputop_device_sample *fresh = sample_at(device, device->samples.fresh);

		if (writing->everything || device->changed)
			write_description(writing->batch, device,
					  fresh && !writing->everything ? fresh->end_ns
									: INT64_MIN);
	}
	write_samples(writing, devices);
}

static void
add_json(json_t *report, const struct gputop_summary *summary)
{
	const json_t *contexts = json_object_get(report, "contexts");

	for (size_t i = 0; i < summary->stream_count; i++) {
		const struct gputop_device *device = gputop_devices_match(
			summary->session->devices, summary->streams[i].stream->context);

		json_object_set_new(json_array_get(contexts, i), "device",
				    device ? json_integer(device->number) : json_null());
	}
	json_object_set_new(report, "devices", gputop_json_devices(summary->devices));
}

const struct gputop_section gputop_device_section = {
	.tables =
		(const struct gputop_stored_table *const[]){
			&gputop_device_table, &gputop_device_fact_table,
			&gputop_device_source_table, &gputop_device_reading_table,
			&gputop_device_process_table, &gputop_device_sample_table, NULL },
	.write = write_devices,
	.add_json = add_json,
};
