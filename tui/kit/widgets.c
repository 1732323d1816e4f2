#include "tui/kit/widgets.h"

#include "model/format.h"
#include "util/clock.h"

#include <math.h>

struct gputop_area
gputop_draw_box(struct gputop_area area, const char *format, ...)
{
	const enum gputop_style style = GPUTOP_STYLE_BORDER;
	struct gputop_area inside = area;
	int right = area.width - 1;
	int bottom = area.height - 1;
	char title[GPUTOP_MAX_TEXT_BYTES];

	gputop_draw_fill(gputop_take_top(&inside, 1), style, GPUTOP_GLYPH_HORIZONTAL);
	gputop_draw_fill(gputop_take_bottom(&inside, 1), style, GPUTOP_GLYPH_HORIZONTAL);
	gputop_draw_fill(gputop_take_left(&inside, 1), style, GPUTOP_GLYPH_VERTICAL);
	gputop_draw_fill(gputop_take_right(&inside, 1), style, GPUTOP_GLYPH_VERTICAL);
	gputop_draw_glyph(area, 0, bottom, style, GPUTOP_GLYPH_BOTTOM_LEFT);
	gputop_draw_glyph(area, right, bottom, style, GPUTOP_GLYPH_BOTTOM_RIGHT);
	gputop_draw_glyph(area, 0, 0, style, GPUTOP_GLYPH_TOP_LEFT);
	gputop_draw_glyph(area, right, 0, style, GPUTOP_GLYPH_TOP_RIGHT);
	GPUTOP_FORMAT_ARGUMENTS(title, format);
	if (*title)
		gputop_draw_text(gputop_area_part(area, 1, 0, area.width - 2, 1), 0, 0,
				 GPUTOP_STYLE_TITLE, " %s ", title);
	return gputop_area_part(inside, 1, 0, inside.width - 2, inside.height);
}

void
gputop_draw_heading(struct gputop_area *area, const char *format, ...)
{
	struct gputop_area row = gputop_take_top(area, 1);
	char title[GPUTOP_MAX_TEXT_BYTES];

	GPUTOP_FORMAT_ARGUMENTS(title, format);
	gputop_take_left(&row, gputop_draw_text(row, 0, 0, GPUTOP_STYLE_TITLE, "%s", title) + 1);
	gputop_draw_fill(row, GPUTOP_STYLE_BORDER, GPUTOP_GLYPH_HORIZONTAL);
}

static bool
has_room_for_boxes(struct gputop_area area)
{
	return area.canvas->width >= 90 && area.canvas->height >= 32;
}

int
gputop_panel_rows(struct gputop_area area)
{
	return has_room_for_boxes(area) ? 2 : 1;
}

int
gputop_panel_columns(struct gputop_area area)
{
	return has_room_for_boxes(area) ? 4 : 0;
}

struct gputop_area
gputop_draw_panel(struct gputop_area area, const char *format, ...)
{
	char title[GPUTOP_MAX_TEXT_BYTES];

	GPUTOP_FORMAT_ARGUMENTS(title, format);
	if (has_room_for_boxes(area))
		return gputop_draw_box(area, "%s", title);
	gputop_draw_heading(&area, "%s", title);
	return area;
}

int
gputop_draw_field(struct gputop_area area, int x, const char *label, const char *value)
{
	x = gputop_draw_text(area, x, 0, GPUTOP_STYLE_DIM, "%s ", label);
	return gputop_draw_text(area, x, 0, GPUTOP_STYLE_STRONG, "%s", value) + 2;
}

/* Anything above zero gets at least one eighth of a cell, so that it differs from nothing. */
static int
eighths_of(double fraction, int cells)
{
	if (!(fraction > 0))
		return 0;
	return gputop_clamp((int)lround(fmin(fraction, 1) * cells * 8), 1, cells * 8);
}

void
gputop_draw_bar(struct gputop_area area, enum gputop_style style, double fraction)
{
	int eighths = eighths_of(fraction, area.width);

	if (isnan(fraction))
		return;
	for (int x = 0; x < area.width; x++, eighths -= 8) {
		if (eighths > 0)
			gputop_draw_glyph(area, x, 0, style,
					  GPUTOP_GLYPH_SPAN + gputop_clamp(eighths, 1, 8) - 1);
		else
			gputop_draw_glyph(area, x, 0, GPUTOP_STYLE_BORDER, GPUTOP_GLYPH_DOT);
	}
}

