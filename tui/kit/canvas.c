#include "tui/kit/canvas.h"

#include "util/memory.h"

#include <stdlib.h>

static const struct {
	uint32_t unicode;
	char ascii;
} glyphs[GPUTOP_GLYPH_COUNT] = {
	[GPUTOP_GLYPH_SPACE] = { ' ', ' ' },
	[GPUTOP_GLYPH_FULL] = { 0x2588, '#' },
	[GPUTOP_GLYPH_MEDIUM] = { 0x2592, '=' },
	[GPUTOP_GLYPH_LIGHT] = { 0x2591, '-' },
	[GPUTOP_GLYPH_DOT] = { 0x00b7, '.' },
	[GPUTOP_GLYPH_HORIZONTAL] = { 0x2500, '-' },
	[GPUTOP_GLYPH_VERTICAL] = { 0x2502, '|' },
	[GPUTOP_GLYPH_TOP_LEFT] = { 0x256d, '+' },
	[GPUTOP_GLYPH_TOP_RIGHT] = { 0x256e, '+' },
	[GPUTOP_GLYPH_BOTTOM_LEFT] = { 0x2570, '+' },
	[GPUTOP_GLYPH_BOTTOM_RIGHT] = { 0x256f, '+' },
	[GPUTOP_GLYPH_UP] = { 0x25b4, '^' },
	[GPUTOP_GLYPH_DOWN] = { 0x25be, 'v' },
	[GPUTOP_GLYPH_RIGHT] = { 0x25b8, '>' },
	[GPUTOP_GLYPH_ELLIPSIS] = { 0x2026, '~' },
	[GPUTOP_GLYPH_RISE] = { 0x2581, '_' },
	{ 0x2582, '_' },
	{ 0x2583, '.' },
	{ 0x2584, '.' },
	{ 0x2585, ':' },
	{ 0x2586, ':' },
	{ 0x2587, '#' },
	{ 0x2588, '#' },
	[GPUTOP_GLYPH_SPAN] = { 0x258f, '.' },
	{ 0x258e, '.' },
	{ 0x258d, '.' },
	{ 0x258c, '#' },
	{ 0x258b, '#' },
	{ 0x258a, '#' },
	{ 0x2589, '#' },
	{ 0x2588, '#' },
};

struct gputop_area
gputop_canvas_reset(struct gputop_canvas *canvas, int width, int height)
{
	size_t count = (size_t)width * (size_t)height;

	if (!canvas->cells || width != canvas->width || height != canvas->height)
		canvas->cells = gputop_realloc(canvas->cells, count + 1, sizeof(*canvas->cells));
	canvas->width = width;
	canvas->height = height;
	canvas->table = NULL;
	for (size_t i = 0; i < count; i++)
		canvas->cells[i] = (struct gputop_canvas_cell){ .character = ' ' };
	return (struct gputop_area){ canvas, 0, 0, width, height };
}

void
gputop_canvas_free(struct gputop_canvas *canvas)
{
	free(canvas->cells);
	canvas->cells = NULL;
}

struct gputop_area
gputop_area_part(struct gputop_area area, int x, int y, int width, int height)
{
	int left = gputop_clamp(x, 0, area.width);
	int top = gputop_clamp(y, 0, area.height);

	return (struct gputop_area){ area.canvas, area.x + left, area.y + top,
				     gputop_clamp(x + width, left, area.width) - left,
				     gputop_clamp(y + height, top, area.height) - top };
}

struct gputop_area
gputop_take_top(struct gputop_area *area, int rows)
{
	struct gputop_area strip = gputop_area_part(*area, 0, 0, area->width, rows);

	area->y += strip.height;
	area->height -= strip.height;
	return strip;
}

struct gputop_area
gputop_take_bottom(struct gputop_area *area, int rows)
{
	struct gputop_area strip =
		gputop_area_part(*area, 0, area->height - rows, area->width, rows);

	area->height -= strip.height;
	return strip;
}

struct gputop_area
gputop_take_left(struct gputop_area *area, int columns)
{
	struct gputop_area strip = gputop_area_part(*area, 0, 0, columns, area->height);

	area->x += strip.width;
	area->width -= strip.width;
	return strip;
}

struct gputop_area
gputop_take_right(struct gputop_area *area, int columns)
{
	struct gputop_area strip =
		gputop_area_part(*area, area->width - columns, 0, columns, area->height);

	area->width -= strip.width;
	return strip;
}

struct gputop_canvas_cell *
gputop_area_cell(struct gputop_area area, int x, int y)
{
	if (x < 0 || y < 0 || x >= area.width || y >= area.height)
		return NULL;
	return &area.canvas->cells[(area.y + y) * area.canvas->width + area.x + x];
}

void
gputop_draw_character(struct gputop_area area, int x, int y, enum gputop_style style,
		      uint32_t character)
{
	struct gputop_canvas_cell *cell = gputop_area_cell(area, x, y);

	if (!cell)
		return;
	/* Covering half of a wide character blanks its other half. */
	if (cell->character == 0)
		cell[-1].character = ' ';
	if (area.x + x + 1 < area.canvas->width && cell[1].character == 0)
		cell[1].character = ' ';
	*cell = (struct gputop_canvas_cell){ .character = character, .style = (uint16_t)style };
}

uint32_t
gputop_glyph_character(const struct gputop_canvas *canvas, enum gputop_glyph glyph)
{
	return canvas->charset == GPUTOP_CHARSET_UNICODE ? glyphs[glyph].unicode
							 : (uint32_t)glyphs[glyph].ascii;
}

void
gputop_draw_glyph(struct gputop_area area, int x, int y, enum gputop_style style,
		  enum gputop_glyph glyph)
{
	gputop_draw_character(area, x, y, style, gputop_glyph_character(area.canvas, glyph));
}

void
gputop_draw_fill(struct gputop_area area, enum gputop_style style, enum gputop_glyph glyph)
{
	for (int y = 0; y < area.height; y++) {
		for (int x = 0; x < area.width; x++)
			gputop_draw_glyph(area, x, y, style, glyph);
	}
}

void
gputop_draw_restyle(struct gputop_area area, enum gputop_style style)
{
	for (int y = 0; y < area.height; y++) {
		for (int x = 0; x < area.width; x++)
			gputop_area_cell(area, x, y)->style = (uint16_t)style;
	}
}

void
gputop_draw_mark(struct gputop_area area)
{
	for (int y = 0; y < area.height; y++) {
		for (int x = 0; x < area.width; x++)
			gputop_area_cell(area, x, y)->marked = true;
	}
}
