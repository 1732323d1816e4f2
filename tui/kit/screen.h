/*
 * The terminal on standard input and output, through ncurses. There is one. While it is open,
 * messages to standard error are held back, and exit() and fatal signals restore the terminal.
 */
#pragma once

#include "tui/kit/canvas.h"
#include "util/error.h"

/* Returns NULL, or why the terminal cannot be used. */
const char *gputop_screen_obstacle(void);

/* Signals that the caller handles must have their handlers by now. */
int gputop_screen_open(struct gputop_error *error);
void gputop_screen_close(void);

/* Gives the terminal back, until gputop_screen_begin() finds us in the foreground. */
void gputop_screen_suspend(void);

/* The next draw repaints everything. */
void gputop_screen_invalidate(void);

/* Gives a blank area of the terminal's size. Returns false if nothing can be shown just now. */
bool gputop_screen_begin(struct gputop_area *area);
void gputop_screen_show(void);

/* Returns an enum gputop_key without waiting, or GPUTOP_KEY_NONE. */
int gputop_screen_key(void);
