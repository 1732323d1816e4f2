/* Start-up lasts until frames first come steadily. */
#pragma once

#include "model/frames/context.h"

/*
 * Sets the stream's `loading_frames` and `loading_ns` from the frames before `end`. Returns false
 * if later frames could change them.
 */
bool gputop_loading_measure(struct gputop_stream *stream, size_t end);

struct gputop_stream_summary;

/* Returns a warm-up that leaves out the summary's start-up hitches, or 0 if it has none. */
double gputop_loading_slow_until_s(const struct gputop_stream_summary *summary);
