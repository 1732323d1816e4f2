#include "model/frames/hitch.h"

#include "model/cpu/cpu.h"
#include "model/distribution.h"
#include "model/frames/blame.h"
#include "model/frames/idle.h"

#include <sys/param.h>

#define MIN_EXCESS_NS (4 * GPUTOP_NS_PER_MS)
#define MIN_STRETCH_FRAMES 4U
#define MIN_HANG_NS (2 * GPUTOP_NS_PER_S)
/* A program that takes a second for every frame does not hang in each. */
#define MIN_HANG_RATIO 10

const char *const gputop_hitch_kind_names[GPUTOP_HITCH_KIND_COUNT] = { "spike", "stretch", "hang" };

static int64_t
frame_ns_at(const struct gputop_stream *stream, size_t index)
{
	return gputop_stream_frame(stream, index)->frame_ns;
}

static bool
exceeds(int64_t frame_ns, double typical_ns, double ratio)
{
	return (double)frame_ns > ratio * typical_ns &&
	       (double)frame_ns - typical_ns >= (ratio - 1) * MIN_EXCESS_NS;
}

static double
typical_frame_ns(const struct gputop_neighbours *around)
{
	return gputop_neighbours_typical(around, gputop_measure_figure, GPUTOP_METRIC_FRAME);
}

/* A quick test that nearly every frame fails: no hitch is without a neighbour half its length. */
static bool
stands_out(const struct gputop_stream *stream, size_t index)
{
	int64_t frame_ns = frame_ns_at(stream, index);
	size_t end = MIN(index + 1 + GPUTOP_HITCH_NEIGHBOURS, stream->frames.count);

	if (frame_ns < MIN_EXCESS_NS)
		return false;
	for (size_t i = index - MIN(index, GPUTOP_HITCH_NEIGHBOURS); i < end; i++) {
		if ((uint64_t)frame_ns_at(stream, i) <= (uint64_t)frame_ns / 2)
			return true;
	}
	return false;
}

/*
 * Counts the slow frames that begin at `index`, against those before, up to one past the limit.
 * Once a stretch is under way a frame can be a little faster, or jitter would cut it in pieces.
 */
static size_t
count_slow_run(const struct gputop_stream *stream, size_t index)
{
	struct gputop_neighbours before = gputop_neighbours_of(stream, index, stream->frames.count);
	double typical_ns = typical_frame_ns(&before);
	size_t count = 0;

	if (!index ||
	    (exceeds(frame_ns_at(stream, index - 1), typical_ns, 2) &&
	     !gputop_frame_is_rest(stream->context, gputop_stream_frame(stream, index - 1))))
		return 0;
	for (; index + count < stream->frames.count && count <= GPUTOP_MAX_STRETCH_FRAMES;
	     count++) {
		const struct gputop_frame *frame = gputop_stream_frame(stream, index + count);

		if (!exceeds(frame->frame_ns, typical_ns, count < MIN_STRETCH_FRAMES ? 2 : 1.5) ||
		    gputop_frame_is_rest(stream->context, frame))
			break;
		/* A log that samples frames says nothing of those in between. */
		if ((double)(frame->end_ns - frame[-1].end_ns) > 1.5 * (double)frame->frame_ns)
			break;
		if (count >= MIN_STRETCH_FRAMES &&
		    frame->end_ns - gputop_stream_frame(stream, index)->end_ns >
			    GPUTOP_MAX_STRETCH_NS)
			return GPUTOP_MAX_STRETCH_FRAMES + 1;
	}
	return count;
}

static size_t
median_frame(const struct gputop_stream *stream, size_t begin, size_t end)
{
	struct gputop_distribution times = { .exact_limit = GPUTOP_MAX_STRETCH_FRAMES };
	size_t nearest = begin;

	for (size_t i = begin; i < end; i++)
		gputop_distribution_add(&times, (double)frame_ns_at(stream, i));

	double median_ns = gputop_distribution_percentile(&times, 0.5);
	for (size_t i = begin; i < end; i++) {
		if (fabs((double)frame_ns_at(stream, i) - median_ns) <
		    fabs((double)frame_ns_at(stream, nearest) - median_ns))
			nearest = i;
	}
	gputop_distribution_free(&times);
	return nearest;
}

/* Only a return to the old speed tells a stretch from a new level. */
static bool
find_stretch(const struct gputop_stream *stream, size_t index, struct gputop_neighbours *around)
{
	size_t count = count_slow_run(stream, index);

	if (count < MIN_STRETCH_FRAMES || count > GPUTOP_MAX_STRETCH_FRAMES ||
	    (index + count == stream->frames.count && count > GPUTOP_HITCH_NEIGHBOURS))
		return false;
	*around = gputop_neighbours_of(stream, index, index + count);
	around->index = median_frame(stream, index, index + count);
	return exceeds(frame_ns_at(stream, around->index), typical_frame_ns(around), 2);
}

static bool
find_slow_frames(const struct gputop_stream *stream, size_t index, struct gputop_neighbours *around)
{
	if (!stands_out(stream, index))
		return false;
	if (find_stretch(stream, index, around))
		return true;
	*around = gputop_neighbours_of(stream, index, index + 1);
	return exceeds(frame_ns_at(stream, index), typical_frame_ns(around), 2) &&
	       !gputop_frame_waits_for_events(stream->context, gputop_stream_frame(stream, index));
}

size_t
gputop_hitch_length(const struct gputop_stream *stream, size_t index)
{
	struct gputop_neighbours around;

	return find_slow_frames(stream, index, &around) ? around.run_end - index : 0;
}

