#include "tui/cpu/tables.h"

#include "model/cpu/request.h"

#include <string.h>
#include <sys/param.h>

/* A machine with more CPUs gets several to a row. */
#define MAX_CONCURRENCY_ROWS 16U
/* Deeper nodes share the last indent, and say their depth. */
#define MAX_INDENT 16U

static void
time_cell(struct gputop_cell *cell, int64_t ns)
{
	gputop_cell_value(cell, gputop_ns_to_ms(ns), "ms");
}

static void
share_cell(struct gputop_cell *cell, int64_t part_ns, int64_t whole_ns)
{
	gputop_cell_share(cell, GPUTOP_STYLE_CPU,
			  whole_ns ? (double)part_ns / (double)whole_ns : NAN);
}

static void
dim_cell(struct gputop_cell *cell, const char *text)
{
	gputop_cell_text(cell, "%s", text ? text : "");
	cell->style = GPUTOP_STYLE_DIM;
}

struct gputop_cpu_hotspot_rows
gputop_cpu_hotspot_rows(const struct gputop_cpu_summary *summary, bool slow_frames)
{
	struct gputop_cpu_hotspot_rows rows = {
		.total_ns = gputop_cpu_chosen_profile(summary, slow_frames)->time_ns,
	};

	rows.hotspots = gputop_cpu_chosen_hotspots(summary, slow_frames, &rows.count);
	while (rows.count && !rows.hotspots[rows.count - 1].self_ns)
		rows.count--;
	return rows;
}

static void
hotspot_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_cpu_hotspot_rows *rows = data;
	const struct gputop_cpu_hotspot *hotspot = &rows->hotspots[row];
	const char *slash = hotspot->file ? strrchr(hotspot->file, '/') : NULL;

	if (column == 0) {
		gputop_cell_text(cell, "%s", hotspot->function);
	} else if (column == 1) {
		share_cell(cell, hotspot->self_ns, rows->total_ns);
	} else if (column <= 3) {
		time_cell(cell, column == 2 ? hotspot->self_ns : hotspot->total_ns);
	} else {
		dim_cell(cell, hotspot->module);
		if (column == 4 && hotspot->file)
			gputop_cell_text(cell, "%s:%u", slash ? slash + 1 : hotspot->file,
					 hotspot->line);
	}
}

struct gputop_table
gputop_cpu_hotspots_table(const struct gputop_cpu_hotspot_rows *rows)
{
	static const struct gputop_column columns[] = {
		{ "Function", 0 },
		{ "share", 12, true },
		{ "self", 7, true },
		{ "total", 7, true },
		{ "line or module", 18, false, 70 },
		{ "module", 20, false, 130 },
	};

	return (struct gputop_table){ columns, GPUTOP_COUNT(columns), rows->count, hotspot_cell,
				      rows };
}

static void
driver_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_cpu_summary *summary = data;
	const struct gputop_cpu_driver_time *time = &summary->driver_times[row];

	if (column == 0)
		gputop_cell_text(cell, "%s", time->function);
	else if (column == 1)
		share_cell(cell, time->time_ns, summary->profile.time_ns);
	else if (column == 2)
		time_cell(cell, time->time_ns);
	else
		dim_cell(cell, time->caller);
}

struct gputop_table
gputop_cpu_driver_table(const struct gputop_cpu_summary *summary)
{
	static const struct gputop_column columns[] = {
		{ "Function", 0 },
		{ "share", 12, true },
		{ "time", 7, true },
		{ "mostly from", 26, false, 70 },
	};

	return (struct gputop_table){ columns, GPUTOP_COUNT(columns), summary->driver_time_count,
				      driver_cell, summary };
}

static void
kind_cell(const struct gputop_cpu_task_summary *task, size_t column, struct gputop_cell *cell)
{
	if (column == 1)
		gputop_cell_count(cell, task->count);
	else if (column == 2)
		time_cell(cell, task->total_ns);
	else if (column == 3)
		time_cell(cell, task->total_ns / task->count);
	else
		time_cell(cell, task->longest_ns);
}

static void
task_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_cpu_summary *summary = data;
	const struct gputop_cpu_task_summary *task = &summary->tasks[row];

	if (column == 0)
		gputop_cell_text(cell, "%s / %s", task->domain, task->name);
	else if (column == 5)
		time_cell(cell, summary->cpu->sampling.method ? task->cpu_ns : GPUTOP_UNKNOWN);
	else
		kind_cell(task, column, cell);
}

struct gputop_table
gputop_cpu_tasks_table(const struct gputop_cpu_summary *summary)
{
	static const struct gputop_column columns[] = {
		{ "Domain / task", 0 },  { "count", 6, true },       { "total", 7, true },
		{ "mean", 7, true, 60 }, { "longest", 7, true, 90 }, { "own CPU", 7, true, 60 },
	};

	return (struct gputop_table){ columns, GPUTOP_COUNT(columns), summary->task_count,
				      task_cell, summary };
}

static void
frame_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_cpu_task_summary *frames =
		&((const struct gputop_cpu_summary *)data)->frames[row];

	if (column == 0)
		gputop_cell_text(cell, "%s", frames->domain);
	else
		kind_cell(frames, column, cell);
}

struct gputop_table
gputop_cpu_frames_table(const struct gputop_cpu_summary *summary)
{
	static const struct gputop_column columns[] = {
		{ "Domain", 0 },     { "count", 6, true },       { "total", 7, true },
		{ "mean", 7, true }, { "longest", 7, true, 60 },
	};

	return (struct gputop_table){ columns, GPUTOP_COUNT(columns), summary->frame_count,
				      frame_cell, summary };
}

