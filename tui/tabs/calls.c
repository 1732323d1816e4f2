/* What the frames did. */
#include "model/format.h"
#include "tui/frames/tables.h"
#include "tui/kit/widgets.h"
#include "tui/tabs/figures.h"
#include "tui/tabs/frame_graph.h"
#include "tui/tabs/tabs.h"

static double
draws(__attribute__((unused)) const struct gputop_context *context,
      const struct gputop_frame *frame, uint32_t metric)
{
	return gputop_frame_metric(frame, metric);
}

static double
call_ms(__attribute__((unused)) const struct gputop_context *context,
	const struct gputop_frame *frame, uint32_t name)
{
	for (uint32_t i = 0; frame->detail && i < frame->detail->call_count; i++) {
		if (frame->detail->calls[i].name == name)
			return gputop_ns_to_ms(frame->detail->calls[i].total_ns);
	}
	return 0;
}

static void
draw_counts(const struct gputop_stream_summary *summary, struct gputop_area *area)
{
	struct gputop_area row = gputop_take_top(area, 1);
	int x = 0;

	for (enum gputop_metric metric = 0; metric < GPUTOP_METRIC_COUNT; metric++) {
		char words[112];

		if (!gputop_is_shown_count(summary, metric))
			continue;
		snprintf(words, sizeof(words), "%s a frame, at most %s",
			 gputop_format_number(summary->metrics[metric].mean).text,
			 gputop_format_number(summary->metrics[metric].max).text);
		if (x > 0 && x + gputop_text_columns(gputop_metrics[metric].label) +
					     gputop_text_columns(words) >=
				     row.width) {
			row = gputop_take_top(area, 1);
			x = 0;
		}
		x = gputop_draw_field(row, x, gputop_metrics[metric].label, words) + 1;
	}
}

static void
draw(struct gputop_view *view, void *state, struct gputop_area area)
{
	struct gputop_listing *listing = state;
	const struct gputop_stream_summary *summary =
		gputop_figures_get(&listing->figures, view, GPUTOP_SCOPE_RUN);
	struct gputop_table table = gputop_calls_table(summary);
	struct gputop_area history = gputop_take_history(&area, table.row_count + 3);
	struct gputop_frame_series series = { draws, GPUTOP_METRIC_DRAWS, "", NAN,
					      GPUTOP_STYLE_GPU };

	area = gputop_draw_panel(area, "What the frames did, %s", listing->figures.covers.text);
	draw_counts(summary, &area);
	if (table.row_count == 0) {
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM,
				      "No shader compiles, uploads, readbacks or sync waits.");
		history = gputop_draw_panel(history, "Draws per frame");
	} else {
		gputop_draw_table(area, &table, &listing->table);
		series = (struct gputop_frame_series){ call_ms,
						       summary->calls[listing->table.row].name,
						       "ms", NAN, GPUTOP_STYLE_CPU };
		history = gputop_draw_panel(
			history, "Time per frame in %s",
			gputop_context_name(summary->stream->context, series.which));
	}
	gputop_draw_frame_series(view, history, &series);
}

/* An imported log has no calls. */
static bool
available(const struct gputop_view *view)
{
	return gputop_view_has_frames(view) &&
	       gputop_stream_frame(gputop_view_stream(view), 0)->draws != GPUTOP_UNKNOWN;
}

const struct gputop_tab gputop_calls_tab = {
	.name = "Calls",
	.help = "draws, and time in shader builds, uploads, readbacks and waits",
	.keys = (const struct gputop_key_help[]){ { "up/down", "select" },
						  { "s", "sort" },
						  { NULL } },
	.timeline = true,
	.state_size = sizeof(struct gputop_listing),
	.available = available,
	.draw = draw,
	.key = gputop_listing_key,
	.release = gputop_figures_release,
};