size_t
gputop_hitch_reach(const struct gputop_stream *stream, size_t index)
{
	if (!stands_out(stream, index))
		return 0;

	size_t count = count_slow_run(stream, index);
	return GPUTOP_HITCH_NEIGHBOURS +
	       (count && count <= GPUTOP_MAX_STRETCH_FRAMES ? count - 1 : 0);
}

static struct gputop_hitch
blank_hitch(const struct gputop_frame *frame, double typical_ns)
{
	return (struct gputop_hitch){
		.frame = frame->number,
		.frames = 1,
		.begin_ns = frame->end_ns - MAX(frame->frame_ns, 0),
		.duration_ns = frame->frame_ns,
		.end_ns = frame->end_ns,
		.frame_ns = frame->frame_ns,
		.typical_ns = isnan(typical_ns) ? GPUTOP_UNKNOWN : (int64_t)typical_ns,
		.cause = GPUTOP_CAUSE_UNKNOWN,
		.cause_ns = GPUTOP_UNKNOWN,
		.call = GPUTOP_NONE,
		.object = GPUTOP_NONE,
		.wait = GPUTOP_NONE,
		.pass = GPUTOP_NONE,
		.tid = frame->tid,
	};
}

static bool
is_hang(int64_t gap_ns, double typical_ns)
{
	return gap_ns >= MIN_HANG_NS && !((double)gap_ns < MIN_HANG_RATIO * typical_ns);
}

static void
describe_slow_frames(const struct gputop_neighbours *around, struct gputop_hitch *hitch)
{
	const struct gputop_frame *first = gputop_stream_frame(around->stream, around->run_begin);
	double typical_ns = typical_frame_ns(around);

	*hitch = blank_hitch(gputop_stream_frame(around->stream, around->index), typical_ns);
	hitch->frame = first->number;
	hitch->frames = (int64_t)(around->run_end - around->run_begin);
	hitch->begin_ns = first->end_ns - first->frame_ns;
	hitch->duration_ns =
		gputop_stream_frame(around->stream, around->run_end - 1)->end_ns - hitch->begin_ns;
	if (hitch->frames > 1)
		hitch->kind = GPUTOP_HITCH_STRETCH;
	else if (is_hang(hitch->frame_ns, typical_ns))
		hitch->kind = GPUTOP_HITCH_HANG;
	hitch->loading = hitch->frame <= around->stream->loading_frames;
	gputop_blame(*around, hitch);
}

bool
gputop_hitch_find(const struct gputop_stream *stream, size_t index, struct gputop_hitch *hitch)
{
	struct gputop_neighbours around;

	if (!find_slow_frames(stream, index, &around))
		return false;
	describe_slow_frames(&around, hitch);
	return true;
}

bool
gputop_hitch_find_inside(const struct gputop_stream *stream, size_t index,
			 const struct gputop_hitch *stretch, struct gputop_hitch *hitch)
{
	struct gputop_neighbours around = gputop_neighbours_of(stream, index, index + 1);

	if (!exceeds(frame_ns_at(stream, index),
		     fmax((double)stretch->frame_ns, typical_frame_ns(&around)), 2))
		return false;
	describe_slow_frames(&around, hitch);
	return true;
}

/* A window that is hidden or closed stops too, while the program goes on in another. */
static bool
is_last_to_draw(const struct gputop_stream *stream, int64_t end_ns)
{
	const struct gputop_session *session = stream->context->session;

	for (const struct gputop_stream *other = NULL;
	     (other = gputop_session_next_stream(session, other));) {
		if (other->context->pid == stream->context->pid && other->frames.count &&
		    gputop_stream_frame(other, other->frames.count - 1)->end_ns > end_ns)
			return false;
	}
	return true;
}

static int64_t
last_look_ns(const struct gputop_context *context, const struct gputop_frame *frame)
{
	const struct gputop_series *looks = &context->session->cpu->waits.looks;

	for (size_t i = looks->count; i--;) {
		const struct gputop_look *look = gputop_series_at(looks, i);

		if (look->time_ns <= frame->end_ns)
			break;
		if (look->pid == context->pid && (uint32_t)look->tid == frame->tid)
			return look->time_ns;
	}
	return frame->end_ns;
}

bool
gputop_hitch_find_last(const struct gputop_stream *stream, struct gputop_hitch *hitch,
		       int64_t *idle_ns)
{
	size_t count = stream->frames.count;

	*idle_ns = 0;
	if (!count)
		return false;

	const struct gputop_frame *last = gputop_stream_frame(stream, count - 1);
	struct gputop_range gap = { last->end_ns, last_look_ns(stream->context, last) };
	struct gputop_neighbours before = gputop_neighbours_of(stream, count, count);
	if (gap.end_ns == gap.begin_ns || !is_last_to_draw(stream, last->end_ns))
		return false;

	*hitch = blank_hitch(last, typical_frame_ns(&before));
	hitch->kind = GPUTOP_HITCH_HANG;
	hitch->frame = gputop_add_known(last->number, 1);
	hitch->frames = 0;
	hitch->begin_ns = gap.begin_ns;
	hitch->end_ns = gap.end_ns;
	hitch->frame_ns = hitch->duration_ns = gap.end_ns - gap.begin_ns;
	if (hitch->frame_ns >= GPUTOP_MIN_REST_NS &&
	    gputop_process_rests(stream->context, last->tid, gap)) {
		*idle_ns = hitch->frame_ns;
		return false;
	}
	if (!is_hang(hitch->frame_ns, gputop_known(hitch->typical_ns)))
		return false;
	gputop_blame_gap(stream->context, hitch);
	return true;
}
