#include "model/cpu/request.h"
#include "model/format.h"
#include "tui/cpu/cpu.h"
#include "tui/cpu/figures.h"
#include "tui/cpu/tables.h"
#include "tui/kit/widgets.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MIN_SHARE 0.0002
/* Opening a node goes on through each child that has this much of its parent's time. */
#define MAIN_PATH_SHARE 0.9

struct state {
	struct gputop_cpu_figures figures;
	struct gputop_cpu_tree_rows rows;
	struct gputop_table_state table;
	bool slow_frames;
	bool tree_is_current;
	bool has_moved; /* until then the selection stays on the top row, whatever that is */
	/* The nodes that the user has opened or closed, by key, and whether each is open. */
	struct gputop_index touched;
	bool *open;
	size_t touched_count;
};

static bool
is_main_child(const struct gputop_cpu_node *node)
{
	return (double)node[1].total_ns >= MAIN_PATH_SHARE * (double)node->total_ns;
}

/* Untouched, a top-down tree shows the calls that take much of the time, and groups are open. */
static bool
is_open(const struct state *state, const struct gputop_cpu_node *node)
{
	uint32_t number = gputop_index_find(&state->touched, &node->key, sizeof(node->key));

	if (number != GPUTOP_NONE)
		return state->open[number];
	return (state->rows.options.top_down || !node->module) &&
	       state->rows.options.grouping != GPUTOP_CPU_BY_LINE &&
	       node->total_ns > state->rows.tree.total_ns / 4;
}

static void
set_open(struct state *state, const struct gputop_cpu_node *node, bool open)
{
	uint32_t number = gputop_index_add(&state->touched, &node->key, sizeof(node->key));

	if (number == state->touched_count)
		(void)GPUTOP_APPEND(state->open, state->touched_count);
	state->open[number] = open;
}

/* Lists the nodes in sight, and keeps the selection on the one with this key. */
static void
list_rows(struct state *state, uint64_t selected_key)
{
	struct gputop_cpu_tree_rows *rows = &state->rows;

	free(rows->nodes);
	rows->nodes = NULL;
	rows->count = 0;
	for (uint32_t i = 0; i < rows->tree.count;) {
		const struct gputop_cpu_node *node = &rows->tree.nodes[i];

		if (node->key == selected_key && state->has_moved)
			state->table.position = rows->count;
		*GPUTOP_APPEND(rows->nodes, rows->count) = i;
		i = is_open(state, node) ? i + 1 : node->end;
	}
	state->table.row_count = rows->count;
}

static const struct gputop_cpu_node *
selected_node(const struct state *state)
{
	const struct gputop_cpu_tree_rows *rows = &state->rows;

	return state->table.position < rows->count
		       ? &rows->tree.nodes[rows->nodes[state->table.position]]
		       : NULL;
}

static void
build_tree(struct state *state)
{
	const struct gputop_cpu_summary *summary = state->figures.summary;
	const struct gputop_cpu_node *selected = selected_node(state);
	uint64_t selected_key = selected ? selected->key : 0;

	gputop_cpu_tree_free(&state->rows.tree);
	state->rows.has_markers = true;
	state->rows.options.min_share = MIN_SHARE;
	state->rows.tree = gputop_cpu_tree_build(
		summary->cpu, gputop_cpu_chosen_profile(summary, state->slow_frames),
		state->rows.options);
	list_rows(state, selected_key);
	state->tree_is_current = true;
}

static void
update(struct state *state, const struct gputop_view *view)
{
	if (gputop_cpu_figures_update(&state->figures, view) || !state->tree_is_current)
		build_tree(state);
}

/* The whole name, which the table may have cut, and the function's own figures. */
static void
draw_selected(const struct state *state, struct gputop_area area)
{
	const struct gputop_cpu_node *node = selected_node(state);
	size_t count;
	const struct gputop_cpu_hotspot *hotspots =
		gputop_cpu_chosen_hotspots(state->figures.summary, state->slow_frames, &count);

	if (!node)
		return;

	struct gputop_area last = gputop_take_bottom(&area, 1);
	gputop_draw_paragraph(&area, GPUTOP_STYLE_STRONG, "%s", node->name);
	for (size_t i = 0; i < count; i++) {
		if (hotspots[i].module != node->module ||
		    strcmp(hotspots[i].function, node->name) != 0)
			continue;

		int x = gputop_draw_field(last, 0, "self",
					  gputop_format_ns(hotspots[i].self_ns).text);
		x = gputop_draw_field(last, x, "total",
				      gputop_format_ns(hotspots[i].total_ns).text);
		if (hotspots[i].file)
			gputop_draw_text(last, x, 0, GPUTOP_STYLE_DIM, "hottest at line %u of %s",
					 hotspots[i].line, hotspots[i].file);
	}
}

