/* Runs the viewer on the terminal, from an event loop. */
#pragma once

#include "model/session.h"
#include "util/error.h"

#include <uv.h>

struct gputop_display {
	/* The caller sets these. `quit` is called when the user quits or the terminal goes away. */
	void (*quit)(void *data, const char *why);
	void *data;

	struct gputop_viewer *viewer; /* NULL while closed */
	uv_signal_t signals[3];
	uv_poll_t input;
};

int gputop_display_open(struct gputop_display *display, uv_loop_t *loop,
			struct gputop_session *session, struct gputop_error *error);

void gputop_display_draw(struct gputop_display *display);

/* Restores the terminal, if the display is open. The loop must run again, to close its handles. */
void gputop_display_close(struct gputop_display *display);
