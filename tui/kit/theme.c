#include "tui/kit/theme.h"

#include <stdlib.h>

#define DEFAULT (-1)
#define MARK_TEXT 231
#define MARK_BACKGROUND 238

/* The 256-colour shades are middling, so that they show on a dark background and on a light one. */
static const struct look {
	short rich;
	short basic;
	attr_t coloured;
	attr_t plain;
} looks[GPUTOP_STYLE_COUNT] = {
	[GPUTOP_STYLE_PLAIN] = { DEFAULT, DEFAULT },
	[GPUTOP_STYLE_DIM] = { 245, DEFAULT },
	[GPUTOP_STYLE_STRONG] = { DEFAULT, DEFAULT, A_BOLD, A_BOLD },
	[GPUTOP_STYLE_TITLE] = { 37, COLOR_CYAN, A_BOLD, A_BOLD },
	[GPUTOP_STYLE_BORDER] = { 240, COLOR_BLUE },
	[GPUTOP_STYLE_HEADER] = { 245, DEFAULT, A_UNDERLINE, A_UNDERLINE },
	[GPUTOP_STYLE_SELECTED] = { 37, COLOR_CYAN, A_REVERSE, A_REVERSE },
	[GPUTOP_STYLE_KEY] = { 37, COLOR_CYAN, A_BOLD, A_BOLD },
	[GPUTOP_STYLE_ADVICE] = { 73, COLOR_CYAN },
	[GPUTOP_STYLE_GOOD] = { 71, COLOR_GREEN },
	[GPUTOP_STYLE_WARNING] = { 178, COLOR_YELLOW },
	[GPUTOP_STYLE_BAD] = { 203, COLOR_RED, A_BOLD, A_BOLD },
	/* The nearest to web/page/style.css. */
	[GPUTOP_STYLE_CPU] = { 33, COLOR_CYAN },
	[GPUTOP_STYLE_WAIT] = { 103, COLOR_WHITE },
	[GPUTOP_STYLE_SWAP] = { 214, COLOR_YELLOW },
	[GPUTOP_STYLE_GPU] = { 36, COLOR_GREEN },
};

static bool coloured;
static bool rich;

static short
pair_of(int style, bool marked)
{
	return (short)(1 + style + (marked ? GPUTOP_STYLE_COUNT : 0));
}

int
gputop_theme_init(void)
{
	const char *no_colour = getenv("NO_COLOR");

	coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
		   use_default_colors() == OK;
	/* A direct-colour terminal has more, and reads a colour's number as red, green and blue. */
	rich = coloured && COLORS == 256;
	for (int style = 0; coloured && style < GPUTOP_STYLE_COUNT; style++) {
		if (rich) {
			init_pair(pair_of(style, false), looks[style].rich, DEFAULT);
			init_pair(pair_of(style, true),
				  (short)(looks[style].rich == DEFAULT ? MARK_TEXT
								       : looks[style].rich),
				  MARK_BACKGROUND);
		} else {
			init_pair(pair_of(style, false), looks[style].basic, DEFAULT);
		}
	}
	return rich ? 256 : coloured ? 8 : 0;
}

void
gputop_theme_look(const struct gputop_canvas_cell *cell, attr_t *attributes, short *pair)
{
	*attributes = coloured ? looks[cell->style].coloured : looks[cell->style].plain;
	*pair = 0;
	if (coloured)
		*pair = pair_of(cell->style, cell->marked && rich);
}
