/*
 * What every view draws on: a grid of cells, with no terminal behind it. Drawing is clipped to an
 * area, so any size and any position is safe, and so is any text. Views name styles and glyphs,
 * never colours or symbols: the fallbacks for ASCII and for no colour are in canvas.c and theme.c.
 */
#pragma once

#include "util/log.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum gputop_style {
	GPUTOP_STYLE_PLAIN,
	GPUTOP_STYLE_DIM,    /* labels, units and hints */
	GPUTOP_STYLE_STRONG, /* the number that matters */
	GPUTOP_STYLE_TITLE,
	GPUTOP_STYLE_BORDER,
	GPUTOP_STYLE_HEADER, /* of a table */
	GPUTOP_STYLE_SELECTED,
	GPUTOP_STYLE_KEY,
	GPUTOP_STYLE_ADVICE,
	GPUTOP_STYLE_GOOD,
	GPUTOP_STYLE_WARNING,
	GPUTOP_STYLE_BAD,
	/* Each kind of time has one colour everywhere. */
	GPUTOP_STYLE_CPU,
	GPUTOP_STYLE_WAIT,
	GPUTOP_STYLE_SWAP,
	GPUTOP_STYLE_GPU,
	GPUTOP_STYLE_COUNT,
};

enum gputop_glyph {
	GPUTOP_GLYPH_SPACE,
	GPUTOP_GLYPH_FULL, /* three shades, which differ without colour too */
	GPUTOP_GLYPH_MEDIUM,
	GPUTOP_GLYPH_LIGHT,
	GPUTOP_GLYPH_DOT,
	GPUTOP_GLYPH_HORIZONTAL,
	GPUTOP_GLYPH_VERTICAL,
	GPUTOP_GLYPH_TOP_LEFT,
	GPUTOP_GLYPH_TOP_RIGHT,
	GPUTOP_GLYPH_BOTTOM_LEFT,
	GPUTOP_GLYPH_BOTTOM_RIGHT,
	GPUTOP_GLYPH_UP,
	GPUTOP_GLYPH_DOWN,
	GPUTOP_GLYPH_RIGHT,
	GPUTOP_GLYPH_ELLIPSIS,
	GPUTOP_GLYPH_RISE, /* the first of 8: a cell filled from below, by 1 to 8 eighths */
	GPUTOP_GLYPH_SPAN = GPUTOP_GLYPH_RISE + 8, /* likewise, from the left */
	GPUTOP_GLYPH_COUNT = GPUTOP_GLYPH_SPAN + 8,
};

struct gputop_canvas_cell {
	uint32_t character; /* 0: the right half of a wide one */
	uint32_t accent;    /* a combining character, or 0 */
	uint16_t style;
	uint16_t marked; /* selected: on a shaded background, where there are 256 colours */
};

enum gputop_charset {
	GPUTOP_CHARSET_UNICODE,
	GPUTOP_CHARSET_UNICODE_TEXT, /* names as they are, and glyphs in ASCII */
	GPUTOP_CHARSET_ASCII,
};

struct gputop_canvas {
	struct gputop_canvas_cell *cells;
	int width, height;
	enum gputop_charset charset;
	int colours; /* that it will be shown with: 0, 8 or 256 */
	/* The last table drawn that has a selection: it takes the mouse and a search. */
	struct gputop_table_state *table;
};

/* A rectangle of a canvas. Positions in it count from its own top left corner. */
struct gputop_area {
	struct gputop_canvas *canvas;
	int x, y, width, height;
};

/* `low` wins if the limits cross. */
static inline int
gputop_clamp(int value, int low, int high)
{
	value = value > high ? high : value;
	return value < low ? low : value;
}

/* Blanks a canvas, which starts zeroed, at this size, and returns all of it. */
struct gputop_area gputop_canvas_reset(struct gputop_canvas *canvas, int width, int height);
void gputop_canvas_free(struct gputop_canvas *canvas);

/* Writes the cells as lines of UTF-8, with no spaces at their ends. */
void gputop_canvas_print(const struct gputop_canvas *canvas, FILE *out);

/* Layout: each cuts a strip off `area`, as much of it as there is, and returns the strip. */
struct gputop_area gputop_take_top(struct gputop_area *area, int rows);
struct gputop_area gputop_take_bottom(struct gputop_area *area, int rows);
struct gputop_area gputop_take_left(struct gputop_area *area, int columns);
struct gputop_area gputop_take_right(struct gputop_area *area, int columns);

/* The part of a rectangle that lies in `area`. */
struct gputop_area gputop_area_part(struct gputop_area area, int x, int y, int width, int height);

/* Is this place, counted from the canvas's corner, in the area? It needs no canvas. */
static inline bool
gputop_area_holds(struct gputop_area area, int x, int y)
{
	return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

/* Returns NULL outside the area. */
struct gputop_canvas_cell *gputop_area_cell(struct gputop_area area, int x, int y);

uint32_t gputop_glyph_character(const struct gputop_canvas *canvas, enum gputop_glyph glyph);

/* One cell. The character must be safe to show. */
void gputop_draw_character(struct gputop_area area, int x, int y, enum gputop_style style,
			   uint32_t character);
void gputop_draw_glyph(struct gputop_area area, int x, int y, enum gputop_style style,
		       enum gputop_glyph glyph);
void gputop_draw_fill(struct gputop_area area, enum gputop_style style, enum gputop_glyph glyph);

/* Changes the look of what is drawn already. */
void gputop_draw_restyle(struct gputop_area area, enum gputop_style style);
void gputop_draw_mark(struct gputop_area area);

/* The most that one call draws: a longer text is cut. */
#define GPUTOP_MAX_TEXT_BYTES 8192

/*
 * Text is UTF-8. Characters that the terminal cannot show safely become '?', and text that does
 * not fit ends in an ellipsis.
 */

/* Returns the column after the text. */
int gputop_draw_text(struct gputop_area area, int x, int y, enum gputop_style style,
		     const char *format, ...) GPUTOP_PRINTF(5, 6);

/* Against the right edge. Returns the column at which the text begins. */
int gputop_draw_right(struct gputop_area area, int y, enum gputop_style style, const char *format,
		      ...) GPUTOP_PRINTF(4, 5);

/* Wraps at spaces, and takes the rows that it uses off the top of `area`. */
void gputop_draw_paragraph(struct gputop_area *area, enum gputop_style style, const char *format,
			   ...) GPUTOP_PRINTF(3, 4);

/* How many columns `text` takes, and how many rows as a paragraph. */
int gputop_text_columns(const char *text);
int gputop_text_rows(const char *text, int width);
