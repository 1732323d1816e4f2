/* The timeline's tracks of GPU memory: each process's estimate, and the driver's figure for it. */
#include "model/memory/memory.h"
#include "model/device/devices.h"
#include "web/api/tracks.h"

#define MAX_PROCESSES 16U

static void
add_estimate(const struct gputop_timeline *timeline, const struct gputop_memory_process *process)
{
	struct gputop_track_plot plot = gputop_plot_begin(timeline, 1);
	int64_t last_ns = timeline->session->end_ns;

	for (size_t i = gputop_memory_level_at(process, timeline->range.begin_ns);
	     i < process->levels.count; i++) {
		const struct gputop_memory_level *level = gputop_series_at(&process->levels, i);
		int64_t end_ns = gputop_memory_level_end_ns(process, i);

		if (level->time_ns >= timeline->range.end_ns)
			break;
		if (end_ns > last_ns && last_ns >= level->time_ns)
			end_ns = last_ns;
		/* A moment's level, as at exit, would only pull down the mean of its neighbour's
		 * bin. */
		if (end_ns >= timeline->range.begin_ns &&
		    (end_ns - level->time_ns >= timeline->pixel_ns ||
		     (level->bytes > 0 && end_ns > level->time_ns)))
			gputop_plot_add(&plot, level->time_ns, end_ns, (double)level->bytes, NULL);
	}
	gputop_plot_end(&plot, GPUTOP_TRACKS_MEMORY, "Objects, estimated", "B",
			json_pack("{si}", "pid", process->pid));
}

static void
add_driver_figure(const struct gputop_timeline *timeline, const struct gputop_device *device,
		  int32_t pid)
{
	struct gputop_track_plot plot = gputop_plot_begin(timeline, 1);

	for (size_t i = gputop_device_search(device, timeline->range.begin_ns);
	     i < device->samples.count; i++) {
		const struct gputop_device_sample *sample = gputop_series_at(&device->samples, i);

		if (sample->begin_ns >= timeline->range.end_ns)
			break;
		gputop_plot_add(&plot, sample->begin_ns, sample->end_ns,
				gputop_driver_memory_bytes(sample, pid), NULL);
	}
	gputop_plot_end(&plot, GPUTOP_TRACKS_MEMORY, "The driver's figure", "B",
			json_pack("{si sI}", "pid", pid, "device", (json_int_t)device->number));
}

void
gputop_timeline_add_memory(const struct gputop_timeline *timeline)
{
	const struct gputop_session *session = timeline->session;
	size_t shown = 0;

	if (!gputop_timeline_wants(timeline, GPUTOP_TRACKS_MEMORY))
		return;
	for (size_t i = 0; i < session->memory->process_count && shown < MAX_PROCESSES; i++) {
		const struct gputop_memory_process *process = session->memory->processes[i];
		size_t before = json_array_size(timeline->tracks);

		add_estimate(timeline, process);
		if (json_array_size(timeline->tracks) == before)
			continue;
		shown++;
		for (size_t j = 0; j < session->devices->count; j++)
			add_driver_figure(timeline, session->devices->items[j], process->pid);
	}
}
