/* Start-up lasts until frames first come steadily. */
#pragma once

#include "model/frames/context.h"

/*
 * Sets the stream's `loading_frames` and `loading_ns` from the frames before `end`. Returns false
 * if later frames could change them.
 */
bool gputop_loading_measure(struct gputop_stream *stream, size_t end);
