/* Gaps in which a program has nothing to draw, and waits for events. They are no hitches. */
#pragma once

#include "model/frames/context.h"
#include "model/range.h"

/* A shorter wait for events is a timer that paces an animation. */
#define GPUTOP_MIN_REST_NS (50 * GPUTOP_NS_PER_MS)

/* Did the process rest in this time? `tid` is its rendering thread. */
bool gputop_process_rests(const struct gputop_context *context, uint32_t tid,
			  struct gputop_range gap);

/* Is the frame's time mostly such a gap? Then it is no hitch, however short. */
bool gputop_frame_waits_for_events(const struct gputop_context *context,
				   const struct gputop_frame *frame);

/* Is it also long enough to count as idle time? */
static inline bool
gputop_frame_is_rest(const struct gputop_context *context, const struct gputop_frame *frame)
{
	return frame->wait_ns >= GPUTOP_MIN_REST_NS &&
	       gputop_frame_waits_for_events(context, frame);
}
