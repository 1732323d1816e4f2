#include "tui/viewer/stream_choice.h"

#include "tui/frames.h"

#define IDLE_NS (2 * GPUTOP_NS_PER_S)

static bool
is_drawing(const struct gputop_stream *stream)
{
	const struct gputop_session *session = stream->context->session;
	const struct gputop_frame *last = gputop_last_frame(stream);

	return session->live && last && !stream->context->ended &&
	       session->end_ns - last->end_ns < IDLE_NS;
}

const struct gputop_stream *
gputop_main_stream(const struct gputop_session *session, const struct gputop_stream *current)
{
	const struct gputop_stream *best = current;
	const struct gputop_stream *stream = NULL;

	if (current && is_drawing(current))
		return current;
	while ((stream = gputop_session_next_stream(session, stream))) {
		int lead = best ? is_drawing(stream) - is_drawing(best) : 1;

		if (lead > 0 || (lead == 0 && stream->frames.count > best->frames.count))
			best = stream;
	}
	return best;
}

static const struct gputop_stream *
next_round(const struct gputop_stream *stream)
{
	const struct gputop_session *session = stream->context->session;
	const struct gputop_stream *next = gputop_session_next_stream(session, stream);

	return next ? next : gputop_session_next_stream(session, NULL);
}

const struct gputop_stream *
gputop_stream_beside(const struct gputop_stream *current, bool forward)
{
	const struct gputop_stream *stream = next_round(current);

	while (!forward && next_round(stream) != current)
		stream = next_round(stream);
	return stream;
}

bool
gputop_streams_have_experiments(const struct gputop_session *session)
{
	const struct gputop_stream *stream = NULL;
	const struct gputop_frame *frame;

	while ((stream = gputop_session_next_stream(session, stream))) {
		GPUTOP_SERIES_EACH(frame, &stream->frames) {
			if (frame->experiments)
				return true;
		}
	}
	return false;
}
