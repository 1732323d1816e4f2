/* Runs the viewer on the terminal, from an event loop. There is one. */
#pragma once

#include "model/session.h"
#include "util/error.h"

#include <uv.h>

/* `quit` is called, with the reason, when the user quits or the terminal goes away. */
int gputop_display_open(uv_loop_t *loop, struct gputop_session *session,
			void (*quit)(const char *why), struct gputop_error *error);

void gputop_display_draw(void);

/* Restores the terminal, if the display is open. The loop must run again, to close its handles. */
void gputop_display_close(void);
