/* What both viewers ask of a live run, and do to it. */
#pragma once

#include "model/format.h"
#include "model/session.h"

/* The time since the last frame of a context that lives, if the next is overdue; else 0. */
int64_t gputop_stream_silence_ns(const struct gputop_stream *stream);

/* The latest of the recent frames in which every draw was timed, or NULL. */
const struct gputop_frame *gputop_stream_timed_frame(const struct gputop_stream *stream);

/* The Vulkan layer alters no rendering. */
bool gputop_takes_experiments(const struct gputop_context *context);

/* Marks this moment, as "mark 3" if `name` is empty. Returns the start of the name. */
struct gputop_label gputop_mark_now(struct gputop_session *session, const char *name);
