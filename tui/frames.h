/* Finding frames in a stream. A frame lasts from the end of the one before to its own. */
#pragma once

#include "model/frames/context.h"
#include "model/range.h"

/* Each returns NULL if there is none in memory. */
const struct gputop_frame *gputop_last_frame(const struct gputop_stream *stream);
const struct gputop_frame *gputop_frame_at(const struct gputop_stream *stream, int64_t time_ns);
/* Of those that overlap `range` and have a frame time. */
const struct gputop_frame *gputop_slowest_frame(const struct gputop_stream *stream,
						struct gputop_range range);

size_t gputop_frame_index(const struct gputop_stream *stream, const struct gputop_frame *frame);

/* Its end, if it has no frame time. */
int64_t gputop_frame_begin_ns(const struct gputop_frame *frame);

/* The rate of the frames that ended in `range`, without a pass over them; or NAN. */
double gputop_frame_rate(const struct gputop_stream *stream, struct gputop_range range);
