#include "model/format.h"
#include "tui/cpu/cpu.h"
#include "tui/cpu/figures.h"
#include "tui/cpu/graphs.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

#define LABEL_COLUMNS 16
#define VALUE_COLUMNS 9
#define MAX_LANES 256U
#define MAX_GRAPH_ROWS 3

struct state {
	struct gputop_cpu_lanes lanes;
	struct gputop_graphs graphs;
	struct gputop_range range; /* that those two were made for, */
	uint64_t revision;         /* and when */
	size_t selected, top;
};

/* One lane's rows: its name, its cells, and its value. */
struct strip {
	struct gputop_area label, cells, value;
};

static struct strip
take_strip(struct gputop_area *area, int rows)
{
	struct strip strip = { .cells = gputop_take_top(area, rows) };

	strip.label = gputop_take_left(&strip.cells, LABEL_COLUMNS - 1);
	gputop_take_left(&strip.cells, 1);
	strip.value = gputop_take_right(&strip.cells, VALUE_COLUMNS);
	strip.cells.width = MIN(strip.cells.width, GPUTOP_MAX_PLOT_COLUMNS);
	return strip;
}

static void
update(struct state *state, const struct gputop_view *view, int columns)
{
	if (state->revision == view->revision && state->lanes.columns == (size_t)columns &&
	    !memcmp(&state->range, &view->range, sizeof(view->range)))
		return;
	gputop_cpu_lanes_free(&state->lanes);
	state->lanes = gputop_cpu_lanes_build(view->session->cpu, view->range, columns, MAX_LANES);
	gputop_graphs_build(&state->graphs, view, &state->lanes);
	state->range = view->range;
	state->revision = view->revision;
}

/* The cursor's column, or -1. */
static int
cursor_column(const struct gputop_view *view, size_t columns)
{
	return view->cursor_ns != GPUTOP_UNKNOWN && gputop_range_holds(view->range, view->cursor_ns)
		       ? MIN(gputop_time_column(view->range, (int)columns, view->cursor_ns),
			     (int)columns - 1)
		       : -1;
}

static void
draw_graph(const struct gputop_graph *graph, int cursor, struct strip strip)
{
	double value = cursor < 0 ? graph->plot.top : graph->plot.values[cursor];

	gputop_draw_text(strip.label, 0, 0, GPUTOP_STYLE_DIM, "%s", graph->label);
	gputop_draw_plot(strip.cells, &graph->plot, graph->top);
	gputop_draw_right(strip.value, 0, GPUTOP_STYLE_PLAIN, "%s",
			  gputop_format_value(value, graph->unit).text);
}

static void
draw_activity(struct gputop_area area, int x, const struct gputop_cpu_cell *cell)
{
	if (cell->running > 0.75F)
		gputop_draw_glyph(area, x, 0, GPUTOP_STYLE_CPU, GPUTOP_GLYPH_FULL);
	else if (cell->running > 0.25F)
		gputop_draw_glyph(area, x, 0, GPUTOP_STYLE_CPU, GPUTOP_GLYPH_MEDIUM);
	else if (cell->preempted > 0.5F)
		gputop_draw_text(area, x, 0, GPUTOP_STYLE_WARNING, "x");
	else if (cell->running > 0.01F)
		gputop_draw_glyph(area, x, 0, GPUTOP_STYLE_CPU, GPUTOP_GLYPH_LIGHT);
	else if (!isnan(cell->running))
		gputop_draw_glyph(area, x, 0, GPUTOP_STYLE_DIM, GPUTOP_GLYPH_DOT);
}

/* Each run of columns with one task is a rule that begins with as much of its name as fits. */
static void
draw_tasks(const struct gputop_cpu *cpu, const struct gputop_cpu_lane *lane,
	   struct gputop_area area)
{
	static const enum gputop_style styles[] = { GPUTOP_STYLE_GOOD, GPUTOP_STYLE_GPU,
						    GPUTOP_STYLE_SWAP, GPUTOP_STYLE_WAIT };

