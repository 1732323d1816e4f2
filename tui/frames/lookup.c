#include "tui/frames.h"

const struct gputop_frame *
gputop_last_frame(const struct gputop_stream *stream)
{
	return stream->frames.count ? gputop_stream_frame(stream, stream->frames.count - 1) : NULL;
}

size_t
gputop_frame_index(const struct gputop_stream *stream, const struct gputop_frame *frame)
{
	return (size_t)(frame - gputop_stream_frame(stream, 0));
}

int64_t
gputop_frame_begin_ns(const struct gputop_frame *frame)
{
	return frame->frame_ns > 0 ? frame->end_ns - frame->frame_ns + 1 : frame->end_ns;
}

const struct gputop_frame *
gputop_frame_at(const struct gputop_stream *stream, int64_t time_ns)
{
	size_t index = gputop_stream_search(stream, time_ns);
	const struct gputop_frame *frame;

	if (index == stream->frames.count)
		return NULL;
	frame = gputop_stream_frame(stream, index);
	return gputop_frame_begin_ns(frame) <= time_ns ? frame : NULL;
}

const struct gputop_frame *
gputop_slowest_frame(const struct gputop_stream *stream, struct gputop_range range)
{
	const struct gputop_frame *slowest = NULL;
	int64_t slowest_ns = GPUTOP_UNKNOWN;

	for (size_t i = gputop_stream_search(stream, range.begin_ns); i < stream->frames.count;
	     i++) {
		const struct gputop_frame *frame = gputop_stream_frame(stream, i);

		if (gputop_frame_begin_ns(frame) >= range.end_ns)
			break;
		if (frame->frame_ns > slowest_ns) {
			slowest = frame;
			slowest_ns = frame->frame_ns;
		}
	}
	return slowest;
}

double
gputop_frame_rate(const struct gputop_stream *stream, struct gputop_range range)
{
	size_t begin = gputop_stream_search(stream, range.begin_ns);
	size_t end = gputop_stream_search(stream, range.end_ns);
	const struct gputop_frame *first, *last;

	if (begin >= end)
		return NAN;
	first = gputop_stream_frame(stream, begin > 0 ? begin - 1 : 0);
	last = gputop_stream_frame(stream, end - 1);
	if (last->end_ns <= first->end_ns)
		return NAN;
	return (double)(last->number - first->number) * 1e9 /
	       (double)(last->end_ns - first->end_ns);
}
