#include "model/cpu/lanes.h"

#include "model/cpu/totals.h"
#include "util/memory.h"

#include <stdlib.h>

struct grid {
	const struct gputop_cpu *cpu;
	struct gputop_range range;
	struct gputop_range kept; /* the part of it in which running and waiting are known */
	double column_ns;
	struct gputop_cpu_lanes lanes;
	struct gputop_cpu_lane **lane_of; /* by thread; NULL for one that is left out */
};

/* A stretch of time, measured in columns. */
struct extent {
	double begin, end;
	size_t first, limit; /* the columns that it touches */
};

static struct extent
extent_of(const struct grid *grid, int64_t begin_ns, int64_t end_ns)
{
	struct gputop_range part = gputop_cpu_clip(grid->range, begin_ns, end_ns);
	struct extent extent = { 0 };

	if (part.begin_ns == part.end_ns)
		return extent;
	extent.begin = (double)(part.begin_ns - grid->range.begin_ns) / grid->column_ns;
	extent.end = (double)(part.end_ns - grid->range.begin_ns) / grid->column_ns;
	extent.first = (size_t)extent.begin;
	extent.limit = (size_t)fmin(ceil(extent.end), (double)grid->lanes.columns);
	return extent;
}

static double
share_of_column(struct extent extent, size_t column)
{
	return fmin(extent.end, (double)column + 1) - fmax(extent.begin, (double)column);
}

static struct extent
life_of(const struct grid *grid, uint32_t number)
{
	const struct gputop_cpu_thread *thread = &grid->cpu->threads[number];
	struct gputop_range life =
		gputop_cpu_clip(grid->kept, thread->begin_ns,
				thread->end_ns == GPUTOP_UNKNOWN ? INT64_MAX : thread->end_ns);

	return extent_of(grid, life.begin_ns, life.end_ns);
}

static int
compare_creation(const void *a, const void *b)
{
	return gputop_cpu_descending(((const struct gputop_cpu_lane *)b)->thread,
				     ((const struct gputop_cpu_lane *)a)->thread);
}

static int
compare_busiest(const void *left, const void *right)
{
	const struct gputop_cpu_lane *a = left, *b = right;

	return a->running_ns != b->running_ns ? gputop_cpu_descending(a->running_ns, b->running_ns)
					      : compare_creation(a, b);
}

static void
choose_threads(struct grid *grid, size_t max_lanes)
{
	const struct gputop_cpu *cpu = grid->cpu;
	struct gputop_cpu_lane *lanes = gputop_alloc(cpu->thread_count, sizeof(*lanes));
	struct gputop_cpu_slice slice = gputop_cpu_spans_in(cpu, grid->kept);
	size_t count = 0;

	for (size_t i = slice.begin; i < slice.end; i++) {
		const struct gputop_cpu_span *span = gputop_series_at(&cpu->spans, i);
		int64_t overlap_ns =
			gputop_cpu_overlap_ns(grid->kept, span->begin_ns, span->end_ns);

		if (overlap_ns)
			lanes[span->thread].running_ns +=
				span->running_ns * overlap_ns / (span->end_ns - span->begin_ns);
	}
	for (uint32_t i = 0; i < cpu->thread_count; i++) {
		if (life_of(grid, i).limit)
			lanes[count++] = (struct gputop_cpu_lane){ i, lanes[i].running_ns };
	}
	if (count > max_lanes) {
		qsort(lanes, count, sizeof(*lanes), compare_busiest);
		grid->lanes.left_out = count - max_lanes;
		count = max_lanes;
		qsort(lanes, count, sizeof(*lanes), compare_creation);
	}
	grid->lanes.lanes = lanes;
	grid->lanes.lane_count = count;
}

static void
start_lane(struct grid *grid, struct gputop_cpu_lane *lane)
{
	struct extent life = life_of(grid, lane->thread);

	grid->lane_of[lane->thread] = lane;
	lane->cells = gputop_alloc(grid->lanes.columns, sizeof(*lane->cells));
	for (size_t i = 0; i < grid->lanes.columns; i++) {
		float idle = i >= life.first && i < life.limit ? 0 : NAN;

		lane->cells[i] = (struct gputop_cpu_cell){ idle, idle, GPUTOP_NONE };
	}
}

static void
add_span(struct grid *grid, const struct gputop_cpu_span *span)
{
	struct extent extent = extent_of(grid, span->begin_ns, span->end_ns);
	struct gputop_cpu_lane *lane = grid->lane_of[span->thread];

	for (size_t i = extent.first; i < extent.limit; i++) {
		double per_ns =
			share_of_column(extent, i) / (double)(span->end_ns - span->begin_ns);

		grid->lanes.busy_cpus[i] += per_ns * span->running_ns;
		if (lane) {
			lane->cells[i].running += (float)(per_ns * span->running_ns);
			lane->cells[i].preempted += (float)(per_ns * span->preempted_ns);
		}
	}
}

