#include "tui/viewer/chrome.h"

#include "model/compare/source.h"
#include "tui/frames.h"
#include "tui/phrases.h"

#include <inttypes.h>
#include <string.h>

static void
draw_badge(struct gputop_area *row, enum gputop_style style, const char *text)
{
	int columns = gputop_text_columns(text) + 1;

	if (columns < row->width - 8)
		gputop_draw_right(gputop_take_right(row, columns), 0, style, "%s", text);
}

static void
draw_state(const struct gputop_view *view, struct gputop_area *row)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	const struct gputop_frame *last = stream ? gputop_last_frame(stream) : NULL;
	int64_t seconds = (view->session->end_ns - view->session->start_ns) / GPUTOP_NS_PER_S;
	char clock[48];

	snprintf(clock, sizeof(clock), "%" PRId64 ":%02d", seconds / 60, (int)(seconds % 60));
	draw_badge(row, GPUTOP_STYLE_DIM, clock);
	if (!view->session->live)
		draw_badge(
			row, GPUTOP_STYLE_DIM,
			gputop_properties_get(&view->session->run, GPUTOP_RUN_SOURCE, "capture"));
	else if (view->paused)
		draw_badge(row, GPUTOP_STYLE_WARNING, "PAUSED");
	else if (stream && stream->context->ended)
		draw_badge(row, GPUTOP_STYLE_DIM, "ended");
	else
		draw_badge(row, GPUTOP_STYLE_GOOD, "live");
	if (gputop_properties_get(&view->session->run, GPUTOP_RUN_SAMPLED, NULL))
		draw_badge(row, GPUTOP_STYLE_WARNING, "SAMPLED");
	if (gputop_view_filter(view))
		draw_badge(row, GPUTOP_STYLE_WARNING, "ZOOMED");
	if (view->session->live && last &&
	    (last->experiments || stream->context->controls.experiments > 0))
		draw_badge(row, GPUTOP_STYLE_BAD, "EXPERIMENT");
}

void
gputop_draw_title(const struct gputop_view *view, struct gputop_area row)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	const char *renderer =
		stream ? gputop_context_info(stream->context, GPUTOP_INFO_RENDERER, "") : "";
	int x;

	draw_state(view, &row);
	x = gputop_draw_text(row, 0, 0, GPUTOP_STYLE_TITLE, "gputop");
	x = gputop_draw_text(
		row, x + 2, 0, GPUTOP_STYLE_STRONG, "%s",
		stream ? gputop_stream_title(stream).text
		       : gputop_properties_get(&view->session->run, GPUTOP_RUN_COMMAND, ""));
	if (*renderer)
		gputop_draw_text(row, x + 1, 0, GPUTOP_STYLE_DIM, "on %s", renderer);
}

static void
draw_key(struct gputop_area *row, const char *keys, const char *action)
{
	int columns = (int)(strlen(keys) + strlen(action)) + 3;
	struct gputop_area place;

	if (columns > row->width)
		return;
	place = gputop_take_left(row, columns);
	gputop_draw_text(place, gputop_draw_text(place, 0, 0, GPUTOP_STYLE_KEY, "%s", keys) + 1, 0,
			 GPUTOP_STYLE_DIM, "%s", action);
}

static void
draw_time_keys(const struct gputop_view *view, struct gputop_area *row)
{
	bool pointing = view->cursor_ns != GPUTOP_UNKNOWN;

	if (view->anchor_ns != GPUTOP_UNKNOWN) {
		draw_key(row, "left/right", "extend");
		draw_key(row, "v", "zoom to the selection");
		draw_key(row, "esc", "cancel");
		return;
	}
	draw_key(row, "left/right",
		 pointing                   ? "move"
		 : gputop_view_stream(view) ? "select a frame"
					    : "point");
	if (pointing)
		draw_key(row, "esc", "back");
	if (pointing && gputop_view_stream(view))
		draw_key(row, "n", "next hitch");
	draw_key(row, "+/-", "zoom");
	if (pointing)
		draw_key(row, "v", "select a range");
}

static void
draw_search(const struct gputop_search *search, struct gputop_area row)
{
	enum gputop_style style = search->missed ? GPUTOP_STYLE_BAD : GPUTOP_STYLE_STRONG;

	gputop_take_left(&row, 2 + gputop_draw_text(row, 0, 0, style, "Search: %s_%s", search->text,
						    search->missed ? " (no match)" : ""));
	draw_key(&row, "up/down", "other matches");
	draw_key(&row, "enter", "done");
}

void
gputop_draw_footer(const struct gputop_view *view, const struct gputop_tab *tab,
		   const struct gputop_table_state *table, struct gputop_area row)
{
	struct gputop_area always;

	if (table && table->search.typing) {
		draw_search(&table->search, row);
		return;
	}
	if (gputop_now_ns() < view->remark.until_ns) {
		gputop_draw_text(row, 0, 0, GPUTOP_STYLE_WARNING, "%s", view->remark.text);
		return;
	}
	always = gputop_take_right(&row, 14);
	gputop_draw_text(always, 0, 0, GPUTOP_STYLE_DIM, "? help  q quit");
	gputop_draw_restyle(gputop_area_part(always, 0, 0, 1, 1), GPUTOP_STYLE_KEY);
	gputop_draw_restyle(gputop_area_part(always, 8, 0, 1, 1), GPUTOP_STYLE_KEY);
	if (!tab) {
		draw_key(&row, "up/down", "scroll");
		draw_key(&row, "esc", "close");
		return;
	}
	if (gputop_view_filter(view)) {
		draw_key(&row, "u", "undo zoom");
		draw_key(&row, "0", "reset");
	}
	for (const struct gputop_key_help *key = tab->keys; key && key->keys; key++)
		draw_key(&row, key->keys, key->action);
	if (table && !tab->typing)
		draw_key(&row, "/", "search");
	if (tab->timeline)
		draw_time_keys(view, &row);
	if (view->session->live)
		draw_key(&row, "p", view->paused ? "resume" : "pause");
	if (view->session->live && tab->timeline)
		draw_key(&row, "M", "mark");
	draw_key(&row, "tab", "next tab");
}