static const char *
why_empty(const struct state *state)
{
	if (!state->slow_frames)
		return "No samples in this time.";
	return state->figures.summary->slow_frames
		       ? "No sample fell in a slow frame."
		       : "No slow frames in this time; f shows all of it.";
}

static void
draw(struct gputop_view *view, void *data, struct gputop_area area)
{
	struct state *state = data;
	char slow[64] = "";

	update(state, view);
	if (state->slow_frames)
		snprintf(slow, sizeof(slow), ", slow frames only (%" PRId64 ")",
			 state->figures.summary->slow_frames);
	area = gputop_draw_panel(area, "%s by %s, %s%s",
				 state->rows.options.top_down ? "Top-down" : "Bottom-up",
				 gputop_cpu_grouping_names[state->rows.options.grouping],
				 state->figures.covers.text, slow);
	if (!state->rows.count) {
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM, "%s", why_empty(state));
		gputop_draw_notices(view, &area, GPUTOP_TOPIC_CPU);
		return;
	}

	struct gputop_table table = gputop_cpu_tree_table(&state->rows);
	struct gputop_area footer = gputop_take_bottom(&area, area.height >= 12 ? 4 : 0);
	gputop_draw_table(area, &table, &state->table);
	gputop_draw_heading(&footer, "Selected");
	draw_selected(state, footer);
}

static void
open_selected(struct state *state, const struct gputop_cpu_node *node)
{
	const struct gputop_cpu_node *nodes = state->rows.tree.nodes;

	set_open(state, node, true);
	for (; node + 1 < nodes + node->end && is_main_child(node); node++)
		set_open(state, node + 1, true);
}

/* Closes the node; if it is closed already, returns its parent, to be selected. */
static const struct gputop_cpu_node *
close_selected(struct state *state, const struct gputop_cpu_node *node)
{
	const struct gputop_cpu_node *parent = node;

	if (is_open(state, node) && node + 1 < state->rows.tree.nodes + node->end) {
		set_open(state, node, false);
		return node;
	}
	while (parent->depth && parent->depth >= node->depth)
		parent--;
	return parent;
}

static bool
on_tree_key(struct state *state, int key)
{
	const struct gputop_cpu_node *node = selected_node(state);

	if (!node || (key != GPUTOP_KEY_ENTER && key != GPUTOP_KEY_RIGHT && key != GPUTOP_KEY_LEFT))
		return gputop_table_key(&state->table, key);
	state->has_moved = true;
	if (key == GPUTOP_KEY_RIGHT || (key == GPUTOP_KEY_ENTER && !is_open(state, node)))
		open_selected(state, node);
	else
		node = close_selected(state, node);
	list_rows(state, node->key);
	return true;
}

static bool
on_key(struct gputop_view *view, void *data, int key)
{
	struct state *state = data;
	struct gputop_cpu_tree_options *options = &state->rows.options;

	/* Keys can come faster than draws. */
	update(state, view);
	if (key == 't') {
		options->top_down = !options->top_down;
	} else if (key == 'g') {
		options->grouping = (options->grouping + 1) % GPUTOP_CPU_GROUPING_COUNT;
	} else if (key == 'f') {
		state->slow_frames = !state->slow_frames;
	} else {
		bool used = on_tree_key(state, key);

		state->has_moved |= used;
		return used;
	}
	state->table = (struct gputop_table_state){ 0 };
	state->tree_is_current = state->has_moved = false;
	return true;
}

static void
release(void *data)
{
	struct state *state = data;

	gputop_cpu_figures_release(&state->figures);
	gputop_cpu_tree_free(&state->rows.tree);
	gputop_index_free(&state->touched);
	free(state->rows.nodes);
	free(state->open);
}

const struct gputop_tab gputop_hotspots_tab = {
	.name = "Hotspots",
	.help = "the call tree of the CPU samples, bottom-up or top-down",
	.keys = (const struct gputop_key_help[]){ { "enter", "open" },
						  { "t", "top-down" },
						  { "g", "group" },
						  { "f", "slow frames" },
						  { NULL } },
	.state_size = sizeof(struct state),
	.available = gputop_view_has_cpu,
	.draw = draw,
	.key = on_key,
	.release = release,
};
