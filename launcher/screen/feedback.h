/* Joins what the display server says of a context's windows with its frames. */
#pragma once

#include "model/frames/context.h"
#include "protocol/screen.h"

/* Set the context in a zeroed struct to start. */
struct gputop_feedback {
	struct gputop_context *context;
	struct gputop_watched_window *windows;
	size_t window_count;
};

/* Takes a record of protocol/screen.h, and returns false for any other. */
bool gputop_feedback_read(struct gputop_feedback *feedback, const struct gputop_record *record);

/* Call after each read of the channel. */
void gputop_feedback_poll(struct gputop_feedback *feedback);

void gputop_feedback_close(struct gputop_feedback *feedback);