	for (int x = 0, end; x < area.width; x = end) {
		uint32_t kind = lane->cells[x].task_kind;

		for (end = x + 1; end < area.width && lane->cells[end].task_kind == kind; end++)
			;
		if (kind == GPUTOP_NONE)
			continue;

		struct gputop_area run = gputop_area_part(area, x, 0, end - x, 1);
		const char *name = gputop_cpu_task_kind(cpu, kind)->name;
		enum gputop_style style = styles[kind % GPUTOP_COUNT(styles)];
		gputop_draw_fill(run, style, GPUTOP_GLYPH_HORIZONTAL);
		gputop_draw_text(run, 0, 0, style, "%.*s", run.width > 3 ? INT_MAX : run.width,
				 name);
	}
}

static int
lane_rows(const struct gputop_cpu_lanes *lanes, size_t begin, size_t end)
{
	int rows = 0;

	for (size_t i = begin; i < end; i++)
		rows += 1 + lanes->lanes[i].has_tasks;
	return rows;
}

static void
draw_lane(const struct gputop_view *view, const struct state *state, size_t index,
	  struct gputop_area *area)
{
	const struct gputop_cpu *cpu = view->session->cpu;
	const struct gputop_cpu_lane *lane = &state->lanes.lanes[index];
	int cursor = cursor_column(view, state->lanes.columns);
	double share = cursor < 0 ? (double)lane->running_ns / (double)state->lanes.known_ns
				  : lane->cells[cursor].running;
	struct strip strip = take_strip(area, 1);

	gputop_draw_text(strip.label, 0, 0,
			 index == state->selected ? GPUTOP_STYLE_SELECTED : GPUTOP_STYLE_PLAIN,
			 "%s", cpu->threads[lane->thread].name);
	if (cpu->sampling.method) {
		for (int x = 0; x < strip.cells.width; x++)
			draw_activity(strip.cells, x, &lane->cells[x]);
		gputop_draw_right(strip.value, 0, GPUTOP_STYLE_PLAIN, "%s",
				  gputop_format_value(100 * share, "%").text);
	}
	if (lane->has_tasks) {
		strip = take_strip(area, 1);
		gputop_draw_text(strip.label, 2, 0, GPUTOP_STYLE_DIM, "tasks");
		draw_tasks(cpu, lane, strip.cells);
	}
}

static void
draw_lanes(const struct gputop_view *view, struct state *state, struct gputop_area *area)
{
	const struct gputop_cpu_lanes *lanes = &state->lanes;

	if (!lanes->lane_count)
		return;
	state->selected = MIN(state->selected, lanes->lane_count - 1);
	state->top = MIN(state->top, state->selected);
	while (state->top < state->selected &&
	       lane_rows(lanes, state->top, state->selected + 1) > area->height)
		state->top++;
	for (size_t i = state->top; i < lanes->lane_count && area->height > 0; i++)
		draw_lane(view, state, i, area);
}

/* The thread's sample nearest after the start of the cursor's column, if it is in that column. */
static const char *
function_at(const struct gputop_view *view, uint32_t thread, int columns, int column)
{
	const struct gputop_cpu *cpu = view->session->cpu;
	int64_t end_ns = gputop_column_time(view->range, columns, column + 1);

	for (size_t i = gputop_series_search(&cpu->samples,
					     offsetof(struct gputop_cpu_sample, time_ns),
					     gputop_column_time(view->range, columns, column));
	     i < cpu->samples.count; i++) {
		const struct gputop_cpu_sample *sample = gputop_series_at(&cpu->samples, i);

		if (sample->time_ns >= end_ns)
			break;
		if (sample->thread == thread)
			return gputop_cpu_function(cpu, gputop_cpu_leaf(cpu, sample->stack))->name;
	}
	return NULL;
}

static int
draw_legend_entry(struct gputop_area area, int x, enum gputop_style style, enum gputop_glyph glyph,
		  const char *meaning)
{
	gputop_draw_glyph(area, x, 0, style, glyph);
	return gputop_draw_text(area, x + 2, 0, GPUTOP_STYLE_DIM, "%s", meaning) + 2;
}

