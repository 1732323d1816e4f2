/* Frames that took far longer than their neighbours, and why. */
#pragma once

#include "model/frames/cause.h"
#include "model/frames/context.h"

/* How many frames on each side count as neighbours. */
#define GPUTOP_HITCH_NEIGHBOURS 9U

struct gputop_hitch {
	int64_t frame;
	int64_t end_ns;
	int64_t frame_ns;
	int64_t typical_ns; /* the median of its neighbours */
	enum gputop_cause cause;
	int64_t cause_ns; /* the frame's time in `call`, or else in the cause */
	uint32_t call; /* the GL function responsible, for gputop_context_name(), or GPUTOP_NONE */
	uint32_t pass; /* the pass that grew by most of the excess, or GPUTOP_NONE */
	uint32_t tid;
	/* With CPU samples, the stack that was hot here and not next door: leaf first, all owned.
	 */
	char **stack;
	size_t stack_depth;
};

/* Is the frame at `index` a hitch? If so, fills in all of `hitch` but the stack. */
bool gputop_hitch_find(const struct gputop_stream *stream, size_t index,
		       struct gputop_hitch *hitch);

/* Returns "frame 812: 41.0 ms, 33.0 ms of it in glLinkProgram", to be freed. */
char *gputop_hitch_describe(const struct gputop_context *context, const struct gputop_hitch *hitch);
