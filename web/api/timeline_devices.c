/* The tracks that come from the devices' readings. */
#include "model/device/total.h"
#include "util/memory.h"
#include "web/api/tracks.h"

#include <stdlib.h>

static enum gputop_tracks
group_of(const struct gputop_device_reading *reading)
{
	return reading->kind == GPUTOP_READING_COUNTER ? GPUTOP_TRACKS_DEVICE_COUNTERS
						       : GPUTOP_TRACKS_DEVICES;
}

static void
add_device(const struct gputop_timeline *timeline, const struct gputop_device *device)
{
	struct gputop_track_plot *plots = gputop_alloc(device->reading_count, sizeof(*plots));

	for (uint32_t i = 0; i < device->reading_count; i++)
		plots[i] = gputop_plot_begin_counter(timeline, group_of(&device->readings[i]),
						     device->readings[i].counter.name);
	for (size_t i = gputop_device_search(device, timeline->range.begin_ns);
	     i < device->samples.count; i++) {
		const struct gputop_device_sample *sample = gputop_series_at(&device->samples, i);

		if (sample->begin_ns >= timeline->range.end_ns)
			break;
		for (uint32_t v = 0; v < sample->value_count; v++)
			gputop_plot_add(&plots[sample->values[v].reading], sample->begin_ns,
					sample->end_ns,
					gputop_device_sample_level(device, sample, v), NULL);
	}
	for (uint32_t i = 0; i < device->reading_count; i++) {
		const struct gputop_counter *counter = &device->readings[i].counter;

		gputop_plot_end(
			&plots[i], group_of(&device->readings[i]), counter->name, counter->unit,
			json_pack("{sI sb}", "device", (json_int_t)device->number, "per_second",
				  counter->aggregate == GPUTOP_AGGREGATE_SUM));
	}
	free(plots);
}

void
gputop_timeline_add_devices(const struct gputop_timeline *timeline)
{
	const struct gputop_devices *devices = timeline->session->devices;

	if (!gputop_timeline_wants(timeline, GPUTOP_TRACKS_DEVICES) &&
	    !gputop_timeline_wants(timeline, GPUTOP_TRACKS_DEVICE_COUNTERS))
		return;
	for (size_t i = 0; i < devices->count; i++)
		add_device(timeline, devices->items[i]);
}
