/* The answer first, then the frames, then the figures. With a frame selected, that frame. */
#include "model/device/devices.h"
#include "model/findings.h"
#include "model/format.h"
#include "model/memory/summary.h"
#include "model/viewing.h"
#include "tui/frames.h"
#include "tui/frames/tables.h"
#include "tui/kit/widgets.h"
#include "tui/tabs/figures.h"
#include "tui/tabs/frame_graph.h"
#include "tui/tabs/frame_panel.h"
#include "tui/tabs/streams.h"
#include "tui/tabs/tabs.h"

#include <inttypes.h>
#include <sys/param.h>

#define MIN_GRAPH_ROWS 6
#define TIMES_ROWS 6
#define BREAKDOWN_ROWS 9
#define MAX_NOTICE_ROWS 3

struct overview {
	struct gputop_figures figures;
	struct gputop_frame_panel breakdown;
	struct gputop_findings findings;
	int64_t findings_due_ns; /* of the figures that they are from */
};

static enum gputop_style
verdict_style(enum gputop_verdict verdict)
{
	static const enum gputop_style styles[GPUTOP_VERDICT_COUNT] = {
		[GPUTOP_VERDICT_UNKNOWN] = GPUTOP_STYLE_DIM,
		[GPUTOP_VERDICT_CPU] = GPUTOP_STYLE_CPU,
		[GPUTOP_VERDICT_GPU] = GPUTOP_STYLE_GPU,
		[GPUTOP_VERDICT_VSYNC] = GPUTOP_STYLE_GOOD,
		[GPUTOP_VERDICT_WAITING] = GPUTOP_STYLE_STRONG,
		[GPUTOP_VERDICT_MIXED] = GPUTOP_STYLE_WARNING,
	};

	return styles[verdict];
}

static void
draw_headline(const struct gputop_view *view, const struct gputop_stream_summary *summary,
	      struct gputop_area row)
{
	enum gputop_verdict verdict = summary->judgement.verdict;
	double fps = view->paused ? summary->fps : gputop_current_fps(view, summary->stream);
	int64_t stall_ns = gputop_stall_ns(view, summary->stream);
	bool rests = gputop_stream_rests(summary->stream);
	int64_t hitches = gputop_hitch_total(summary) - summary->loading_hitches;
	int x = gputop_draw_text(row, 0, 0, GPUTOP_STYLE_STRONG, "%s fps",
				 gputop_format_number(fps).text);
	struct gputop_phrase setup = gputop_stream_setup(summary);

	x = MAX(x + 2, 11);
	if (!view->paused && summary->stream->context->ended)
		x = gputop_draw_text(row, x, 0, GPUTOP_STYLE_WARNING, "ended");
	else if (stall_ns > 0)
		x = gputop_draw_text(row, x, 0, rests ? GPUTOP_STYLE_DIM : GPUTOP_STYLE_BAD,
				     "%s for %s", rests ? "idle" : "no frame",
				     gputop_format_ns(stall_ns).text);
	else
		x = gputop_draw_text(row, x, 0, verdict_style(verdict), "%s",
				     gputop_verdict_phrase(&summary->judgement));
	x = gputop_draw_field(row, x + 3, "1% low",
			      gputop_format_value(summary->low_1pct_fps, "fps").text);
	x = gputop_draw_text(row, x + 1, 0, hitches ? GPUTOP_STYLE_BAD : GPUTOP_STYLE_DIM, "%s",
			     gputop_hitch_tally(summary).text);
	if (gputop_rested(summary))
		x = gputop_draw_field(row, x + 3, "when active",
				      gputop_format_value(summary->active_fps, "fps").text) -
		    2;
	if (summary->lost > 0)
		x = gputop_draw_text(row, x + 3, 0, GPUTOP_STYLE_WARNING, "%" PRId64 " frames lost",
				     summary->lost);
	if (x + 2 + gputop_text_columns(setup.text) <= row.width)
		gputop_draw_right(row, 0, GPUTOP_STYLE_DIM, "%s", setup.text);
}

static void
draw_verdict(const struct gputop_view *view, const struct gputop_stream_summary *summary,
	     struct gputop_area *area, bool brief)
{
	const struct gputop_judgement *judgement = &summary->judgement;
	bool boxed = gputop_panel_columns(*area) > 0;
	int width = area->width - gputop_panel_columns(*area);
	int rows = gputop_text_rows(judgement->evidence, width) +
		   gputop_text_rows(judgement->advice, width);
	struct gputop_area panel;

