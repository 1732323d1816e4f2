#include "capture/frames/thin.h"

#include "model/frames/hitch.h"
#include "util/memory.h"

#include <stdlib.h>

/* The search for hitches is done with a frame well before so many more have come. */
#define LAG_FRAMES (2 * GPUTOP_MAX_STRETCH_FRAMES)
#define SLOW_FACTOR 1.5

static bool
is_slower(const struct gputop_frame *frame, const struct gputop_frame *other)
{
	return other->frame_ns > 0 &&
	       (double)frame->frame_ns > SLOW_FACTOR * (double)other->frame_ns;
}

/* Both frames at a step in the frame time: a spike and its neighbours, or a stretch's ends. */
static bool
is_at_a_step(const struct gputop_frame *frame)
{
	return is_slower(frame, frame - 1) || is_slower(frame - 1, frame) ||
	       is_slower(frame, frame + 1) || is_slower(frame + 1, frame);
}

static void
thin_frame(struct gputop_thinning *thinning, struct gputop_frame *frame)
{
	uint16_t every = thinning->every;
	struct gputop_frame_detail *detail = frame->detail;
	/* Not every Nth frame, which would always miss a pass that runs in every second one. */
	bool is_kept =
		((uint64_t)frame->number * UINT64_C(0x9e3779b97f4a7c15)) <= UINT64_MAX / every;

	if (!is_kept) {
		thinning->dropped |= detail->pass_count > 0;
		free(detail->passes);
		detail->passes = NULL;
		detail->pass_count = 0;
	}
	for (uint32_t i = 0; i < detail->pass_count; i++) {
		uint16_t *weight = &detail->passes[i].frame_weight;
		uint32_t product = (uint32_t)(*weight ? *weight : 1) * every;

		*weight = product < UINT16_MAX ? (uint16_t)product : UINT16_MAX;
	}
}

void
gputop_thin_passes(const struct gputop_session *session, void *data)
{
	struct gputop_thinning *thinning = data;

	for (const struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));) {
		while (thinning->done_count <= stream->id)
			*GPUTOP_APPEND(thinning->done, thinning->done_count) = 1;

		for (size_t *done = &thinning->done[stream->id];
		     *done + LAG_FRAMES < stream->frames.fresh; ++*done) {
			struct gputop_frame *frame = gputop_stream_frame(stream, *done);

			if (frame->detail && !is_at_a_step(frame))
				thin_frame(thinning, frame);
		}
	}
}