static void
draw_selected(const struct gputop_view *view, const struct state *state, struct gputop_area area)
{
	const struct gputop_cpu *cpu = view->session->cpu;
	const struct gputop_cpu_lanes *lanes = &state->lanes;
	const struct gputop_cpu_lane *lane = &lanes->lanes[state->selected];
	int cursor = cursor_column(view, lanes->columns);
	int x = gputop_draw_text(area, 0, 0, GPUTOP_STYLE_STRONG, "Thread %d (%zu of %zu)",
				 cpu->threads[lane->thread].tid, state->selected + 1,
				 lanes->lane_count + lanes->left_out) +
		2;

	if (cursor < 0) {
		x = draw_legend_entry(area, x, GPUTOP_STYLE_CPU, GPUTOP_GLYPH_FULL, "running");
		x = draw_legend_entry(area, x, GPUTOP_STYLE_CPU, GPUTOP_GLYPH_LIGHT, "partly");
		x = draw_legend_entry(area, x, GPUTOP_STYLE_DIM, GPUTOP_GLYPH_DOT, "waiting");
		x = gputop_draw_text(area, x, 0, GPUTOP_STYLE_WARNING, "x");
		gputop_draw_text(area, x + 1, 0, GPUTOP_STYLE_DIM, "preempted");
		return;
	}

	uint32_t kind = lane->cells[cursor].task_kind;
	const char *function = function_at(view, lane->thread, (int)lanes->columns, cursor);
	if (kind != GPUTOP_NONE)
		x = gputop_draw_field(area, x, "task", gputop_cpu_task_kind(cpu, kind)->name);
	if (function)
		gputop_draw_field(area, x, "sampled in", function);
}

static void
draw(struct gputop_view *view, void *data, struct gputop_area area)
{
	struct state *state = data;

	area = gputop_draw_panel(area, "Timeline; on the right, %s",
				 view->cursor_ns == GPUTOP_UNKNOWN ? "peaks and busy shares"
								   : "the values at the cursor");

	struct gputop_area footer = gputop_take_bottom(&area, 1);
	struct gputop_area bottom = gputop_take_bottom(&area, 1), whole = area;
	struct gputop_area axis = take_strip(&bottom, 1).cells;
	if (axis.width <= 0 || area.height <= 0)
		return;
	update(state, view, axis.width);

	/* The threads get the rows that they need, but no more than the graphs leave or half. */
	int graph_count = (int)state->graphs.count, cursor = cursor_column(view, axis.width);
	int thread_rows = MIN(lane_rows(&state->lanes, 0, state->lanes.lane_count),
			      MAX(area.height - graph_count, area.height / 2));
	int graph_rows =
		MAX(1, MIN(MAX_GRAPH_ROWS, (area.height - thread_rows) / MAX(1, graph_count)));
	for (int i = 0; i < graph_count && area.height > thread_rows; i++)
		draw_graph(&state->graphs.items[i], cursor, take_strip(&area, graph_rows));
	draw_lanes(view, state, &area);
	gputop_draw_time_axis(view, take_strip(&whole, whole.height).cells, axis);
	if (state->lanes.lane_count)
		draw_selected(view, state, footer);
}

static bool
on_key(struct gputop_view *view, void *data, int key)
{
	struct state *state = data;

	(void)view;
	if (key == GPUTOP_KEY_UP)
		state->selected -= state->selected > 0;
	else if (key == GPUTOP_KEY_DOWN)
		state->selected++;
	return key == GPUTOP_KEY_UP || key == GPUTOP_KEY_DOWN;
}

static void
release(void *data)
{
	gputop_cpu_lanes_free(&((struct state *)data)->lanes);
}

const struct gputop_tab gputop_timeline_tab = {
	.name = "Timeline",
	.help = "each thread and its tasks, beside frames, GPU work and the machine's load",
	.keys = (const struct gputop_key_help[]){ { "up/down", "thread" }, { NULL } },
	.timeline = true,
	.state_size = sizeof(struct state),
	.available = gputop_view_has_cpu,
	.draw = draw,
	.key = on_key,
	.release = release,
};
