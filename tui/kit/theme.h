/* How each style looks, with 256 colours, with 8 and with none. */
#pragma once

#include "tui/kit/canvas.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>

/* After newterm(). Returns the number of colours in use: 0, 8 or 256. */
int gputop_theme_init(void);

void gputop_theme_look(const struct gputop_canvas_cell *cell, attr_t *attributes, short *pair);
