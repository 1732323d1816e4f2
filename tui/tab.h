/* A tab is one constant table, and one line in tabs.c. */
#pragma once

#include "tui/kit/keys.h"
#include "tui/view.h"

struct gputop_key_help {
	const char *keys;   /* "s"; NULL ends a list */
	const char *action; /* "sort" */
};

/*
 * Entries but `name` and `draw` are optional. `state` is `state_size` zeroed bytes that last as
 * long as the viewer. The session may have committed between any two calls.
 */
struct gputop_tab {
	const char *name;                   /* one short word */
	const char *help;                   /* one line, for the help screen */
	const struct gputop_key_help *keys; /* its own, for the footer and the help screen */
	bool timeline;                      /* it has a time axis, so the footer offers its keys */
	size_t state_size;
	/* Is there anything to show? Called before every draw, so it must be cheap. */
	bool (*available)(const struct gputop_view *view);
	/* Should it be the open one, until the user picks another? */
	bool (*opens_first)(const struct gputop_view *view);
	/* While this is true it is asked first about every key, even q, ? and the digits. */
	bool (*typing)(const void *state);
	/* A few times a second, and after each key. `area` is blank, and of any size. */
	void (*draw)(struct gputop_view *view, void *state, struct gputop_area area);
	/*
	 * Returns true if it used the key. It is asked first, and should leave the viewer these:
	 * q ? c C p + - u 0 v [ ] , . n N w M D, space, tab and the digits.
	 */
	bool (*key)(struct gputop_view *view, void *state, int key);
	/* Another tab opens, or the viewer ends. */
	void (*leave)(struct gputop_view *view, void *state);
	/* Frees what the state points to. */
	void (*release)(void *state);
};

/* A part of the overview, below the frames. The overview draws the box around it. */
struct gputop_strip {
	const char *name;
	/* The rows that it would like at this width: 0 for none. It may get fewer, or more. */
	int (*rows)(const struct gputop_view *view, int width);
	void (*draw)(struct gputop_view *view, struct gputop_area area);
};