	/* At least two rows, so that the graph does not jump as the words change. */
	rows = brief ? 0 : gputop_clamp(rows, 2, area->height / 4);
	panel = gputop_take_top(area, 1 + rows + (boxed ? 2 : 0));
	if (boxed)
		panel = gputop_draw_box(panel, "Verdict");
	draw_headline(view, summary, gputop_take_top(&panel, 1));
	gputop_draw_paragraph(&panel, GPUTOP_STYLE_PLAIN, "%s", judgement->evidence);
	gputop_draw_paragraph(&panel, GPUTOP_STYLE_ADVICE, "%s", judgement->advice);
}

/* The Log tab has them whole. */
static void
draw_notices(const struct gputop_view *view, struct gputop_area *area)
{
	int rows = gputop_notice_rows(view, area->width, GPUTOP_TOPIC_RUN) +
		   gputop_notice_rows(view, area->width, GPUTOP_TOPIC_GPU_TIME);
	struct gputop_area strip =
		gputop_take_bottom(area, MIN(rows, MIN(area->height / 8, MAX_NOTICE_ROWS)));

	gputop_draw_notices(view, &strip, GPUTOP_TOPIC_RUN);
	gputop_draw_notices(view, &strip, GPUTOP_TOPIC_GPU_TIME);
}

/* Takes no more than leaves `keep` rows. */
static void
draw_strips(struct gputop_view *view, struct gputop_area *area, int keep)
{
	const struct gputop_devices *devices = view->session->devices;
	int border = gputop_panel_rows(*area);

	if (devices->count == 0) {
		if (gputop_notice_rows(view, 80, GPUTOP_TOPIC_DEVICES) > 0 && area->height > keep)
			gputop_draw_text(gputop_take_bottom(area, 1), 0, 0, GPUTOP_STYLE_DIM,
					 "No GPU was found: tab 9 says why.");
		return;
	}
	for (size_t i = 0; gputop_strips[i]; i++) {
		int rows = gputop_strips[i]->rows(view, area->width - gputop_panel_columns(*area));

		rows = MIN(MIN(rows, area->canvas->height / 9), area->height - keep - border);
		if (rows > 0)
			gputop_strips[i]->draw(
				view, gputop_draw_panel(gputop_take_bottom(area, rows + border),
							"%s", gputop_strips[i]->name));
	}
}

static void
draw_findings(const struct gputop_findings *findings, struct gputop_area area)
{
	static const enum gputop_style styles[GPUTOP_FINDING_LEVEL_COUNT] = { GPUTOP_STYLE_BAD,
									      GPUTOP_STYLE_WARNING,
									      GPUTOP_STYLE_PLAIN };
	struct gputop_area title = gputop_take_top(&area, 1);

	gputop_draw_restyle(title, GPUTOP_STYLE_HEADER);
	gputop_draw_text(title, 0, 0, GPUTOP_STYLE_HEADER, "Findings");
	if (findings->count == 0)
		gputop_draw_text(area, 0, 0, GPUTOP_STYLE_DIM, "None.");
	for (size_t i = 0; i < findings->count; i++) {
		const struct gputop_finding *finding = &findings->items[i];

		if (i > 0 && gputop_text_rows(finding->text, area.width) > area.height)
			break;
		gputop_draw_paragraph(&area, i == 0 ? styles[finding->level] : GPUTOP_STYLE_PLAIN,
				      "%s", finding->text);
	}
}

static void
draw_figures(const struct overview *overview, struct gputop_area *area)
{
	const struct gputop_figures *figures = &overview->figures;
	const struct gputop_stream_summary *summary = &figures->summary;
	struct gputop_table table = gputop_times_table(summary);
	bool boxed = gputop_panel_columns(*area) > 0;
	bool unreliable = !gputop_context_trusts_gpu_time(summary->stream->context) &&
			  summary->metrics[GPUTOP_METRIC_GPU].count > 0;
	struct gputop_area panel =
		gputop_take_bottom(area, boxed ? (int)table.row_count + 3 : TIMES_ROWS);
	struct gputop_area times, note;

	if (boxed) {
		note = gputop_area_part(panel, 1, panel.height - 1, panel.width - 2, 1);
		panel = gputop_draw_box(panel, "Figures, %s", figures->covers.text);
	}
	times = gputop_take_left(&panel, panel.width >= 130 ? 71 : panel.width >= 100 ? 53 : 44);
	gputop_draw_table(times, &table, NULL);
	gputop_take_left(&panel, 2);
	if (!boxed)
		note = gputop_take_bottom(&panel, unreliable);
	if (unreliable)
		gputop_draw_text(note, 0, 0, GPUTOP_STYLE_DIM, boxed ? " %s " : "%s",
				 boxed ? gputop_doubt_note(summary->stream->context).text
				       : "* unreliable here");
	if (panel.width >= 20)
		draw_findings(&overview->findings, panel);
}

