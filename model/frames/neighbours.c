#include "model/frames/neighbours.h"

#include "model/frames/hitch.h"

#include <sys/param.h>

#define MIN_NEIGHBOURS 3

double
gputop_measure_figure(const struct gputop_frame *frame, uint32_t metric)
{
	return gputop_known(*gputop_frame_figure(frame, metric));
}

struct gputop_neighbours
gputop_neighbours_of(const struct gputop_stream *stream, size_t run_begin, size_t run_end)
{
	return (struct gputop_neighbours){
		.stream = stream,
		.index = run_begin,
		.begin = run_begin - MIN(run_begin, GPUTOP_HITCH_NEIGHBOURS),
		.run_begin = run_begin,
		.run_end = run_end,
		.end = MIN(run_end + GPUTOP_HITCH_NEIGHBOURS, stream->frames.count),
	};
}

double
gputop_neighbours_typical(const struct gputop_neighbours *around, gputop_frame_measure *quantity,
			  uint32_t which)
{
	double sorted[2 * GPUTOP_HITCH_NEIGHBOURS];
	size_t count = 0;

	for (size_t i = around->begin; i < around->end; i++) {
		if (i == around->run_begin) {
			i = around->run_end - 1;
			continue;
		}

		double value = quantity(gputop_stream_frame(around->stream, i), which);
		size_t at = count;
		if (isnan(value))
			continue;
		for (count++; at && sorted[at - 1] > value; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = value;
	}
	return count < MIN_NEIGHBOURS ? NAN : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

double
gputop_neighbours_growth(const struct gputop_neighbours *around, gputop_frame_measure *quantity,
			 uint32_t which)
{
	const struct gputop_frame *frame = gputop_stream_frame(around->stream, around->index);

	return fmax(0, quantity(frame, which) - gputop_neighbours_typical(around, quantity, which));
}
