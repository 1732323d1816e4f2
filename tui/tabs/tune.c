/* Experiments: the one place where gputop alters rendering. */
#include "model/viewing.h"
#include "tui/frames.h"
#include "tui/frames/tables.h"
#include "tui/kit/widgets.h"
#include "tui/tabs/figures.h"
#include "tui/tabs/frame_graph.h"
#include "tui/tabs/tabs.h"

#include <stdlib.h>

static bool
can_switch(const struct gputop_view *view)
{
	return view->session->live && !gputop_view_stream(view)->context->ended &&
	       gputop_takes_experiments(gputop_view_stream(view)->context);
}

/* Until the user asks for something, the program's environment has decided. */
static unsigned
wanted(const struct gputop_stream *stream)
{
	int32_t control = stream->context->controls.experiments;

	return control >= 0 ? (unsigned)control : gputop_last_frame(stream)->experiments;
}

static void
draw_switch(const struct gputop_stream *stream, const struct gputop_experiment_info *experiment,
	    struct gputop_area *area)
{
	struct gputop_area row = gputop_take_top(area, 1);
	bool on = wanted(stream) & experiment->bit;
	bool applied = gputop_last_frame(stream)->experiments & experiment->bit;
	int x = gputop_draw_text(row, 0, 0, GPUTOP_STYLE_KEY, "%c", experiment->shortcut);

	x = gputop_draw_text(row, x + 2, 0, on ? GPUTOP_STYLE_WARNING : GPUTOP_STYLE_STRONG,
			     "[%c] %s", on ? 'x' : ' ', experiment->label);
	if (on && experiment->alternates)
		gputop_draw_text(row, x + 2, 0, GPUTOP_STYLE_DIM, "(on and off in turn)");
	else if (on != applied)
		gputop_draw_text(row, x + 2, 0, GPUTOP_STYLE_DIM,
				 "(the program's frames have not changed yet)");
	gputop_draw_text(gputop_take_top(area, 1), 7, 0, GPUTOP_STYLE_DIM, "%s",
			 experiment->purpose);
}

static void
draw(struct gputop_view *view, void *state, struct gputop_area area)
{
	struct gputop_figures *figures = state;
	const struct gputop_stream_summary *summary =
		gputop_figures_get(figures, view, GPUTOP_SCOPE_RUN);
	struct gputop_table table = gputop_experiments_table(summary);
	int border = gputop_panel_rows(area);
	int notice_rows = gputop_notice_rows(view, area.width - gputop_panel_columns(area),
					     GPUTOP_TOPIC_EXPERIMENTS);
	struct gputop_area panel;

	if (can_switch(view)) {
		panel = gputop_take_top(&area, border + 2 * GPUTOP_EXPERIMENT_COUNT + notice_rows);
		panel = gputop_draw_panel(panel,
					  "Experiments, which alter the program's rendering");
		for (size_t i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++)
			draw_switch(summary->stream, &gputop_experiments[i], &panel);
		gputop_draw_notices(view, &panel, GPUTOP_TOPIC_EXPERIMENTS);
	}
	panel = gputop_take_top(&area, border + 1 + GPUTOP_EXPERIMENT_COMBINATIONS +
					       GPUTOP_EXPERIMENT_COUNT);
	panel = gputop_draw_panel(panel, "Means, %s", figures->covers.text);
	for (size_t i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++) {
		char *effect = gputop_experiment_describe(&summary->effects[i]);

		if (effect)
			gputop_draw_paragraph(&panel, GPUTOP_STYLE_STRONG, "With %s, %s",
					      gputop_experiments[i].label, effect);
		free(effect);
	}
	gputop_draw_table(panel, &table, NULL);
	gputop_draw_frame_graph(view, gputop_draw_panel(area, "Frame time"));
	gputop_draw_frame_legend(area, 14);
}

static bool
key(struct gputop_view *view, __attribute__((unused)) void *state, int pressed)
{
	struct gputop_stream *stream = gputop_view_stream(view);

	for (size_t i = 0; i < GPUTOP_EXPERIMENT_COUNT && can_switch(view); i++) {
		if (pressed == gputop_experiments[i].shortcut) {
			stream->context->controls.experiments =
				(int32_t)(wanted(stream) ^ gputop_experiments[i].bit);
			return true;
		}
	}
	return false;
}

static bool
available(const struct gputop_view *view)
{
	return gputop_view_has_frames(view) && (can_switch(view) || view->has_experiments);
}

const struct gputop_tab gputop_tune_tab = {
	.name = "Tune",
	.help = "alter the rendering, and see the change in frame time",
	.keys = (const struct gputop_key_help[]){ { "a letter", "switch it" }, { NULL } },
	.timeline = true,
	.state_size = sizeof(struct gputop_figures),
	.available = available,
	.draw = draw,
	.key = key,
	.release = gputop_figures_release,
};
