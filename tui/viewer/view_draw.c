/* The parts of the shared view that tabs draw. */
#include "model/marks/marks.h"
#include "tui/kit/widgets.h"
#include "tui/view.h"

#include <stdlib.h>
#include <sys/param.h>

#define TICK_COLUMNS 12
#define MARK_COLUMNS 20

/* The first of 1, 2, 5, 10, ... nanoseconds that is at least `least_ns`. */
static int64_t
tick_step_ns(double least_ns, int *decimals)
{
	int64_t decade = 1;

	for (*decimals = 9; (double)(5 * decade) < least_ns && decade < INT64_MAX / 100;
	     decade *= 10)
		*decimals -= *decimals > 0;
	if ((double)decade >= least_ns)
		return decade;
	return (double)(2 * decade) >= least_ns ? 2 * decade : 5 * decade;
}

static void
draw_ticks(const struct gputop_view *view, struct gputop_area axis)
{
	int64_t start_ns = view->session->start_ns;
	int64_t from_ns = MAX(view->range.begin_ns - start_ns, 0);
	int decimals;
	int64_t step_ns = tick_step_ns(
		(double)gputop_column_ns(view->range, axis.width) * TICK_COLUMNS, &decimals);
	int64_t tick_ns = (from_ns + step_ns - 1) / step_ns * step_ns;

	for (int free_x = 0; tick_ns < view->range.end_ns - start_ns; tick_ns += step_ns) {
		int x = gputop_time_column(view->range, axis.width, start_ns + tick_ns);
		char label[32];
		int length =
			snprintf(label, sizeof(label), "%.*f s", decimals, (double)tick_ns / 1e9);

		if (x < free_x || x + 1 + length > axis.width)
			continue;
		gputop_draw_glyph(axis, x, 0, GPUTOP_STYLE_BORDER, GPUTOP_GLYPH_VERTICAL);
		free_x = gputop_draw_text(axis, x + 1, 0, GPUTOP_STYLE_DIM, "%s", label) + 1;
	}
}

/* A line of output is a dot. Marks go over those and the ticks, each with what fits of its name. */
static void
draw_marks(const struct gputop_view *view, struct gputop_area axis)
{
	size_t count;
	struct gputop_mark *marks =
		gputop_marks_list(view->session->marks, view->range, true, &count);
	int free_end = axis.width;

	for (size_t i = 0; i < count; i++) {
		int x = gputop_time_column(view->range, axis.width, marks[i].time_ns);
		const struct gputop_canvas_cell *cell = gputop_area_cell(axis, x, 0);

		if (marks[i].kind == GPUTOP_MARK_OUTPUT && cell &&
		    cell->style == GPUTOP_STYLE_PLAIN)
			gputop_draw_glyph(axis, x, 0, GPUTOP_STYLE_DIM, GPUTOP_GLYPH_DOT);
	}
	while (count-- > 0) {
		int x = gputop_time_column(view->range, axis.width, marks[count].time_ns);
		struct gputop_area name =
			gputop_area_part(axis, x + 1, 0, MIN(free_end - x - 1, MARK_COLUMNS), 1);

		if (marks[count].kind == GPUTOP_MARK_OUTPUT)
			continue;
		gputop_draw_character(axis, x, 0, GPUTOP_STYLE_WARNING, '^');
		if (name.width >= 3)
			gputop_draw_text(name, 0, 0, GPUTOP_STYLE_WARNING, "%s ",
					 marks[count].name);
		free_end = x;
	}
	free(marks);
}

/* A full cell hides its background, so it is thinned. With no shade for a background, blank cells
 * get a line. */
static void
mark_column(struct gputop_area column, bool is_cursor)
{
	for (int y = 0; column.width > 0 && y < column.height; y++) {
		const struct gputop_canvas_cell *cell = gputop_area_cell(column, 0, y);

		if (cell->character == gputop_glyph_character(column.canvas, GPUTOP_GLYPH_FULL) &&
		    (is_cursor || column.canvas->colours > 0))
			gputop_draw_glyph(column, 0, y, cell->style, GPUTOP_GLYPH_MEDIUM);
		else if (cell->character == ' ' && column.canvas->colours < 256)
			gputop_draw_glyph(column, 0, y, GPUTOP_STYLE_KEY,
					  is_cursor ? GPUTOP_GLYPH_VERTICAL : GPUTOP_GLYPH_DOT);
	}
	gputop_draw_mark(column);
}

void
gputop_draw_time_axis(struct gputop_view *view, struct gputop_area lanes, struct gputop_area axis)
{
	int cursor, anchor;

	if (lanes.width < 2)
		return;
	view->columns = lanes.width;
	view->lanes = lanes;
	draw_ticks(view, axis);
	draw_marks(view, axis);
	if (view->cursor_ns == GPUTOP_UNKNOWN)
		return;
	cursor = anchor = gputop_time_column(view->range, lanes.width, view->cursor_ns);
	if (view->anchor_ns != GPUTOP_UNKNOWN)
		anchor = gputop_time_column(view->range, lanes.width, view->anchor_ns);
	for (int x = MIN(cursor, anchor); x <= MAX(cursor, anchor); x++) {
		mark_column(gputop_area_part(lanes, x, 0, 1, lanes.height), x == cursor);
		gputop_draw_glyph(axis, x, 0, GPUTOP_STYLE_KEY,
				  x == cursor ? GPUTOP_GLYPH_UP : GPUTOP_GLYPH_HORIZONTAL);
	}
}

void
gputop_draw_notices(const struct gputop_view *view, struct gputop_area *area,
		    enum gputop_topic topic)
{
	for (size_t i = 0; i < view->session->notice_count; i++) {
		const struct gputop_notice *notice = &view->session->notices[i];

		if (notice->topic == topic)
			gputop_draw_paragraph(area, GPUTOP_STYLE_WARNING, "%s", notice->text);
	}
}

int
gputop_notice_rows(const struct gputop_view *view, int width, enum gputop_topic topic)
{
	int rows = 0;

	for (size_t i = 0; i < view->session->notice_count; i++) {
		if (view->session->notices[i].topic == topic)
			rows += gputop_text_rows(view->session->notices[i].text, width);
	}
	return rows;
}