static void
draw_graph(struct gputop_view *view, const struct gputop_figures *figures, struct gputop_area area)
{
	gputop_draw_frame_graph(view,
				gputop_draw_panel(area, "Frame time, %s", figures->covers.text));
	gputop_draw_frame_legend(area, gputop_text_columns(figures->covers.text) + 16);
}

static void
update_findings(const struct gputop_view *view, struct overview *overview)
{
	struct gputop_summary run = { view->session };

	if (overview->findings_due_ns == overview->figures.due_ns)
		return;
	run.memory = gputop_memory_summarize(view->session->memory, gputop_view_filter(view));
	gputop_findings_free(&overview->findings);
	overview->findings = gputop_find_findings(&run, &overview->figures.summary);
	overview->findings_due_ns = overview->figures.due_ns;
	gputop_memory_summary_free(run.memory);
}

static void
draw_frames(struct gputop_view *view, struct overview *overview, struct gputop_area area)
{
	const struct gputop_stream_summary *summary =
		gputop_figures_get(&overview->figures, view, GPUTOP_SCOPE_RECENT);
	const struct gputop_frame *frame = gputop_view_frame(view);
	int border = gputop_panel_rows(area);
	int graph_rows = MIN_GRAPH_ROWS + border;
	int figures_rows = TIMES_ROWS + 2 * (border - 1);
	int breakdown_rows = gputop_clamp(area.height / 3 - 5, BREAKDOWN_ROWS, 16) + border;
	bool room_for_all = area.height >= 11 + graph_rows + figures_rows + breakdown_rows;
	bool frame_only = frame && !room_for_all;

	update_findings(view, overview);
	draw_verdict(view, summary, &area, frame_only);
	if (!frame_only) {
		draw_notices(view, &area);
		draw_strips(view, &area,
			    graph_rows + figures_rows + (room_for_all ? breakdown_rows : 0));
	}
	if (frame_only)
		breakdown_rows = gputop_clamp(area.height - graph_rows - 1, area.height / 2,
					      breakdown_rows + 4);
	else if (area.height >= figures_rows + 4)
		draw_figures(overview, &area);
	if (!frame && room_for_all)
		frame = gputop_slowest_in_view(view);
	if (frame)
		gputop_draw_frame_panel(
			&overview->breakdown, view, gputop_take_bottom(&area, breakdown_rows),
			gputop_view_frame(view) ? "Frame" : "Slowest in view: frame", frame);
	draw_graph(view, &overview->figures, area);
}

static void
draw_waiting(struct gputop_view *view, struct gputop_area area)
{
	const char *words = view->session->live
				    ? "Waiting for a program to create an OpenGL or Vulkan context."
				    : "This capture has no OpenGL or Vulkan context.";

	if (gputop_view_stream(view))
		words = view->session->live && !gputop_view_stream(view)->context->ended
				? "This context has not ended a frame yet. If the program never "
				  "swaps, --frame names what ends one."
				: "This context never ended a frame. If the program never swaps, "
				  "--frame names what ends one.";
	draw_strips(view, &area, area.height / 2);
	area = gputop_draw_panel(area, "Frames");
	gputop_draw_paragraph(&area, GPUTOP_STYLE_PLAIN, "%s", words);
	gputop_draw_notices(view, &area, GPUTOP_TOPIC_RUN);
}

static void
draw(struct gputop_view *view, void *state, struct gputop_area area)
{
	gputop_draw_streams(view, &area);
	if (gputop_view_has_frames(view))
		draw_frames(view, state, area);
	else
		draw_waiting(view, area);
}

/* Where a frame is wider than a column, an arrow goes on to the next frame. */
static bool
key(struct gputop_view *view, __attribute__((unused)) void *state, int pressed)
{
	const struct gputop_frame *before = gputop_view_frame(view);

	if (pressed != GPUTOP_KEY_LEFT && pressed != GPUTOP_KEY_RIGHT)
		return false;
	gputop_view_key(view, pressed);
	if (before && gputop_view_frame(view) == before)
		gputop_view_key(view, pressed == GPUTOP_KEY_LEFT ? ',' : '.');
	return true;
}

static bool
available(const struct gputop_view *view)
{
	return gputop_view_stream(view) ||
	       (view->session->live &&
		gputop_properties_get(&view->session->run, GPUTOP_RUN_COMMAND, NULL));
}

static void
release(void *state)
{
	struct overview *overview = state;

	gputop_figures_release(&overview->figures);
	gputop_findings_free(&overview->findings);
	gputop_frame_panel_release(&overview->breakdown);
}

const struct gputop_tab gputop_overview_tab = {
	.name = "Overview",
	.help = "the verdict, every frame's time, and one frame's breakdown",
	.timeline = true,
	.state_size = sizeof(struct overview),
	.available = available,
	.draw = draw,
	.key = key,
	.release = release,
};
