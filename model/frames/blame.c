#include "model/frames/blame.h"

#include "model/cpu/cpu.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* A driver queues a few frames, so slow GPU work can hold up the program that much later. */
#define MAX_GPU_LAG_FRAMES 4

#define growth gputop_neighbours_growth

/* A stall in the driver is running or blocked time like the program's own, but has its call. */
static const enum gputop_cause class_causes[GPUTOP_CALL_CLASS_COUNT] = {
	[GPUTOP_CALL_SHADER] = GPUTOP_CAUSE_SHADER,
	[GPUTOP_CALL_UPLOAD] = GPUTOP_CAUSE_UPLOAD,
	[GPUTOP_CALL_READBACK] = GPUTOP_CAUSE_READBACK,
	[GPUTOP_CALL_SYNC] = GPUTOP_CAUSE_SYNC,
	[GPUTOP_CALL_DRIVER] = GPUTOP_CAUSE_CPU,
	[GPUTOP_CALL_ACQUIRE] = GPUTOP_CAUSE_PRESENT,
	[GPUTOP_CALL_ALLOCATE] = GPUTOP_CAUSE_UPLOAD,
};

static const struct gputop_frame *
frame_of(const struct gputop_neighbours *around)
{
	return gputop_stream_frame(around->stream, around->index);
}

static double
class_ns(const struct gputop_frame *frame, uint32_t call_class)
{
	return (double)gputop_frame_call_ns(frame, call_class);
}

/* Tells a function's calls on the frame's own thread from those on others. */
static uint32_t
key_of(const struct gputop_frame_call *call)
{
	return call->name * 2 + (call->tid != 0);
}

static double
sum_calls(const struct gputop_frame *frame, uint32_t key, bool counts)
{
	double sum = 0;

	for (uint32_t i = 0; frame->detail && i < frame->detail->call_count; i++) {
		const struct gputop_frame_call *call = &frame->detail->calls[i];

		if (key_of(call) == key)
			sum += gputop_known(counts ? call->count : call->total_ns);
	}
	return sum;
}

static double
call_ns(const struct gputop_frame *frame, uint32_t key)
{
	return sum_calls(frame, key, false);
}

static double
call_count(const struct gputop_frame *frame, uint32_t key)
{
	return sum_calls(frame, key, true);
}

static void
name_call(const struct gputop_frame_call *call, struct gputop_hitch *hitch)
{
	hitch->cause = class_causes[call->call_class];
	hitch->cause_ns = call->total_ns;
	hitch->call = call->name;
	hitch->call_class = call->call_class;
	hitch->call_tid = call->tid;
	/* One of many calls does not stand for them all. */
	if (call->object && call->longest_ns >= call->total_ns / 2)
		hitch->object = call->object - 1;
}

static void
blame_call(const struct gputop_neighbours *around, enum gputop_call_class call_class,
	   struct gputop_hitch *hitch)
{
	const struct gputop_frame_detail *detail = frame_of(around)->detail;
	const struct gputop_frame_call *culprit = NULL;
	double most_ns = -1;

	for (uint32_t i = 0; i < detail->call_count; i++) {
		const struct gputop_frame_call *call = &detail->calls[i];
		double grown_ns = call->call_class == call_class && !call->tid
					  ? growth(around, call_ns, key_of(call))
					  : -1;

		if (grown_ns > most_ns) {
			most_ns = grown_ns;
			culprit = call;
		}
	}
	if (culprit)
		name_call(culprit, hitch);
}

