#include "model/frames/hitch.h"

#include "model/format.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

#define MIN_EXCESS_NS 4e6
#define MIN_NEIGHBOURS 3
/* A driver queues a few frames, so slow GPU work can hold up the program that much later. */
#define MAX_GPU_LAG_FRAMES 4

/* A frame, and the indexes of the frames around it. */
struct scene {
	const struct gputop_stream *stream;
	size_t index, begin, end;
};

/* One quantity of a frame, or NAN. Times are in nanoseconds. */
typedef double measure(const struct gputop_frame *frame, uint32_t which);

static double
known(int64_t value)
{
	return value == GPUTOP_UNKNOWN ? NAN : (double)value;
}

static double
metric_ns(const struct gputop_frame *frame, uint32_t metric)
{
	return known(*gputop_frame_figure(frame, metric));
}

static double
class_ns(const struct gputop_frame *frame, uint32_t call_class)
{
	return (double)gputop_frame_call_ns(frame, call_class);
}

static const struct gputop_frame_call *
find_call(const struct gputop_frame *frame, uint32_t name)
{
	for (uint32_t i = 0; frame->detail && i < frame->detail->call_count; i++) {
		if (frame->detail->calls[i].name == name)
			return &frame->detail->calls[i];
	}
	return NULL;
}

static double
call_ns(const struct gputop_frame *frame, uint32_t name)
{
	const struct gputop_frame_call *call = find_call(frame, name);

	return call ? known(call->total_ns) : 0;
}

static double
call_count(const struct gputop_frame *frame, uint32_t name)
{
	const struct gputop_frame_call *call = find_call(frame, name);

	return call ? known(call->count) : 0;
}

static struct scene
scene_of(const struct gputop_stream *stream, size_t index)
{
	size_t end = index + 1 + GPUTOP_HITCH_NEIGHBOURS;

	return (struct scene){
		.stream = stream,
		.index = index,
		.begin = index > GPUTOP_HITCH_NEIGHBOURS ? index - GPUTOP_HITCH_NEIGHBOURS : 0,
		.end = end < stream->frames.count ? end : stream->frames.count,
	};
}

