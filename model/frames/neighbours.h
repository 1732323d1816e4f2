/* A frame beside the frames around it, for finding hitches and their causes. */
#pragma once

#include "model/frames/context.h"

/* Indexes of frames. The neighbours lie on each side of a run, which holds the frame in question.
 */
struct gputop_neighbours {
	const struct gputop_stream *stream;
	size_t index;
	size_t begin, run_begin, run_end, end;
};

/* One quantity of a frame, or NAN. Times are in nanoseconds. */
typedef double gputop_frame_measure(const struct gputop_frame *frame, uint32_t which);

static inline double
gputop_known(int64_t value)
{
	return value == GPUTOP_UNKNOWN ? NAN : (double)value;
}

/* A gputop_frame_measure for an enum gputop_metric. */
double gputop_measure_figure(const struct gputop_frame *frame, uint32_t metric);

/* The frame in question is the run's first. */
struct gputop_neighbours gputop_neighbours_of(const struct gputop_stream *stream, size_t run_begin,
					      size_t run_end);

/* The neighbours' median, or NAN if too few have the quantity. */
double gputop_neighbours_typical(const struct gputop_neighbours *around,
				 gputop_frame_measure *quantity, uint32_t which);

/* How much more of it the frame had than its neighbours; 0 if less, or unknown. */
double gputop_neighbours_growth(const struct gputop_neighbours *around,
				gputop_frame_measure *quantity, uint32_t which);