/* Finds the part of the thread's time that grew most. */
static void
blame_thread(const struct gputop_neighbours *around, double excess_ns, struct gputop_hitch *hitch)
{
	const struct gputop_frame *frame = frame_of(around);
	double ran_ns = growth(around, gputop_measure_figure, GPUTOP_METRIC_CPU);
	double blocked_ns = growth(around, gputop_measure_figure, GPUTOP_METRIC_WAIT);
	double swap_ns = growth(around, gputop_measure_figure, GPUTOP_METRIC_SWAP);
	double own_ns = ran_ns + blocked_ns, most_ns = excess_ns / 4;
	enum gputop_call_class grown_class = GPUTOP_CALL_CLASS_COUNT;

	/* Where a timed call ends the frames, the swap's time is that call's. */
	if (gputop_context_lists_its_end(around->stream->context)) {
		own_ns += swap_ns;
		swap_ns = 0;
	}
	/* A timed call's time is in the running or blocked time too; the rest is the program's. */
	for (uint32_t i = 0; frame->detail && i < GPUTOP_CALL_CLASS_COUNT; i++) {
		double grown_ns = growth(around, class_ns, i);

		own_ns -= grown_ns;
		if (grown_ns > most_ns) {
			most_ns = grown_ns;
			grown_class = i;
		}
	}
	/* Which of the two the calls took is unknown. Splitting the rest would hide one cause. */
	own_ns = fmin(own_ns, fmax(ran_ns, blocked_ns));

	if (swap_ns > fmax(most_ns, own_ns)) {
		hitch->cause = gputop_context_ends_in_wait(around->stream->context)
				       ? GPUTOP_CAUSE_SYNC
				       : GPUTOP_CAUSE_PRESENT;
		hitch->cause_ns = frame->swap_ns;
	} else if (own_ns > most_ns) {
		hitch->cause = GPUTOP_CAUSE_CPU;
		hitch->cause_ns = ran_ns >= blocked_ns ? frame->cpu_ns : frame->wait_ns;
	} else if (grown_class != GPUTOP_CALL_CLASS_COUNT) {
		blame_call(around, grown_class, hitch);
	}
	if (hitch->cause == GPUTOP_CAUSE_CPU && ran_ns < blocked_ns)
		hitch->cause = GPUTOP_CAUSE_WAIT;
}

static struct gputop_wait_summary
looks_during(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	struct gputop_range range = { hitch->begin_ns, hitch->begin_ns + hitch->duration_ns };

	return gputop_waits_summarize(context->session->cpu, context->pid, (int32_t)hitch->tid,
				      &range);
}

/* A look can have caught the thread in another call than the one that grew. */
static bool
contradicts_call(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	const struct gputop_wait_place *place =
		gputop_waits_place(context->session->cpu, hitch->wait);

	return place && hitch->call != GPUTOP_NONE && place->kind != GPUTOP_WAIT_STARVED &&
	       (place->api_function ? strcmp(place->api_function,
					     gputop_context_name(context, hitch->call)) != 0
				    : place->kind != GPUTOP_WAIT_DRIVER);
}

/* Or in a call that the probe timed, and found too short for the hitch. */
static bool
was_brief(const struct gputop_neighbours *around, const struct gputop_hitch *hitch,
	  double excess_ns)
{
	const struct gputop_context *context = around->stream->context;
	const struct gputop_wait_place *place =
		gputop_waits_place(context->session->cpu, hitch->wait);
	const struct gputop_frame_detail *detail = frame_of(around)->detail;
	double total_ns = 0;

	if (!place || !place->api_function || hitch->call != GPUTOP_NONE ||
	    hitch->cause != GPUTOP_CAUSE_WAIT)
		return false;
	for (uint32_t i = 0; detail && i < detail->call_count; i++) {
		if (!strcmp(place->api_function,
			    gputop_context_name(context, detail->calls[i].name)))
			total_ns += gputop_known(detail->calls[i].total_ns);
	}
	return total_ns > 0 && total_ns < excess_ns / 4;
}

/* Returns the kind of wait that was seen for at least `share` of the time, or else RUNNING. */
static enum gputop_wait_kind
blame_wait(const struct gputop_wait_summary *waits, double share, struct gputop_hitch *hitch)
{
	enum gputop_wait_kind most = GPUTOP_WAIT_STARVED;

	for (enum gputop_wait_kind kind = GPUTOP_WAIT_STARVED; kind < GPUTOP_WAIT_KIND_COUNT;
	     kind++)
		most = waits->share[kind] > waits->share[most] ? kind : most;
	if (!waits->looks[most] || waits->share[most] < share)
		return GPUTOP_WAIT_RUNNING;
	hitch->wait = waits->places[most];
	return most;
}

