#include "tui/frames/tables.h"
#include "tui/kit/widgets.h"
#include "tui/tabs/figures.h"
#include "tui/tabs/frame_graph.h"
#include "tui/tabs/tabs.h"

#include <stdlib.h>

static double
pass_ms(const struct gputop_frame *frame, uint32_t pass, bool gpu)
{
	double total_ms = NAN;

	for (uint32_t i = 0; frame->detail && i < frame->detail->pass_count; i++) {
		const struct gputop_frame_pass *run = &frame->detail->passes[i];

		if (run->pass == pass)
			total_ms = (isnan(total_ms) ? 0 : total_ms) +
				   gputop_ns_to_ms(gpu ? run->gpu_ns : run->cpu_ns);
	}
	return total_ms;
}

static double
gpu_ms(__attribute__((unused)) const struct gputop_context *context,
       const struct gputop_frame *frame, uint32_t pass)
{
	return pass_ms(frame, pass, true);
}

static double
cpu_ms(__attribute__((unused)) const struct gputop_context *context,
       const struct gputop_frame *frame, uint32_t pass)
{
	return pass_ms(frame, pass, false);
}

static void
draw_history(struct gputop_view *view, const struct gputop_context *context,
	     const struct gputop_pass_summary *pass, struct gputop_area area)
{
	bool gpu = pass->gpu_ms.count > 0 && gputop_context_trusts_gpu_time(context);
	struct gputop_frame_series series = { gpu ? gpu_ms : cpu_ms, pass->pass, "ms", NAN,
					      gpu ? GPUTOP_STYLE_GPU : GPUTOP_STYLE_CPU };
	char *path = gputop_context_pass_path(context, pass->pass);

	gputop_draw_frame_series(
		view, gputop_draw_panel(area, "%s time of %s", gpu ? "GPU" : "Elapsed", path),
		&series);
	free(path);
}

static void
draw(struct gputop_view *view, void *state, struct gputop_area area)
{
	struct gputop_listing *listing = state;
	const struct gputop_stream_summary *summary =
		gputop_figures_get(&listing->figures, view, GPUTOP_SCOPE_RECENT);
	const struct gputop_context *context = summary->stream->context;
	struct gputop_pass_order order = gputop_order_passes(summary, SIZE_MAX);
	struct gputop_table table = gputop_passes_table(&order, area.width);
	struct gputop_area history = gputop_take_history(
		&area, table.row_count + 1 +
			       gputop_notice_rows(view, area.width - 4, GPUTOP_TOPIC_PASSES));

	area = gputop_draw_panel(area, "Passes, mean per frame, %s", listing->figures.covers.text);
	gputop_draw_notices(view, &area, GPUTOP_TOPIC_PASSES);
	if (!gputop_context_trusts_gpu_time(context))
		gputop_draw_text(gputop_take_top(&area, 1), 0, 0, GPUTOP_STYLE_DIM,
				 "GPU unreliable: %s.", gputop_context_gpu_time_doubt(context));
	if (gputop_has_sampled_passes(&order))
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM, "%s", gputop_sampled_note);
	if (table.row_count == 0) {
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM, "No frame with passes ends here.");
	} else {
		gputop_draw_table(area, &table, &listing->table);
		draw_history(view, context, &summary->passes[order.rows[listing->table.row]],
			     history);
	}
	free(order.rows);
}

static bool
available(const struct gputop_view *view)
{
	return gputop_view_has_frames(view) && gputop_view_stream(view)->context->pass_count > 0;
}

const struct gputop_tab gputop_passes_tab = {
	.name = "Passes",
	.help = "GPU and elapsed time by debug group, or else by framebuffer",
	.keys = (const struct gputop_key_help[]){ { "up/down", "select" }, { NULL } },
	.timeline = true,
	.state_size = sizeof(struct gputop_listing),
	.available = available,
	.draw = draw,
	.key = gputop_listing_key,
	.release = gputop_figures_release,
};
