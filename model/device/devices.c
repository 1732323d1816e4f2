/* The list of devices, and its life in a session. */
#include "model/device/devices.h"

#include "model/device/total.h"
#include "model/session.h"
#include "model/text.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* A sample, with its values and processes, takes about as much memory as this many frames. */
#define FRAMES_PER_SAMPLE 16
#define MIN_SAMPLES 2

struct gputop_devices *
gputop_devices_new(struct gputop_session *session)
{
	struct gputop_devices *devices = gputop_alloc(1, sizeof(*devices));

	devices->session = session;
	return devices;
}

struct gputop_device *
gputop_devices_add(struct gputop_devices *devices, const char *key)
{
	char *clean = gputop_text_clean(key, GPUTOP_DEVICE_TEXT_BYTES);
	struct gputop_device *device = NULL;

	for (size_t i = 0; i < devices->count && !device; i++)
		if (strcmp(devices->items[i]->key, clean) == 0)
			device = devices->items[i];
	if (device || devices->count == GPUTOP_MAX_DEVICES) {
		free(clean);
		return device;
	}
	device = gputop_alloc(1, sizeof(*device));
	*GPUTOP_APPEND(devices->items, devices->count) = device;
	device->key = clean;
	device->number = (uint32_t)devices->count;
	device->samples = GPUTOP_SERIES_OF(struct gputop_device_sample);
	device->set = gputop_strdup("");
	device->set_problem = gputop_strdup("");
	device->wanted_set = gputop_strdup("");
	for (int kind = 0; kind < GPUTOP_MAIN_READINGS; kind++)
		gputop_device_add_reading(device, kind, "");
	return device;
}

static void
release_sample(void *item)
{
	struct gputop_device_sample *sample = item;

	free(sample->values);
	free(sample->uses);
}

static void
free_device(struct gputop_device *device)
{
	for (uint32_t i = 0; i < device->reading_count; i++) {
		free(device->readings[i].label);
		free(device->readings[i].problem);
		gputop_counter_free(&device->readings[i].counter);
	}
	for (size_t i = 0; i < device->process_count; i++) {
		free(device->processes[i].command);
		free(device->processes[i].user);
		free(device->processes[i].engines);
	}
	gputop_series_free(&device->samples, release_sample);
	gputop_properties_free(&device->info);
	gputop_properties_free(&device->sets);
	gputop_index_free(&device->reading_index);
	free(device->readings);
	free(device->processes);
	free(device->key);
	free(device->set);
	free(device->set_problem);
	free(device->wanted_set);
	free(device);
}

void
gputop_devices_keep_only(struct gputop_devices *devices, struct gputop_device *device)
{
	for (size_t i = 0; i < devices->count; i++)
		if (devices->items[i] != device)
			free_device(devices->items[i]);
	devices->items[0] = device;
	devices->count = 1;
}

void
gputop_devices_free(struct gputop_devices *devices)
{
	if (!devices)
		return;
	for (size_t i = 0; i < devices->count; i++)
		free_device(devices->items[i]);
	gputop_properties_free(&devices->sources);
	free(devices->items);
	free(devices);
}

static void
add_to_totals(struct gputop_device *device, const struct gputop_device_sample *sample,
	      double seconds)
{
	for (uint32_t i = 0; i < sample->value_count; i++)
		gputop_device_total_add(&device->readings[sample->values[i].reading].total,
					gputop_device_sample_level(device, sample, i), seconds);
	for (uint32_t i = 0; i < sample->use_count; i++) {
		const struct gputop_device_use *use = &sample->uses[i];
		struct gputop_device_process *process =
			gputop_device_find_process(device, use->pid);

		if (process)
			gputop_device_use_add(&process->total, use, seconds);
	}
}

void
gputop_devices_commit(struct gputop_devices *devices)
{
	const struct gputop_session *session = devices->session;
	size_t keep = session->retention.frames / FRAMES_PER_SAMPLE;

	for (size_t i = 0; i < devices->count; i++) {
		struct gputop_device *device = devices->items[i];
		const struct gputop_device_sample *sample;

		GPUTOP_SERIES_EACH_FRESH(sample, &device->samples)
			add_to_totals(device, sample,
				      gputop_device_sample_seconds(sample, session->range));
		device->samples.fresh = device->samples.count;
		gputop_series_trim(&device->samples, keep / devices->count + MIN_SAMPLES,
				   release_sample);
		device->changed = false;
	}
	devices->changed = false;
}