/* The frame waited for another thread's call if that filled its excess, and it ended soon after. */
static void
blame_other_thread(const struct gputop_neighbours *around, double excess_ns,
		   struct gputop_hitch *hitch)
{
	const struct gputop_frame_detail *detail = frame_of(around)->detail;
	double most_ns = excess_ns / 2;

	for (uint32_t i = 0; detail && i < detail->call_count; i++) {
		const struct gputop_frame_call *call = &detail->calls[i];
		double longest_end_ns =
			gputop_known(call->longest_begin_ns) + gputop_known(call->longest_ns);
		double others_ns = gputop_known(call->total_ns) - gputop_known(call->longest_ns);
		double grown_ns = call->tid ? growth(around, call_ns, key_of(call)) : 0;

		/* A thread that waits for the GPU in every frame waits longer in a late one. */
		if (call->call_class == GPUTOP_CALL_SYNC &&
		    growth(around, call_count, key_of(call)) <= 0)
			continue;
		if (grown_ns > most_ns &&
		    (double)hitch->end_ns - longest_end_ns <=
			    others_ns + 2 * (double)hitch->typical_ns + excess_ns / 4) {
			most_ns = grown_ns;
			name_call(call, hitch);
		}
	}
}

/*
 * A thread that was held up may only have been waiting for the GPU. Finds the frame whose GPU
 * work grew enough to explain that, if there is one.
 */
static bool
find_slow_gpu_work(const struct gputop_neighbours *around, const struct gputop_hitch *hitch,
		   double excess_ns, bool stalled_itself, struct gputop_neighbours *culprit)
{
	double needed_until_ns = (double)hitch->end_ns - (double)hitch->frame_ns + excess_ns / 2;

	if (hitch->cause == GPUTOP_CAUSE_SHADER || hitch->cause == GPUTOP_CAUSE_UPLOAD ||
	    !gputop_context_trusts_gpu_time(around->stream->context))
		return false;
	/* A wait that other frames do without is the thing to fix, whatever it waited for. */
	if (hitch->call != GPUTOP_NONE && hitch->call_class != GPUTOP_CALL_DRIVER &&
	    growth(around, call_count, hitch->call * 2 + (hitch->call_tid != 0)) > 0)
		return false;

	/* While the program itself stalls, its frame's open GPU span stretches with it. */
	for (size_t lag = stalled_itself; lag <= MAX_GPU_LAG_FRAMES && lag <= around->index;
	     lag++) {
		size_t index = around->index - lag;

		*culprit = index >= around->run_begin
				   ? *around
				   : gputop_neighbours_of(around->stream, index, index + 1);
		culprit->index = index;
		/* So do the spans of a stretch's other frames. */
		if (stalled_itself && index >= around->run_begin)
			continue;

		double done_ns = gputop_known(frame_of(culprit)->gpu_begin_ns) +
				 gputop_known(frame_of(culprit)->gpu_ns);
		if (growth(culprit, gputop_measure_figure, GPUTOP_METRIC_GPU) >= excess_ns / 2 &&
		    (!lag || done_ns >= needed_until_ns || (isnan(done_ns) && !stalled_itself)))
			return true;
	}
	return false;
}

static void
add_pass_times(double *times_ns, const struct gputop_frame *frame, bool on_gpu, double weight)
{
	for (uint32_t i = 0; frame->detail && i < frame->detail->pass_count; i++) {
		const struct gputop_frame_pass *run = &frame->detail->passes[i];

		times_ns[run->pass] +=
			weight * fmax(0, gputop_known(on_gpu ? run->gpu_ns : run->cpu_ns));
	}
}