/* Inner tasks end, and so come, first. `covers` holds each cell's best share so far. */
static void
add_task(struct grid *grid, const struct gputop_cpu_task *task, double *covers)
{
	struct extent extent = extent_of(grid, task->begin_ns, task->end_ns);
	struct gputop_cpu_lane *lane = grid->lane_of[task->thread];
	bool is_frame = gputop_cpu_task_kind(grid->cpu, task->kind)->is_frame;

	for (size_t i = extent.first; i < extent.limit; i++) {
		if (is_frame) {
			grid->lanes.itt_frame_ms[i] =
				fmax(grid->lanes.itt_frame_ms[i],
				     gputop_ns_to_ms(task->end_ns - task->begin_ns));
		} else if (lane) {
			double *cover =
				&covers[(size_t)(lane - grid->lanes.lanes) * grid->lanes.columns +
					i];

			lane->has_tasks = true;
			if (share_of_column(extent, i) > *cover) {
				*cover = share_of_column(extent, i);
				lane->cells[i].task_kind = task->kind;
			}
		}
	}
}

static void
add_reading(struct grid *grid, const struct gputop_cpu_reading *reading)
{
	struct extent extent = extent_of(grid, reading->begin_ns, reading->end_ns);
	struct gputop_cpu_lanes *lanes = &grid->lanes;

	for (size_t i = extent.first; i < extent.limit; i++) {
		lanes->system_busy_pct[i] =
			fmax(lanes->system_busy_pct[i], reading->system_busy_pct);
		lanes->frequency_mhz[i] = fmax(lanes->frequency_mhz[i], reading->frequency_mhz);
	}
}

static double *
unknown_row(size_t columns)
{
	double *values = gputop_alloc(columns, sizeof(*values));

	for (size_t i = 0; i < columns; i++)
		values[i] = NAN;
	return values;
}

static void
add_items(struct grid *grid)
{
	const struct gputop_cpu *cpu = grid->cpu;
	struct gputop_cpu_slice spans = gputop_cpu_spans_in(cpu, grid->range);
	struct gputop_cpu_slice tasks = gputop_cpu_tasks_in(cpu, grid->range);
	struct gputop_cpu_slice readings = gputop_cpu_readings_in(cpu, grid->range);
	double *covers = gputop_alloc(grid->lanes.lane_count * grid->lanes.columns, sizeof(double));

	for (size_t i = spans.begin; i < spans.end; i++)
		add_span(grid, gputop_series_at(&cpu->spans, i));
	for (size_t i = tasks.begin; i < tasks.end; i++)
		add_task(grid, gputop_series_at(&cpu->tasks, i), covers);
	for (size_t i = readings.begin; i < readings.end; i++)
		add_reading(grid, gputop_series_at(&cpu->readings, i));
	free(covers);
}

struct gputop_cpu_lanes
gputop_cpu_lanes_build(const struct gputop_cpu *cpu, struct gputop_range range, size_t columns,
		       size_t max_lanes)
{
	struct grid grid = {
		.cpu = cpu,
		.range = range,
		.kept = gputop_cpu_kept_part(cpu, range),
		.column_ns =
			(double)(range.end_ns - range.begin_ns) / (double)(columns ? columns : 1),
		.lanes = { .columns = columns,
			   .busy_cpus = unknown_row(columns),
			   .system_busy_pct = unknown_row(columns),
			   .frequency_mhz = unknown_row(columns),
			   .itt_frame_ms = unknown_row(columns) },
		.lane_of = gputop_alloc(cpu->thread_count, sizeof(*grid.lane_of)),
	};
	struct extent run = extent_of(&grid, grid.kept.begin_ns, grid.kept.end_ns);

	grid.lanes.known_ns = grid.kept.end_ns - grid.kept.begin_ns;
	for (size_t i = run.first; i < run.limit; i++)
		grid.lanes.busy_cpus[i] = 0;
	choose_threads(&grid, max_lanes);
	for (size_t i = 0; i < grid.lanes.lane_count; i++)
		start_lane(&grid, &grid.lanes.lanes[i]);
	add_items(&grid);
	free(grid.lane_of);
	return grid.lanes;
}

void
gputop_cpu_lanes_free(struct gputop_cpu_lanes *lanes)
{
	for (size_t i = 0; i < lanes->lane_count; i++)
		free(lanes->lanes[i].cells);
	free(lanes->lanes);
	free(lanes->busy_cpus);
	free(lanes->system_busy_pct);
	free(lanes->frequency_mhz);
	free(lanes->itt_frame_ms);
	*lanes = (struct gputop_cpu_lanes){ 0 };
}
