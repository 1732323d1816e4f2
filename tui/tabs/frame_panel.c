#include "tui/tabs/frame_panel.h"

#include "model/format.h"
#include "model/frames/idle.h"
#include "model/viewing.h"
#include "tui/frames.h"
#include "tui/frames/one_frame.h"
#include "tui/kit/widgets.h"

#include <inttypes.h>
#include <stdlib.h>

#define PART_COLUMNS 36
#define PART_GAP 2

static void
draw_part(struct gputop_area area, const struct gputop_table *part)
{
	if (part->row_count >= (size_t)area.height && area.height > 3)
		gputop_draw_text(gputop_take_bottom(&area, 1), 0, 0, GPUTOP_STYLE_DIM,
				 "and %zu more", part->row_count + 2 - (size_t)area.height);
	gputop_draw_table(area, part, NULL);
}

/* Side by side where they fit. Otherwise the last, which is often the longest, gets a column to
 * itself. */
static void
draw_parts(const struct gputop_one_frame *subject, struct gputop_area area)
{
	const struct gputop_table *parts = subject->tables;
	int count = (int)subject->table_count;
	int columns = gputop_clamp((area.width + PART_GAP) / (PART_COLUMNS + PART_GAP), 1, count);
	int width =
		gputop_clamp((area.width + PART_GAP) / columns - PART_GAP, 0, 2 * PART_COLUMNS + 4);

	count = gputop_clamp(count, 0, columns * gputop_clamp(2 * area.height / 7, 1, count));
	for (int next = 0; columns > 0 && count > 0; columns--) {
		struct gputop_area column = gputop_take_left(&area, width);

		gputop_take_left(&area, PART_GAP);
		for (int left = (count - next + columns - 1) / columns; left > 0; left--, next++) {
			int wanted = (int)parts[next].row_count + 1;
			int share = gputop_clamp(column.height / left, 5, column.height);
			struct gputop_area place = gputop_take_top(
				&column, left > 1 && wanted > share ? share : wanted);

			if (place.height > 1)
				draw_part(place, &parts[next]);
		}
	}
}

static void
draw_cause(const struct gputop_one_frame *subject, struct gputop_area *area)
{
	char *words = gputop_hitch_describe(subject->context, subject->hitch);
	const char *advice = gputop_hitch_advice(subject->context, subject->hitch);

	gputop_draw_paragraph(area, GPUTOP_STYLE_BAD, "Hitch %s%s",
			      subject->hitch->frames ? "at " : "", words);
	if (area->height - gputop_text_rows(advice, area->width) >= 5 || !subject->frame)
		gputop_draw_paragraph(area, GPUTOP_STYLE_PLAIN, "%s", advice);
	free(words);
}

static void
draw_facts(const struct gputop_one_frame *subject, struct gputop_area row)
{
	const struct gputop_frame *frame = subject->frame;
	int x = gputop_draw_field(row, 0, "took", gputop_format_ns(frame->frame_ns).text);

	if (subject->hitch)
		x = gputop_draw_field(row, x, "neighbours",
				      gputop_format_ns(subject->hitch->typical_ns).text);
	if (gputop_frame_is_rest(subject->context, frame))
		x = gputop_draw_field(row, x, "mostly", "idle");
	if (frame->experiments)
		x = gputop_draw_field(row, x, "with",
				      gputop_experiments_name(frame->experiments).text);
	gputop_draw_text(row, x, 0, GPUTOP_STYLE_PLAIN, "%s", gputop_frame_counts(frame).text);
}

static void
find_hitch(struct gputop_frame_panel *breakdown, const struct gputop_view *view,
	   const struct gputop_frame *frame)
{
	const struct gputop_stream *stream = gputop_view_stream(view);

	if (breakdown->frame == frame->number && breakdown->revision == view->revision)
		return;
	gputop_frame_panel_release(breakdown);
	breakdown->frame = frame->number;
	breakdown->revision = view->revision;
	breakdown->is_hitch =
		gputop_hitch_holding(stream, gputop_frame_index(stream, frame), &breakdown->hitch);
	if (breakdown->is_hitch)
		gputop_hitch_add_stack(stream, &breakdown->hitch);
}

void
gputop_draw_frame_panel(struct gputop_frame_panel *breakdown, const struct gputop_view *view,
			struct gputop_area area, const char *what, const struct gputop_frame *frame)
{
	struct gputop_one_frame subject = { gputop_view_stream(view)->context, frame };

	find_hitch(breakdown, view, frame);
	subject.hitch = breakdown->is_hitch ? &breakdown->hitch : NULL;
	gputop_one_frame_open(&subject);
	area = gputop_draw_panel(area, "%s %" PRId64 ", at %s", what, frame->number,
				 gputop_moment(view->session, frame->end_ns).text);
	if (subject.hitch)
		draw_cause(&subject, &area);
	draw_facts(&subject, gputop_take_top(&area, 1));
	draw_parts(&subject, area);
	gputop_one_frame_close(&subject);
}

void
gputop_draw_past_hitch(const struct gputop_view *view, struct gputop_area area,
		       const struct gputop_hitch *hitch)
{
	struct gputop_one_frame subject = { gputop_view_stream(view)->context, NULL, hitch };

	area = gputop_draw_panel(area, "Frame %" PRId64, hitch->frame);
	draw_cause(&subject, &area);
	if (hitch->frames > 0)
		gputop_draw_paragraph(&area, GPUTOP_STYLE_DIM,
				      "The rest of this frame has left memory. `gputop record` "
				      "keeps every frame.");
	gputop_one_frame_open(&subject);
	draw_parts(&subject, area);
	gputop_one_frame_close(&subject);
}

void
gputop_frame_panel_release(struct gputop_frame_panel *breakdown)
{
	if (breakdown->is_hitch)
		gputop_hitch_free_stack(&breakdown->hitch);
	*breakdown = (struct gputop_frame_panel){ 0 };
}