/* Returns the innermost pass that grew by half the excess, against the neighbours' mean. */
static uint32_t
blame_pass(const struct gputop_neighbours *around, bool on_gpu, double excess_ns)
{
	const struct gputop_context *context = around->stream->context;
	size_t count = around->run_begin - around->begin + around->end - around->run_end;
	uint32_t blamed = GPUTOP_NONE;

	if (!context->pass_count)
		return blamed;

	double *grown_ns = gputop_alloc(context->pass_count, sizeof(*grown_ns));
	add_pass_times(grown_ns, frame_of(around), on_gpu, 1);
	for (size_t i = around->begin; i < around->end; i++) {
		const struct gputop_frame *frame = gputop_stream_frame(around->stream, i);

		/* The first frame holds the program's start-up. */
		if ((i < around->run_begin || i >= around->run_end) &&
		    frame->frame_ns != GPUTOP_UNKNOWN)
			add_pass_times(grown_ns, frame, on_gpu, -1.0 / (double)count);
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

void
gputop_blame(struct gputop_neighbours around, struct gputop_hitch *hitch)
{
	double excess_ns = (double)(hitch->frame_ns - hitch->typical_ns);
	enum gputop_wait_kind wait = GPUTOP_WAIT_RUNNING;
	struct gputop_neighbours culprit;

	blame_thread(&around, excess_ns, hitch);
	if (hitch->cause == GPUTOP_CAUSE_WAIT || hitch->cause == GPUTOP_CAUSE_PRESENT) {
		struct gputop_wait_summary waits = looks_during(around.stream->context, hitch);

		wait = blame_wait(&waits, excess_ns / 2 / (double)hitch->frame_ns, hitch);
		if (contradicts_call(around.stream->context, hitch)) {
			hitch->wait = GPUTOP_NONE;
			wait = GPUTOP_WAIT_DRIVER;
		} else if (was_brief(&around, hitch, excess_ns)) {
			hitch->wait = GPUTOP_NONE;
			wait = GPUTOP_WAIT_RUNNING;
		}
	}

	/* More work on a busy machine also means more time without a core. */
	if (wait == GPUTOP_WAIT_STARVED && hitch->cause == GPUTOP_CAUSE_WAIT &&
	    growth(&around, gputop_measure_figure, GPUTOP_METRIC_CPU) >
		    fmax((double)hitch->typical_ns, excess_ns / 8)) {
		hitch->cause = GPUTOP_CAUSE_CPU;
		hitch->cause_ns =
			hitch->call == GPUTOP_NONE ? frame_of(&around)->cpu_ns : hitch->cause_ns;
		hitch->wait = GPUTOP_NONE;
	}

	bool waited_for_itself =
		wait == GPUTOP_WAIT_SLEEP || wait == GPUTOP_WAIT_IO || wait == GPUTOP_WAIT_STARVED;
	bool stalled_itself = hitch->cause == GPUTOP_CAUSE_CPU ||
			      (hitch->cause == GPUTOP_CAUSE_WAIT && wait != GPUTOP_WAIT_DRIVER);
	if (hitch->cause == GPUTOP_CAUSE_WAIT && !waited_for_itself)
		blame_other_thread(&around, excess_ns, hitch);
	if (!waited_for_itself &&
	    find_slow_gpu_work(&around, hitch, excess_ns, stalled_itself, &culprit)) {
		hitch->cause = GPUTOP_CAUSE_GPU;
		hitch->cause_ns = frame_of(&culprit)->gpu_ns;
		hitch->call = hitch->object = hitch->wait = GPUTOP_NONE;
		hitch->call_tid = 0;
		around = culprit;
	}
	hitch->pass = blame_pass(&around, hitch->cause == GPUTOP_CAUSE_GPU, excess_ns);
}

void
gputop_blame_gap(const struct gputop_context *context, struct gputop_hitch *hitch)
{
	struct gputop_wait_summary waits = looks_during(context, hitch);
	double running = waits.share[GPUTOP_WAIT_RUNNING];

	hitch->cause = blame_wait(&waits, running, hitch) == GPUTOP_WAIT_RUNNING
			       ? GPUTOP_CAUSE_CPU
			       : GPUTOP_CAUSE_WAIT;
	hitch->cause_ns = (int64_t)((hitch->cause == GPUTOP_CAUSE_CPU ? running : 1 - running) *
				    (double)hitch->frame_ns);
}
