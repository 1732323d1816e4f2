#include "model/cpu/cpu.h"
#include "model/marks/wall_clock.h"
#include "tui/frames.h"
#include "tui/kit/widgets.h"
#include "tui/tabs/figures.h"
#include "tui/tabs/frame_panel.h"
#include "tui/tabs/tabs.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

struct hitches {
	struct gputop_figures figures;
	struct gputop_table_state table;
	struct gputop_frame_panel breakdown;
	int64_t selected_ns; /* a time in the selected hitch's first frame */
};

/* A pattern has one row, which is a typical hitch of it. */
struct hitch_rows {
	const struct gputop_context *context;
	struct hitch_row {
		const struct gputop_hitch *hitch;
		const struct gputop_pattern *pattern; /* or NULL */
	} * items;
	size_t count;
};

static struct hitch_rows
list_hitches(const struct gputop_stream_summary *summary)
{
	struct hitch_rows rows = { summary->stream->context };

	for (size_t i = 0; i < summary->hitch_count; i++) {
		struct hitch_row row = { &summary->hitches[i] };

		for (size_t j = 0; j < summary->pattern_count; j++)
			row.pattern = summary->patterns[j].example == i ? &summary->patterns[j]
									: row.pattern;
		if (row.pattern || !row.hitch->recurs)
			*GPUTOP_APPEND(rows.items, rows.count) = row;
	}
	return rows;
}

static void
culprit_cell(const struct gputop_context *context, const struct gputop_hitch *hitch,
	     struct gputop_cell *cell)
{
	const struct gputop_wait_place *place =
		gputop_waits_place(context->session->cpu, hitch->wait);
	const char *call = gputop_hitch_call(context, hitch);

	if (call)
		gputop_cell_text(cell, " %s %s", call,
				 hitch->object == GPUTOP_NONE
					 ? ""
					 : gputop_context_name(context, hitch->object));
	else if (place && place->call && hitch->cause == GPUTOP_CAUSE_WAIT)
		gputop_cell_text(cell, " %s %s", place->call, place->target ? place->target : "");
	else if (hitch->stack_depth > 0)
		gputop_cell_text(cell, " %s", hitch->stack[0]);
	else if (hitch->pass != GPUTOP_NONE)
		gputop_cell_text(cell, " pass %s",
				 gputop_context_name(context, context->passes[hitch->pass].name));
}

static void
hitch_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct hitch_rows *rows = data;
	const struct gputop_hitch *hitch = rows->items[row].hitch;

	switch (column) {
	case 0:
		gputop_cell_count(cell, hitch->frame);
		break;
	case 1:
		cell->value = (double)(hitch->begin_ns - rows->context->session->start_ns) / 1e9;
		gputop_cell_text(cell, "%.2f s", cell->value);
		break;
	case 2:
		cell->style = GPUTOP_STYLE_STRONG;
		gputop_cell_value(cell, gputop_ns_to_ms(hitch->duration_ns), "ms");
		break;
	case 3:
		if (rows->items[row].pattern)
			gputop_cell_text(cell, " %" PRId64 " times",
					 rows->items[row].pattern->count);
		else
			gputop_cell_text(cell, " %s",
					 hitch->loading ? "start-up"
							: gputop_hitch_kind_names[hitch->kind]);
		break;
	case 4:
		cell->style = GPUTOP_STYLE_WARNING;
		gputop_cell_text(cell, "%s", gputop_causes[hitch->cause].key);
		break;
	case 5:
		gputop_cell_text(cell, "%s",
				 gputop_wall_clock(rows->context->session, hitch->begin_ns).time);
		break;
	default:
		culprit_cell(rows->context, hitch, cell);
	}
	if (hitch->loading)
		cell->style = GPUTOP_STYLE_DIM;
}

/* Returns NULL if it has left memory, or never came. */
static const struct gputop_frame *
selected_frame(const struct gputop_view *view, const struct hitches *hitches)
{
	const struct gputop_stream *stream = gputop_view_stream(view);

	return stream && hitches->figures.summary.hitch_count > 0
		       ? gputop_frame_at(stream, hitches->selected_ns)
		       : NULL;
}

static void
draw_selected(struct gputop_view *view, struct hitches *hitches, const struct hitch_row *row,
	      struct gputop_area area)
{
	if (row->pattern) {
		char *words = gputop_pattern_describe(&hitches->figures.summary, row->pattern);

		gputop_draw_paragraph(&area, GPUTOP_STYLE_BAD, "%s", words);
		free(words);
	}
	hitches->selected_ns = row->hitch->begin_ns + 1;
	if (selected_frame(view, hitches))
		gputop_draw_frame_panel(&hitches->breakdown, view, area, "Frame",
					selected_frame(view, hitches));
	else
		gputop_draw_past_hitch(view, area, row->hitch);
}

static void
draw(struct gputop_view *view, void *state, struct gputop_area area)
{
	static const struct gputop_column columns[] = {
		{ "Frame", 7, true }, { "at", 9, true, 60 },
		{ "took", 8, true },  { " kind", 11, false, 50 },
		{ "cause", 8 },       { "time of day", 12, false, 100 },
		{ " where", 0 },
	};
	struct hitches *hitches = state;
	const struct gputop_stream_summary *summary =
		gputop_figures_get(&hitches->figures, view, GPUTOP_SCOPE_RUN);
	struct hitch_rows rows = list_hitches(summary);
	struct gputop_table table = { columns, GPUTOP_COUNT(columns), rows.count, hitch_cell, &rows,
				      true };
	struct gputop_area detail;

	if (rows.count == 0) {
		area = gputop_draw_panel(area, "Hitches, %s", hitches->figures.covers.text);
		gputop_draw_paragraph(&area, GPUTOP_STYLE_GOOD, "No hitches.");
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM,
				      "A hitch takes over twice as long as the frames around it, "
				      "and at least 4 ms more.");
		return;
	}
	detail = gputop_take_bottom(
		&area, area.height >= 14 ? gputop_clamp(area.height * 4 / 7, 0, 18) : 0);
	area = gputop_draw_panel(area, "%" PRId64 " hitch%s, %s: %s", gputop_hitch_total(summary),
				 gputop_hitch_total(summary) == 1 ? "" : "es",
				 hitches->figures.covers.text, gputop_hitch_causes(summary).text);
	gputop_draw_table(area, &table, &hitches->table);
	draw_selected(view, hitches, &rows.items[hitches->table.row], detail);
	free(rows.items);
}

static bool
key(struct gputop_view *view, void *state, int pressed)
{
	struct hitches *hitches = state;

	if (pressed != GPUTOP_KEY_ENTER)
		return gputop_table_key(&hitches->table, pressed);
	if (selected_frame(view, hitches)) {
		gputop_view_point_at(view, selected_frame(view, hitches)->end_ns);
		view->next_tab = &gputop_overview_tab;
	}
	return true;
}

static void
release(void *state)
{
	struct hitches *hitches = state;

	gputop_figures_release(&hitches->figures);
	gputop_frame_panel_release(&hitches->breakdown);
}

const struct gputop_tab gputop_hitches_tab = {
	.name = "Hitches",
	.help = "the frames that stuttered, worst first, each with its cause",
	.keys = (const struct gputop_key_help[]){ { "up/down", "select" },
						  { "enter", "show on the graph" },
						  { "s", "sort" },
						  { NULL } },
	.state_size = sizeof(struct hitches),
	.available = gputop_view_has_frames,
	.draw = draw,
	.key = key,
	.release = release,
};
