#include "tui/tabs/frame_panel.h"

#include "model/cpu/cpu.h"
#include "model/format.h"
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
	const char *advice = gputop_causes[subject->hitch->cause].advice;

	gputop_draw_paragraph(area, GPUTOP_STYLE_BAD, "Hitch at %s", words);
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
		gputop_hitch_find(stream, gputop_frame_index(stream, frame), &breakdown->hitch);
	if (breakdown->is_hitch)
		gputop_cpu_explain_hitch(view->session->cpu, stream, &breakdown->hitch);
}

void
gputop_draw_frame_panel(struct gputop_frame_panel *breakdown, const struct gputop_view *view,
			struct gputop_area area, const char *what, const struct gputop_frame *frame)
{
	struct gputop_one_frame subject = { gputop_view_stream(view)->context, frame };

	find_hitch(breakdown, view, frame);
	subject.hitch = breakdown->is_hitch ? &breakdown->hitch : NULL;
	gputop_one_frame_open(&subject);
	area = gputop_draw_panel(area, "%s %" PRId64 ", at %.3f s", what, frame->number,
				 (double)(frame->end_ns - view->session->start_ns) / 1e9);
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
	gputop_draw_paragraph(
		&area, GPUTOP_STYLE_DIM,
		"The rest of this frame has left memory. `gputop record` keeps every frame.");
	gputop_one_frame_open(&subject);
	draw_parts(&subject, area);
	gputop_one_frame_close(&subject);
}

void
gputop_frame_panel_release(struct gputop_frame_panel *breakdown)
{
	for (size_t i = 0; breakdown->is_hitch && i < breakdown->hitch.stack_depth; i++)
		free(breakdown->hitch.stack[i]);
	if (breakdown->is_hitch)
		free(breakdown->hitch.stack);
	*breakdown = (struct gputop_frame_panel){ 0 };
}
