/*
 * The driver's errors and performance warnings (--debug-context). Our callback takes the place of
 * the program's, so its callback, switch, filters and message log are all kept up here.
 */
#pragma once

#include "wrapper/core/output.h"
#include "wrapper/gl/khronos.h"

struct gputop_messages;

/* Returns NULL, with a notice, if the context cannot give messages. */
struct gputop_messages *gputop_messages_start(const struct gputop_gl *gl,
					      struct gputop_output *output, bool forced_debug);
/* The driver must be done with the context. */
void gputop_messages_free(struct gputop_messages *messages);
void gputop_messages_after_fork(struct gputop_messages *messages);

/* Publishes the messages that have come since the last call, as `frame`'s. */
void gputop_messages_publish(struct gputop_messages *messages, struct gputop_output *output,
			     uint64_t frame);

/* Each follows the program's real call. */
void gputop_messages_switch(struct gputop_messages *messages, bool is_on);
void gputop_messages_leave_group(struct gputop_messages *messages, int depth);
GLint gputop_messages_get_integer(struct gputop_messages *messages, GLenum name);
void gputop_messages_get_pointer(struct gputop_messages *messages, GLenum name, void **pointer);
