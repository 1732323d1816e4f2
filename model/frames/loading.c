#include "model/frames/loading.h"

#include "model/frames/hitch.h"
#include "model/session.h"
#include "model/summary.h"

#include <sys/param.h>

#define STEADY_FRAMES 20
#define MIN_STEADY_FRAMES 4 /* if they last a second */
/* Frames that are still uneven by then are uneven by nature. */
#define MAX_LOADING_FRAMES 600U

static bool
follows_other_frames(const struct gputop_context *context)
{
	const struct gputop_stream *stream = NULL;

	while ((stream = gputop_session_next_stream(context->session, stream))) {
		if (stream->context != context && stream->frames.count > 0 &&
		    (stream->forgotten ||
		     gputop_stream_frame(stream, 0)->end_ns < context->created_ns))
			return true;
	}
	return false;
}

/* A program's first frame waited for the whole program to start. */
static int64_t
start_of(const struct gputop_context *context)
{
	const struct gputop_session *session = context->session;
	bool was_launched = gputop_properties_get(&session->run, GPUTOP_RUN_COMMAND, NULL);

	return was_launched && context->created_ns - session->start_ns < GPUTOP_MAX_STRETCH_NS &&
			       !follows_other_frames(context)
		       ? session->start_ns
		       : context->created_ns;
}

static void
end_loading_at(struct gputop_stream *stream, size_t index)
{
	const struct gputop_frame *frame = gputop_stream_frame(stream, index);
	int64_t start_ns = start_of(stream->context);

	stream->loading_frames = frame->number;
	stream->loading_ns = frame->end_ns >= start_ns ? frame->end_ns - start_ns : GPUTOP_UNKNOWN;
}

bool
gputop_loading_measure(struct gputop_stream *stream, size_t end)
{
	const struct gputop_frame *first = gputop_stream_frame(stream, 0);
	size_t last_slow = 0, needed = 0;
	bool has_paused = false;

	/* A log or a recording can begin in the middle of a run. */
	if (stream->forgotten || first->number != 1 || first->frame_ns != GPUTOP_UNKNOWN)
		return true;

	end_loading_at(stream, 0);
	for (size_t i = 1; i < end && i < MAX_LOADING_FRAMES; i++) {
		int64_t steady_ns = gputop_stream_frame(stream, i)->end_ns -
				    gputop_stream_frame(stream, last_slow)->end_ns;
		size_t slow = gputop_hitch_length(stream, i);

		needed = MAX(needed,
			     i + MAX(gputop_hitch_reach(stream, i), GPUTOP_HITCH_NEIGHBOURS));
		if (slow) {
			last_slow = i += slow - 1;
		} else if (i - last_slow == MIN_STEADY_FRAMES && !has_paused) {
			/* This stands if a busy machine never lets the frames be steady for longer.
			 */
			end_loading_at(stream, last_slow);
			has_paused = true;
		} else if (i - last_slow >=
			   (steady_ns >= GPUTOP_NS_PER_S ? MIN_STEADY_FRAMES : STEADY_FRAMES)) {
			end_loading_at(stream, last_slow);
			return needed < end;
		}
	}
	return end >= MAX_LOADING_FRAMES && needed < end;
}

double
gputop_loading_slow_until_s(const struct gputop_stream_summary *summary)
{
	int64_t start_ns = summary->stream->context->session->start_ns;
	double until_s = 0;

	for (size_t i = 0; i < summary->hitch_count; i++) {
		const struct gputop_hitch *hitch = &summary->hitches[i];
		double end_s = (double)(hitch->begin_ns + hitch->duration_ns - start_ns) / 1e9;

		if (hitch->loading)
			until_s = fmax(until_s, (floor(end_s * 100) + 1) / 100);
	}
	return until_s;
}