/* The neighbours' median, or NAN if too few have the quantity. */
static double
typical(const struct scene *scene, measure *quantity, uint32_t which)
{
	double sorted[2 * GPUTOP_HITCH_NEIGHBOURS];
	size_t count = 0;

	for (size_t i = scene->begin; i < scene->end; i++) {
		double value = quantity(gputop_stream_frame(scene->stream, i), which);
		size_t at = count;

		if (i == scene->index || isnan(value))
			continue;
		for (count++; at && sorted[at - 1] > value; at--)
			sorted[at] = sorted[at - 1];
		sorted[at] = value;
	}
	return count < MIN_NEIGHBOURS ? NAN : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/* How much more of it the frame had than its neighbours; 0 if less, or unknown. */
static double
growth(const struct scene *scene, measure *quantity, uint32_t which)
{
	const struct gputop_frame *frame = gputop_stream_frame(scene->stream, scene->index);

	return fmax(0, quantity(frame, which) - typical(scene, quantity, which));
}

/* A quick test that nearly every frame fails: no hitch is without a neighbour half its length. */
static bool
stands_out(const struct scene *scene, int64_t frame_ns)
{
	for (size_t i = scene->begin; i < scene->end; i++) {
		int64_t other_ns = gputop_stream_frame(scene->stream, i)->frame_ns;

		if (other_ns != GPUTOP_UNKNOWN && other_ns <= frame_ns / 2)
			return true;
	}
	return false;
}

static void
blame_call(const struct scene *scene, struct gputop_hitch *hitch)
{
	const struct gputop_frame_detail *detail =
		gputop_stream_frame(scene->stream, scene->index)->detail;
	double most_ns = -1;

	for (uint32_t i = 0; i < detail->call_count; i++) {
		const struct gputop_frame_call *call = &detail->calls[i];

		if ((int)call->call_class != (int)hitch->cause)
			continue;

		double grown_ns = growth(scene, call_ns, call->name);
		if (grown_ns > most_ns) {
			most_ns = grown_ns;
			hitch->call = call->name;
			hitch->cause_ns = call->total_ns;
		}
	}
}

/* Finds the part of the thread's time that grew most. */
static void
blame_thread(const struct scene *scene, double excess_ns, struct gputop_hitch *hitch)
{
	const struct gputop_frame *frame = gputop_stream_frame(scene->stream, scene->index);
	double grown_ns[GPUTOP_CAUSE_COUNT] = { [GPUTOP_CAUSE_UNKNOWN] = excess_ns / 4 };
	double ran_ns = growth(scene, metric_ns, GPUTOP_METRIC_CPU);
	double blocked_ns = growth(scene, metric_ns, GPUTOP_METRIC_WAIT);
	double own_ns = ran_ns + blocked_ns;

	/* A timed call's time is in the running or blocked time too; the rest is the program's. */
	for (uint32_t i = 0; frame->detail && i <= GPUTOP_CALL_SYNC; i++) {
		grown_ns[i] = growth(scene, class_ns, i);
		own_ns -= grown_ns[i];
	}
	/* Which of the two the calls took is unknown. Splitting the rest would hide one cause. */
	grown_ns[ran_ns >= blocked_ns ? GPUTOP_CAUSE_CPU : GPUTOP_CAUSE_WAIT] =
		fmin(own_ns, fmax(ran_ns, blocked_ns));
	grown_ns[GPUTOP_CAUSE_PRESENT] = growth(scene, metric_ns, GPUTOP_METRIC_SWAP);

	for (int i = 0; i < GPUTOP_CAUSE_UNKNOWN; i++) {
		if (grown_ns[i] > grown_ns[hitch->cause])
			hitch->cause = i;
	}
	if (hitch->cause == GPUTOP_CAUSE_CPU)
		hitch->cause_ns = frame->cpu_ns;
	else if (hitch->cause == GPUTOP_CAUSE_WAIT)
		hitch->cause_ns = frame->wait_ns;
	else if (hitch->cause == GPUTOP_CAUSE_PRESENT)
		hitch->cause_ns = frame->swap_ns;
	else if (frame->detail && hitch->cause != GPUTOP_CAUSE_UNKNOWN)
		blame_call(scene, hitch);
}

/*
 * A thread that was held up may only have been waiting for the GPU. Finds the frame whose GPU
 * work grew enough to explain that, if there is one.
 */
static bool
find_slow_gpu_work(const struct scene *scene, const struct gputop_hitch *hitch, double excess_ns,
		   struct scene *culprit)
{
	/* While the program itself stalls, its frame's open GPU span stretches with it. */
	bool stalled_itself = hitch->cause == GPUTOP_CAUSE_CPU || hitch->cause == GPUTOP_CAUSE_WAIT;
	double needed_until_ns = (double)hitch->end_ns - (double)hitch->frame_ns + excess_ns / 2;

	if (hitch->cause == GPUTOP_CAUSE_SHADER || hitch->cause == GPUTOP_CAUSE_UPLOAD ||
	    !gputop_context_trusts_gpu_time(scene->stream->context))
		return false;
	/* A wait that other frames do without is the thing to fix, whatever it waited for. */
	if (hitch->call != GPUTOP_NONE && growth(scene, call_count, hitch->call) > 0)
		return false;

	for (size_t lag = stalled_itself; lag <= MAX_GPU_LAG_FRAMES && lag <= scene->index; lag++) {
		const struct gputop_frame *frame =
			gputop_stream_frame(scene->stream, scene->index - lag);
		double done_ns = known(frame->gpu_begin_ns) + known(frame->gpu_ns);

		*culprit = scene_of(scene->stream, scene->index - lag);
		if (growth(culprit, metric_ns, GPUTOP_METRIC_GPU) >= excess_ns / 2 &&
		    (!lag || done_ns >= needed_until_ns || (isnan(done_ns) && !stalled_itself)))
			return true;
	}
	return false;
}

/* Returns the innermost pass that grew by half the excess, against the neighbours' mean. */
static uint32_t
blame_pass(const struct scene *scene, bool on_gpu, double excess_ns)
{
	const struct gputop_context *context = scene->stream->context;
	uint32_t blamed = GPUTOP_NONE;

	if (!context->pass_count)
		return blamed;

	double *grown_ns = gputop_alloc(context->pass_count, sizeof(*grown_ns));
	for (size_t i = scene->begin; i < scene->end; i++) {
		const struct gputop_frame *frame = gputop_stream_frame(scene->stream, i);
		double weight =
			i == scene->index ? 1 : -1.0 / (double)(scene->end - scene->begin - 1);

		/* The first frame holds the program's start-up. */
		if (!frame->detail || (frame->frame_ns == GPUTOP_UNKNOWN && i != scene->index))
			continue;
		for (uint32_t j = 0; j < frame->detail->pass_count; j++) {
			const struct gputop_frame_pass *run = &frame->detail->passes[j];

			grown_ns[run->pass] +=
				weight * fmax(0, known(on_gpu ? run->gpu_ns : run->cpu_ns));
		}
	}
	for (uint32_t i = 0; i < context->pass_count; i++) {
		if (grown_ns[i] >= excess_ns / 2 &&
		    (blamed == GPUTOP_NONE ||
		     context->passes[i].depth > context->passes[blamed].depth))
			blamed = i;
	}
	free(grown_ns);
	return blamed;
}

bool
gputop_hitch_find(const struct gputop_stream *stream, size_t index, struct gputop_hitch *hitch)
{
	const struct gputop_frame *frame = gputop_stream_frame(stream, index);
	struct scene scene = scene_of(stream, index), culprit;

	if ((double)frame->frame_ns < MIN_EXCESS_NS || !stands_out(&scene, frame->frame_ns))
		return false;

	double typical_ns = typical(&scene, metric_ns, GPUTOP_METRIC_FRAME);
	double excess_ns = (double)frame->frame_ns - typical_ns;
	if (!(excess_ns > typical_ns && excess_ns >= MIN_EXCESS_NS))
		return false;

	*hitch = (struct gputop_hitch){
		.frame = frame->number,
		.end_ns = frame->end_ns,
		.frame_ns = frame->frame_ns,
		.typical_ns = (int64_t)typical_ns,
		.cause = GPUTOP_CAUSE_UNKNOWN,
		.cause_ns = GPUTOP_UNKNOWN,
		.call = GPUTOP_NONE,
		.tid = frame->tid,
	};
	blame_thread(&scene, excess_ns, hitch);
	if (find_slow_gpu_work(&scene, hitch, excess_ns, &culprit)) {
		hitch->cause = GPUTOP_CAUSE_GPU;
		hitch->cause_ns = gputop_stream_frame(stream, culprit.index)->gpu_ns;
		hitch->call = GPUTOP_NONE;
		scene = culprit;
	}
	hitch->pass = blame_pass(&scene, hitch->cause == GPUTOP_CAUSE_GPU, excess_ns);
	return true;
}

char *
gputop_hitch_describe(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	struct gputop_label total = gputop_format_ns(hitch->frame_ns);

	if (hitch->cause == GPUTOP_CAUSE_UNKNOWN)
		return gputop_format("frame %" PRId64 ": %s among frames of %s, cause unknown",
				     hitch->frame, total.text,
				     gputop_format_ns(hitch->typical_ns).text);

	bool in_call = hitch->call != GPUTOP_NONE;
	bool in_pass = hitch->pass < context->pass_count;
	return gputop_format(
		"frame %" PRId64 ": %s, %s %s%s%s%s", hitch->frame, total.text,
		gputop_format_ns(hitch->cause_ns).text,
		in_call ? "of it in " : gputop_causes[hitch->cause].phrase,
		in_call ? gputop_context_name(context, hitch->call) : "",
		in_pass ? ", in pass " : "",
		in_pass ? gputop_context_name(context, context->passes[hitch->pass].name) : "");
}