enum gputop_style
gputop_style_of_level(double fraction)
{
	if (fraction >= 0.9)
		return GPUTOP_STYLE_BAD;
	return fraction >= 0.7 ? GPUTOP_STYLE_WARNING : GPUTOP_STYLE_GOOD;
}

/* Columns have whole widths, so that a range which moves by columns keeps each one's contents. */
int64_t
gputop_column_ns(struct gputop_range range, int columns)
{
	uint64_t span_ns = (uint64_t)range.end_ns - (uint64_t)range.begin_ns;

	if (range.end_ns <= range.begin_ns)
		return 1;
	return (int64_t)((span_ns - 1) / (uint64_t)(columns > 2 ? columns : 2) + 1);
}

int
gputop_time_column(struct gputop_range range, int columns, int64_t time_ns)
{
	uint64_t offset_ns = (uint64_t)time_ns - (uint64_t)range.begin_ns;

	if (time_ns < range.begin_ns)
		return -1;
	if (time_ns >= range.end_ns)
		return columns;
	return gputop_clamp((int)(offset_ns / (uint64_t)gputop_column_ns(range, columns)), 0,
			    columns - 1);
}

int64_t
gputop_column_time(struct gputop_range range, int columns, int column)
{
	if (column == columns)
		return range.end_ns;
	return range.begin_ns + gputop_column_ns(range, columns) * column;
}

void
gputop_plot_init(struct gputop_plot *plot, struct gputop_range range, int columns)
{
	plot->range = range;
	plot->columns = gputop_clamp(columns, 0, GPUTOP_MAX_PLOT_COLUMNS);
	plot->top = NAN;
	for (int i = 0; i < plot->columns; i++)
		plot->values[i] = NAN;
}

void
gputop_plot_add(struct gputop_plot *plot, int64_t begin_ns, int64_t end_ns, double value,
		enum gputop_style style)
{
	int first = gputop_time_column(plot->range, plot->columns, begin_ns);
	int last = gputop_time_column(plot->range, plot->columns, end_ns);

	if (!isfinite(value))
		return;
	for (int i = first < 0 ? 0 : first; i <= last && i < plot->columns; i++) {
		if (plot->values[i] >= value)
			continue;
		plot->values[i] = value;
		plot->styles[i] = (uint8_t)style;
		plot->top = fmax(plot->top, value);
	}
}

double
gputop_round_up(double value)
{
	static const double steps[] = { 1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8 };
	double decade;

	if (!(value > 0))
		return 1;
	decade = pow(10, floor(log10(value)));
	for (size_t i = 0; i < GPUTOP_COUNT(steps); i++) {
		if (steps[i] * decade >= value)
			return steps[i] * decade;
	}
	return 10 * decade;
}

double
gputop_draw_plot(struct gputop_area area, const struct gputop_plot *plot, double top)
{
	if (!(top > 0))
		top = gputop_round_up(plot->top);
	for (int x = 0; x < plot->columns; x++) {
		int eighths = eighths_of(plot->values[x] / top, area.height);

		if (isnan(plot->values[x]))
			continue;
		if (eighths == 0)
			gputop_draw_character(area, x, area.height - 1, GPUTOP_STYLE_BORDER, '_');
		for (int y = area.height - 1; eighths > 0; y--, eighths -= 8)
			gputop_draw_glyph(area, x, y, plot->styles[x],
					  GPUTOP_GLYPH_RISE + gputop_clamp(eighths, 1, 8) - 1);
	}
	return top;
}

void
gputop_draw_scale(struct gputop_area area, double top, const char *unit)
{
	int parts = area.height >= 12 ? 4 : area.height >= 4 ? 2 : 1;

	gputop_take_right(&area, 1);
	/* Each label is on the row in which a bar of its value ends. */
	for (int part = 0; part < parts; part++)
		gputop_draw_right(area, area.height * part / parts, GPUTOP_STYLE_DIM, "%s",
				  gputop_format_value(top * (parts - part) / parts, unit).text);
}
