#include "tui/frames.h"
#include "tui/kit/widgets.h"
#include "tui/tabs/figures.h"
#include "tui/tabs/frame_panel.h"
#include "tui/tabs/tabs.h"

#include <inttypes.h>

struct hitches {
	struct gputop_figures figures;
	struct gputop_table_state table;
	struct gputop_frame_panel breakdown;
	int64_t selected_ns; /* the end of the selected hitch */
};

static void
culprit_cell(const struct gputop_context *context, const struct gputop_hitch *hitch,
	     struct gputop_cell *cell)
{
	if (hitch->call != GPUTOP_NONE)
		gputop_cell_text(cell, " %s", gputop_context_name(context, hitch->call));
	else if (hitch->stack_depth > 0)
		gputop_cell_text(cell, " %s", hitch->stack[0]);
	else if (hitch->pass != GPUTOP_NONE)
		gputop_cell_text(cell, " pass %s",
				 gputop_context_name(context, context->passes[hitch->pass].name));
}

static void
hitch_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct gputop_stream_summary *summary = data;
	const struct gputop_context *context = summary->stream->context;
	const struct gputop_hitch *hitch = &summary->hitches[row];

	switch (column) {
	case 0:
		gputop_cell_count(cell, hitch->frame);
		break;
	case 1:
		cell->value = (double)(hitch->end_ns - context->session->start_ns) / 1e9;
		gputop_cell_text(cell, "%.2f s", cell->value);
		break;
	case 2:
		cell->style = GPUTOP_STYLE_STRONG;
		gputop_cell_value(cell, gputop_ns_to_ms(hitch->frame_ns), "ms");
		break;
	case 3:
		gputop_cell_value(cell, gputop_ns_to_ms(hitch->typical_ns), "ms");
		break;
	case 4:
		cell->style = GPUTOP_STYLE_WARNING;
		gputop_cell_text(cell, " %s", gputop_causes[hitch->cause].key);
		break;
	case 5:
		gputop_cell_value(cell, gputop_ns_to_ms(hitch->cause_ns), "ms");
		break;
	default:
		culprit_cell(context, hitch, cell);
	}
}

/* Returns NULL if it has left memory. */
static const struct gputop_frame *
selected_frame(const struct gputop_view *view, const struct hitches *hitches)
{
	const struct gputop_stream *stream = gputop_view_stream(view);

	return stream && hitches->figures.summary.hitch_count > 0
		       ? gputop_frame_at(stream, hitches->selected_ns)
		       : NULL;
}

static void
draw(struct gputop_view *view, void *state, struct gputop_area area)
{
	static const struct gputop_column columns[] = {
		{ "Frame", 7, true }, { "at", 10, true, 60 },
		{ "took", 8, true },  { "typical", 8, true, 70 },
		{ " cause", 9 },      { "of it", 8, true, 50 },
		{ " where", 0 },
	};
	struct hitches *hitches = state;
	const struct gputop_stream_summary *summary =
		gputop_figures_get(&hitches->figures, view, GPUTOP_SCOPE_RUN);
	struct gputop_table table = {
		columns, GPUTOP_COUNT(columns), summary->hitch_count, hitch_cell, summary, true
	};
	struct gputop_area detail;
	const struct gputop_hitch *hitch;

	if (summary->hitch_count == 0) {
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
	hitch = &summary->hitches[hitches->table.row];
	hitches->selected_ns = hitch->end_ns;
	if (selected_frame(view, hitches))
		gputop_draw_frame_panel(&hitches->breakdown, view, detail, "Frame",
					selected_frame(view, hitches));
	else
		gputop_draw_past_hitch(view, detail, hitch);
}

static bool
key(struct gputop_view *view, void *state, int pressed)
{
	struct hitches *hitches = state;

	if (pressed != GPUTOP_KEY_ENTER)
		return gputop_table_key(&hitches->table, pressed);
	if (selected_frame(view, hitches)) {
		gputop_view_point_at(view, hitches->selected_ns);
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