static void
thread_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_cpu_summary *summary = data;
	const struct gputop_cpu_times *times = &summary->threads[row].times;
	const struct gputop_cpu_thread *thread =
		&summary->cpu->threads[summary->threads[row].thread];

	if (column == 0)
		gputop_cell_text(cell, "%s (%d)", thread->name, thread->tid);
	else if (column == 1)
		share_cell(cell, times->running_ns, summary->elapsed_ns);
	else if (column == 2)
		time_cell(cell, times->running_ns);
	else if (column == 3)
		time_cell(cell, times->wait_ns);
	else if (column == 4)
		time_cell(cell, times->preempted_ns);
	else
		gputop_cell_count(cell, times->waits + times->preemptions);
}

struct gputop_table
gputop_cpu_threads_table(const struct gputop_cpu_summary *summary)
{
	static const struct gputop_column columns[] = {
		{ "Thread", 0 },        { "busy", 12, true },         { "CPU", 7, true },
		{ "blocked", 7, true }, { "preempted", 9, true, 70 }, { "switches", 8, true, 70 },
	};

	return (struct gputop_table){ columns, GPUTOP_COUNT(columns),
				      summary->cpu->sampling.method ? summary->thread_count : 0,
				      thread_cell, summary };
}

static size_t
most_busy_cpus(const struct gputop_cpu_summary *summary)
{
	size_t most = summary->concurrency_count - 1;

	while (most && !summary->concurrency_ns[most])
		most--;
	return most;
}

static size_t
cpus_to_a_row(const struct gputop_cpu_summary *summary)
{
	size_t most = most_busy_cpus(summary);

	return most > MAX_CONCURRENCY_ROWS ? howmany(most, MAX_CONCURRENCY_ROWS) : 1;
}

/* Row 0 is the time with none busy. */
static void
concurrency_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_cpu_summary *summary = data;
	size_t first = row ? (row - 1) * cpus_to_a_row(summary) + 1 : 0;
	size_t last = MIN(row * cpus_to_a_row(summary), most_busy_cpus(summary));
	int64_t time_ns = 0;

	for (size_t i = first; i <= last; i++)
		time_ns += summary->concurrency_ns[i];
	if (column == 0 && first == last)
		gputop_cell_text(cell, "%zu", first);
	else if (column == 0)
		gputop_cell_text(cell, "%zu-%zu", first, last);
	else if (column == 1)
		time_cell(cell, time_ns);
	else
		share_cell(cell, time_ns, summary->elapsed_ns);
}

struct gputop_table
gputop_cpu_concurrency_table(const struct gputop_cpu_summary *summary)
{
	static const struct gputop_column columns[] = {
		{ "CPUs", 7 },
		{ "time", 7, true },
		{ "share", 0, true },
	};
	size_t rows = 1;

	for (size_t cpus = 0; cpus < most_busy_cpus(summary); cpus += cpus_to_a_row(summary))
		rows++;

	return (struct gputop_table){ columns, GPUTOP_COUNT(columns),
				      summary->cpu->sampling.method ? rows : 0, concurrency_cell,
				      summary };
}

static void
node_name_cell(const struct gputop_cpu_tree_rows *rows, size_t row, struct gputop_cell *cell)
{
	uint32_t index = rows->nodes[row];
	const struct gputop_cpu_node *node = &rows->tree.nodes[index];
	bool is_open = row + 1 < rows->count && rows->nodes[row + 1] < node->end;

	if (node->depth > MAX_INDENT)
		gputop_cell_text(cell, "%u: %s", node->depth, node->name);
	else
		gputop_cell_text(cell, "%s", node->name);
	cell->indent = (int)MIN(node->depth, MAX_INDENT);
	cell->style = node->module ? GPUTOP_STYLE_PLAIN : GPUTOP_STYLE_STRONG;
	if (rows->has_markers && node->end == index + 1)
		cell->marker = GPUTOP_GLYPH_DOT;
	else if (rows->has_markers)
		cell->marker = is_open ? GPUTOP_GLYPH_DOWN : GPUTOP_GLYPH_RIGHT;
}

static void
node_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_cpu_tree_rows *rows = data;
	const struct gputop_cpu_node *node = &rows->tree.nodes[rows->nodes[row]];

	if (column == 0)
		node_name_cell(rows, row, cell);
	else if (column == 1)
		share_cell(cell, node->total_ns, rows->tree.total_ns);
	else if (column == 2)
		time_cell(cell, node->total_ns);
	else if (column == 4 || !rows->options.top_down)
		dim_cell(cell, node->module);
	else if (node->module && node->self_ns)
		time_cell(cell, node->self_ns);
}

struct gputop_table
gputop_cpu_tree_table(const struct gputop_cpu_tree_rows *rows)
{
	static const struct gputop_column callers[] = {
		{ "Function, then its callers", 0 },
		{ "share", 12, true },
		{ "time", 7, true },
		{ "module", 16, false, 70 },
	};
	static const struct gputop_column callees[] = {
		{ "Function, then its callees", 0 },
		{ "share", 12, true },
		{ "total", 7, true },
		{ "self", 7, true },
		{ "module", 16, false, 100 },
	};

	if (rows->options.top_down)
		return (struct gputop_table){ callees, GPUTOP_COUNT(callees), rows->count,
					      node_cell, rows };
	return (struct gputop_table){ callers, GPUTOP_COUNT(callers), rows->count, node_cell,
				      rows };
}
