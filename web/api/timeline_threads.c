/* The tracks that come from CPU sampling: load, and a lane for each thread. */
#include "model/cpu/lanes.h"
#include "util/memory.h"
#include "web/api/tracks.h"

#include <stdlib.h>

#define MAX_THREADS 48U
#define COLUMN_PIXELS 3
/* Neighbouring columns join when their shares are this close. */
#define SAME_SHARE 0.1F

static int64_t
column_ns(const struct gputop_timeline *timeline, const struct gputop_cpu_lanes *lanes,
	  size_t column)
{
	double length = (double)(timeline->range.end_ns - timeline->range.begin_ns);

	return timeline->range.begin_ns +
	       (int64_t)(length * (double)column / (double)lanes->columns);
}

static void
add_columns(const struct gputop_timeline *timeline, const struct gputop_cpu_lanes *lanes,
	    const char *name, const char *unit, const double *values)
{
	struct gputop_track_plot plot = gputop_plot_begin(timeline, 1);

	for (size_t i = 0; i < lanes->columns; i++)
		gputop_plot_add(&plot, column_ns(timeline, lanes, i),
				column_ns(timeline, lanes, i + 1), values[i], NULL);
	gputop_plot_end(&plot, GPUTOP_TRACKS_THREADS, name, unit, json_object());
}

/* A column is drawn as preempted only if the thread hardly ran in it. */
static bool
is_preempted(const struct gputop_cpu_cell *cell)
{
	return cell->preempted > 4 * cell->running;
}

static float
share_of(const struct gputop_cpu_cell *cell)
{
	return is_preempted(cell) ? cell->preempted : cell->running;
}

static void
add_states(struct gputop_lane *lane, const struct gputop_cpu_lanes *lanes,
	   const struct gputop_cpu_cell *cells)
{
	for (size_t first = 0, end; first < lanes->columns; first = end) {
		bool preempted = is_preempted(&cells[first]);
		double sum = share_of(&cells[first]);
		struct gputop_lane_slice slice = { .name = preempted ? "Preempted" : "Running" };

		end = first + 1;
		if (!(sum > 0))
			continue;
		while (end < lanes->columns && is_preempted(&cells[end]) == preempted &&
		       share_of(&cells[end]) > 0 &&
		       fabsf(share_of(&cells[end]) - share_of(&cells[first])) < SAME_SHARE)
			sum += share_of(&cells[end++]);
		slice.begin_ns = column_ns(lane->timeline, lanes, first);
		slice.end_ns = column_ns(lane->timeline, lanes, end);
		slice.busy_ns = llround((double)(slice.end_ns - slice.begin_ns) * sum /
					(double)(end - first));
		gputop_lane_add(lane, 0, slice);
	}
}

static void
add_tasks(const struct gputop_timeline *timeline, struct gputop_lane *const *lane_of_thread)
{
	const struct gputop_cpu *cpu = timeline->session->cpu;
	int64_t last_ns = gputop_add_known(timeline->range.end_ns, cpu->longest_task_ns);
	size_t i = gputop_series_search(&cpu->tasks, offsetof(struct gputop_cpu_task, end_ns),
					timeline->range.begin_ns);

	for (; i < cpu->tasks.count; i++) {
		const struct gputop_cpu_task *task = gputop_series_at(&cpu->tasks, i);
		const struct gputop_cpu_task_kind *kind = gputop_cpu_task_kind(cpu, task->kind);

		if (task->end_ns > last_ns)
			break;
		if (!kind->is_frame && lane_of_thread[task->thread])
			gputop_lane_add_span(lane_of_thread[task->thread], task->depth + 1,
					     kind->name, task->begin_ns,
					     task->end_ns - task->begin_ns);
	}
}

static void
add_lanes(const struct gputop_timeline *timeline, const struct gputop_cpu_lanes *lanes)
{
	const struct gputop_cpu *cpu = timeline->session->cpu;
	struct gputop_lane *drawn = gputop_alloc(lanes->lane_count, sizeof(*drawn));
	struct gputop_lane **lane_of_thread =
		gputop_alloc(cpu->thread_count, sizeof(*lane_of_thread));

	for (size_t i = 0; i < lanes->lane_count; i++) {
		drawn[i] = gputop_lane_begin(timeline);
		lane_of_thread[lanes->lanes[i].thread] = &drawn[i];
		add_states(&drawn[i], lanes, lanes->lanes[i].cells);
	}
	add_tasks(timeline, lane_of_thread);
	for (size_t i = 0; i < lanes->lane_count; i++) {
		const struct gputop_cpu_thread *thread = &cpu->threads[lanes->lanes[i].thread];

		gputop_lane_end(&drawn[i], GPUTOP_TRACKS_THREADS, thread->name,
				json_pack("{si si}", "pid", thread->pid, "tid", thread->tid));
	}
	free(lane_of_thread);
	free(drawn);
}

void
gputop_timeline_add_threads(const struct gputop_timeline *timeline)
{
	const struct gputop_cpu *cpu = timeline->session->cpu;
	struct gputop_cpu_lanes lanes;

	if (!gputop_timeline_wants(timeline, GPUTOP_TRACKS_THREADS) || !gputop_cpu_has_data(cpu))
		return;
	lanes = gputop_cpu_lanes_build(cpu, timeline->range,
				       (size_t)timeline->query->width / COLUMN_PIXELS + 1,
				       MAX_THREADS);
	add_columns(timeline, &lanes, "Busy CPUs", "", lanes.busy_cpus);
	add_columns(timeline, &lanes, "System load", "%", lanes.system_busy_pct);
	add_columns(timeline, &lanes, "CPU frequency", "MHz", lanes.frequency_mhz);
	add_columns(timeline, &lanes, "ITT frame time", "ms", lanes.itt_frame_ms);
	add_lanes(timeline, &lanes);
	if (lanes.left_out)
		gputop_timeline_add(timeline, GPUTOP_TRACKS_THREADS, "Other threads",
				    json_pack("{so}", "note",
					      json_sprintf("%zu less busy threads are not drawn",
							   lanes.left_out)));
	gputop_cpu_lanes_free(&lanes);
}
