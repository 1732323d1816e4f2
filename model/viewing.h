/* What both viewers ask of a run, and do to a live one. */
#pragma once

#include "model/format.h"
#include "model/summary.h"

/* The time since the last frame of a context that lives, if the next is overdue; else 0. */
int64_t gputop_stream_silence_ns(const struct gputop_stream *stream);

/* Is it waiting for events since its last frame, with nothing to draw? */
bool gputop_stream_rests(const struct gputop_stream *stream);

/* Finds the hitch that the frame at `index` is, or is part of. It has no stack yet. */
bool gputop_hitch_holding(const struct gputop_stream *stream, size_t index,
			  struct gputop_hitch *hitch);

void gputop_hitch_free_stack(struct gputop_hitch *hitch);

/* The latest of the recent frames in which every draw was timed, or NULL. */
const struct gputop_frame *gputop_stream_timed_frame(const struct gputop_stream *stream);

/* The Vulkan layer alters no rendering. */
bool gputop_takes_experiments(const struct gputop_context *context);

/* Marks this moment, as "mark 3" if `name` is empty. Returns the start of the name. */
struct gputop_label gputop_mark_now(struct gputop_session *session, const char *name);
