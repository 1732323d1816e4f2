#include "model/cpu/hitches.h"

#include "model/cpu/totals.h"
#include "model/cpu/tree.h"
#include "model/viewing.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A stack explains a hitch if it accounts for a quarter of the time that the frame gained. */
#define EXPLAINING_PART 4
/* Preemption lowers that bar, but not below what a few stray samples could reach. */
#define STRAY_SAMPLES_NS (12 * GPUTOP_NS_PER_MS)
#define MAX_EXPECTED 1e3 /* keeps sums far from overflowing */
#define MAX_WAITING 4096U
#define MAX_EXPLAINED 16384U
#define MAX_OVERLAPPING 32U

struct slow_frame {
	uint32_t stream;
	int64_t number, frames;
	int32_t pid, tid;
	struct gputop_range range;
	struct gputop_range around; /* with its neighbours */
	int64_t neighbours;
	int64_t excess_ns;
	int64_t duration_ns;
	bool is_own_call; /* the stack must then be that of the thread that drew */
	char **stack;     /* leaf first */
	size_t stack_depth;
};

/* Two streams of one process often hitch together, and their samples must count once. */
struct slow_time {
	struct gputop_cpu_profile profile;
	int64_t frames;
	struct {
		int32_t pid;
		struct gputop_range range;
	} recent[MAX_OVERLAPPING];
};

struct gputop_cpu_hitches {
	struct gputop_series waiting;   /* of struct slow_frame */
	struct gputop_series explained; /* likewise: the worst of those with a stack */
	struct slow_time slow;
};

struct gputop_cpu_hitches *
gputop_cpu_hitches_new(void)
{
	struct gputop_cpu_hitches *hitches = gputop_alloc(1, sizeof(*hitches));

	hitches->waiting = hitches->explained = GPUTOP_SERIES_OF(struct slow_frame);
	return hitches;
}

static void
release_frame(void *item)
{
	struct slow_frame *frame = item;

	for (size_t i = 0; i < frame->stack_depth; i++)
		free(frame->stack[i]);
	free(frame->stack);
}

void
gputop_cpu_hitches_free(struct gputop_cpu_hitches *hitches)
{
	gputop_series_free(&hitches->waiting, NULL);
	gputop_series_free(&hitches->explained, release_frame);
	gputop_cpu_profile_free(&hitches->slow.profile);
	free(hitches);
}

static struct slow_frame
describe(const struct gputop_stream *stream, const struct gputop_hitch *hitch)
{
	struct slow_frame slow = {
		.stream = stream->id,
		.number = hitch->frame,
		.frames = MAX(hitch->frames, 1),
		.pid = stream->context->pid,
		.tid = (int32_t)hitch->tid,
		.range = { hitch->begin_ns, hitch->begin_ns + hitch->duration_ns },
		.duration_ns = hitch->duration_ns,
		.is_own_call = hitch->call != GPUTOP_NONE && !hitch->call_tid,
	};
	size_t first = gputop_stream_search(stream, hitch->begin_ns + 1),
	       count = stream->frames.count;

	slow.excess_ns = slow.duration_ns - slow.frames * MAX(hitch->typical_ns, 0);
	slow.around = slow.range;
	if (!first)
		return slow;

	/* The end of the frame before the first neighbour is where that one begins. */
	size_t before = first > GPUTOP_HITCH_NEIGHBOURS ? first - GPUTOP_HITCH_NEIGHBOURS - 1 : 0;
	size_t after = MIN(first + (size_t)hitch->frames, count),
	       end = MIN(after + GPUTOP_HITCH_NEIGHBOURS, count);
	slow.around.begin_ns = gputop_stream_frame(stream, before)->end_ns;
	slow.around.end_ns = MAX(slow.range.end_ns, gputop_stream_frame(stream, end - 1)->end_ns);
	slow.neighbours = (int64_t)(first - before - 1 + end - after);
	return slow;
}

/*
 * The frame's samples less what its neighbours lead us to expect. The thread that drew works by the
 * frame. The others, such as an audio mixer, work by the second, and a long frame has more of that.
 */
static struct gputop_cpu_profile
gain_over_neighbours(const struct gputop_cpu *cpu, const struct slow_frame *frame, bool drawing)
{
	int64_t neighbours_ns = frame->around.end_ns - frame->around.begin_ns - frame->duration_ns;
	double expected = !frame->neighbours || neighbours_ns <= 0 ? 0
			  : drawing ? (double)frame->frames / (double)frame->neighbours
				    : (double)frame->duration_ns / (double)neighbours_ns;
	struct gputop_cpu_slice slice = gputop_cpu_samples_in(cpu, frame->around);
	struct gputop_cpu_profile gain = { 0 };

	for (size_t i = slice.begin; i < slice.end; i++) {
		const struct gputop_cpu_sample *sample = gputop_series_at(&cpu->samples, i);
		const struct gputop_cpu_thread *thread = &cpu->threads[sample->thread];
		struct gputop_cpu_weight weight = { .stack = sample->stack };

		if (thread->pid != frame->pid || (thread->tid == frame->tid) != drawing)
			continue;
		if (gputop_range_holds(frame->range, sample->time_ns))
			weight.time_ns = sample->weight_ns;
		else
			weight.time_ns = -llround(fmin(expected, MAX_EXPECTED) * sample->weight_ns);
		gputop_cpu_profile_add(&gain, weight);
	}
	return gain;
}

/* On a busy machine, a little more work makes a frame much longer. */
static int64_t
gain_needed_ns(const struct gputop_cpu *cpu, const struct slow_frame *frame)
{
	struct gputop_cpu_slice slice = gputop_cpu_spans_in(cpu, frame->range);
	double needed_ns = (double)frame->excess_ns / EXPLAINING_PART, running_ns = 1, ready_ns = 1;

	for (size_t i = slice.begin; i < slice.end; i++) {
		const struct gputop_cpu_span *span = gputop_series_at(&cpu->spans, i);

		if (cpu->threads[span->thread].pid == frame->pid &&
		    gputop_cpu_overlap_ns(frame->range, span->begin_ns, span->end_ns)) {
			running_ns += span->running_ns;
			ready_ns += span->running_ns + span->preempted_ns;
		}
	}
	return llround(fmax(needed_ns * running_ns / ready_ns, fmin(needed_ns, STRAY_SAMPLES_NS)));
}

/* A tree's heaviest path is its first nodes. Follow it while one child has most of the gain. */
static size_t
heaviest_path(const struct gputop_cpu_tree *tree, int64_t needed_ns)
{
	const struct gputop_cpu_node *nodes = tree->nodes;
	size_t depth = 0;

	while (depth < tree->count && nodes[depth].depth == depth &&
	       nodes[depth].total_ns >= needed_ns &&
	       (!depth || nodes[depth].total_ns > nodes[depth - 1].total_ns / 2))
		depth++;
	return depth;
}

/* Stacks that were cut short share no root, so these go by their leaves. */
static void
follow_leaves(const struct gputop_cpu *cpu, const struct gputop_cpu_profile *gain,
	      int64_t needed_ns, struct slow_frame *frame)
{
	struct gputop_cpu_tree tree = gputop_cpu_tree_build(
		cpu, gain, (struct gputop_cpu_tree_options){ GPUTOP_CPU_BY_MODULE });
	size_t depth = heaviest_path(&tree, needed_ns);

	if (depth == 1)
		*GPUTOP_APPEND(frame->stack, frame->stack_depth) =
			gputop_cpu_module_label(tree.nodes[0].name);
	for (size_t i = 1; i < depth; i++)
		*GPUTOP_APPEND(frame->stack, frame->stack_depth) =
			gputop_strdup(tree.nodes[i].name);
	gputop_cpu_tree_free(&tree);
}

static void
follow_callees(const struct gputop_cpu *cpu, const struct gputop_cpu_profile *gain,
	       int64_t needed_ns, struct slow_frame *frame)
{
	struct gputop_cpu_tree tree = gputop_cpu_tree_build(
		cpu, gain, (struct gputop_cpu_tree_options){ .top_down = true });
	size_t depth = heaviest_path(&tree, needed_ns);

	if (depth == 1 && !strcmp(tree.nodes[0].name, GPUTOP_CPU_TRUNCATED)) {
		follow_leaves(cpu, gain, needed_ns, frame);
	} else if (depth) {
		uint32_t stack = tree.nodes[depth - 1].stack;

		while (gputop_cpu_stack(cpu, stack)->depth > depth)
			stack = gputop_cpu_stack(cpu, stack)->caller;
		frame->stack = gputop_cpu_stack_names(cpu, stack, &frame->stack_depth);
	}
	gputop_cpu_tree_free(&tree);
}

/* A thread that slept, read or had no core was not waiting for another thread's work. */
static bool
may_have_awaited_others(const struct gputop_cpu *cpu, const struct slow_frame *frame)
{
	struct gputop_wait_summary waits =
		gputop_waits_summarize(cpu, frame->pid, frame->tid, &frame->range);

	return waits.share[GPUTOP_WAIT_SLEEP] + waits.share[GPUTOP_WAIT_IO] +
		       waits.share[GPUTOP_WAIT_STARVED] <=
	       0.5;
}

static void
find_stack(const struct gputop_cpu *cpu, struct slow_frame *frame)
{
	int64_t needed_ns = gain_needed_ns(cpu, frame);

	for (int drawing = 1; drawing >= 0 && !frame->stack; drawing--) {
		if (!drawing && (frame->is_own_call || !may_have_awaited_others(cpu, frame)))
			return;

		struct gputop_cpu_profile gain = gain_over_neighbours(cpu, frame, drawing);
		follow_callees(cpu, &gain, needed_ns, frame);
		gputop_cpu_profile_free(&gain);
	}
}

static bool
was_counted(const struct slow_time *slow, int32_t pid, int64_t time_ns)
{
	for (size_t i = 0; i < MAX_OVERLAPPING; i++) {
		if (slow->recent[i].pid == pid &&
		    gputop_range_holds(slow->recent[i].range, time_ns))
			return true;
	}
	return false;
}

static void
add_slow_time(struct slow_time *slow, const struct gputop_cpu *cpu, const struct slow_frame *frame)
{
	struct gputop_cpu_slice slice = gputop_cpu_samples_in(cpu, frame->range);
	size_t slot = (size_t)slow->frames++ % MAX_OVERLAPPING;

	for (size_t i = slice.begin; i < slice.end; i++) {
		const struct gputop_cpu_sample *sample = gputop_series_at(&cpu->samples, i);

		if (cpu->threads[sample->thread].pid == frame->pid &&
		    !was_counted(slow, frame->pid, sample->time_ns))
			gputop_cpu_profile_add_sample(&slow->profile, sample);
	}
	slow->recent[slot].pid = frame->pid;
	slow->recent[slot].range = frame->range;
}

void
gputop_cpu_note_hitch(struct gputop_cpu *cpu, const struct gputop_stream *stream,
		      const struct gputop_hitch *hitch)
{
	if (gputop_cpu_has_data(cpu))
		*(struct slow_frame *)gputop_series_append(&cpu->hitches->waiting) =
			describe(stream, hitch);
}

static int
compare_mildest_first(const void *a, const void *b)
{
	return gputop_cpu_descending(((const struct slow_frame *)b)->duration_ns,
				     ((const struct slow_frame *)a)->duration_ns);
}

static void
remember(struct gputop_series *explained, const struct slow_frame *frame)
{
	*(struct slow_frame *)gputop_series_append(explained) = *frame;
	explained->fresh = explained->count;
	if (explained->count == MAX_EXPLAINED) {
		qsort(explained->items, explained->count, sizeof(*frame), compare_mildest_first);
		gputop_series_trim(explained, MAX_EXPLAINED / 2, release_frame);
	}
}

void
gputop_cpu_hitches_settle(struct gputop_cpu *cpu)
{
	struct gputop_cpu_hitches *hitches = cpu->hitches;
	struct slow_frame *frames = hitches->waiting.items;
	size_t kept = 0;

	for (size_t i = 0; i < hitches->waiting.count; i++) {
		if (hitches->waiting.count - i <= MAX_WAITING &&
		    gputop_cpu_samples_in(cpu, frames[i].around).end == cpu->samples.count) {
			frames[kept++] = frames[i];
			continue;
		}
		add_slow_time(&hitches->slow, cpu, &frames[i]);
		find_stack(cpu, &frames[i]);
		if (frames[i].stack)
			remember(&hitches->explained, &frames[i]);
	}
	hitches->waiting.count = kept;
}

static const struct slow_frame *
find_frame(const struct gputop_series *frames, uint32_t stream, const struct gputop_hitch *hitch)
{
	const struct slow_frame *frame;

	GPUTOP_SERIES_EACH(frame, frames) {
		if (frame->stream == stream && frame->number == hitch->frame &&
		    frame->duration_ns == hitch->duration_ns)
			return frame;
	}
	return NULL;
}

void
gputop_cpu_explain_hitch(const struct gputop_cpu *cpu, const struct gputop_stream *stream,
			 struct gputop_hitch *hitch)
{
	const struct slow_frame *known = find_frame(&cpu->hitches->explained, stream->id, hitch);

	if (hitch->stack || !cpu->samples.count)
		return;
	if (known) {
		hitch->stack = gputop_alloc(known->stack_depth, sizeof(*hitch->stack));
		hitch->stack_depth = known->stack_depth;
		for (size_t i = 0; i < known->stack_depth; i++)
			hitch->stack[i] = gputop_strdup(known->stack[i]);
		return;
	}

	known = find_frame(&cpu->hitches->waiting, stream->id, hitch);
	struct slow_frame frame = known ? *known : describe(stream, hitch);
	if (frame.neighbours)
		find_stack(cpu, &frame);
	hitch->stack = frame.stack;
	hitch->stack_depth = frame.stack_depth;
}

static int
compare_ends(const void *a, const void *b)
{
	return gputop_cpu_descending(((const struct slow_frame *)b)->range.end_ns,
				     ((const struct slow_frame *)a)->range.end_ns);
}

/* With `only_latest`, among the frames that the run's totals have not searched yet. */
static struct gputop_series
find_slow_frames(const struct gputop_session *session, struct gputop_range range, bool only_latest)
{
	struct gputop_series frames = GPUTOP_SERIES_OF(struct slow_frame);
	const struct gputop_stream *stream = NULL;
	struct gputop_hitch hitch;

	while ((stream = gputop_session_next_stream(session, stream))) {
		size_t begin = gputop_stream_search(stream, range.begin_ns);
		size_t end = gputop_stream_search(stream, range.end_ns);

		if (only_latest && stream->searched > stream->forgotten)
			begin = MAX(begin, stream->searched - stream->forgotten);
		if (only_latest)
			end = MIN(end, stream->frames.fresh);
		else
			end += end < stream->frames.count;
		/* A range that lies inside a hitch has that hitch. */
		if (!only_latest && begin < end && gputop_hitch_holding(stream, begin, &hitch))
			begin = gputop_stream_search(stream, hitch.begin_ns + 1);
		for (size_t i = begin; i < end; i++) {
			if (!gputop_hitch_find(stream, i, &hitch) || hitch.begin_ns >= range.end_ns)
				continue;
			*(struct slow_frame *)gputop_series_append(&frames) =
				describe(stream, &hitch);
			i += (size_t)MAX(hitch.frames, 1) - 1;
		}
		if (gputop_hitch_find_last(stream, &hitch, &(int64_t){ 0 }) &&
		    hitch.begin_ns < range.end_ns &&
		    hitch.begin_ns + hitch.duration_ns > range.begin_ns)
			*(struct slow_frame *)gputop_series_append(&frames) =
				describe(stream, &hitch);
	}
	if (frames.count)
		qsort(frames.items, frames.count, frames.item_size, compare_ends);
	return frames;
}

void
gputop_cpu_hitches_summarize(struct gputop_cpu_summary *summary, const struct gputop_range *range)
{
	const struct gputop_cpu *cpu = summary->cpu;
	struct gputop_series found =
		find_slow_frames(cpu->session, range ? *range : cpu->session->range, !range);
	struct slow_time slow = { 0 };
	const struct slow_frame *frame;

	if (!range) {
		slow = cpu->hitches->slow;
		slow.profile = (struct gputop_cpu_profile){ 0 };
		gputop_cpu_profile_merge(&slow.profile, &cpu->hitches->slow.profile);
		GPUTOP_SERIES_EACH(frame, &cpu->hitches->waiting)
			add_slow_time(&slow, cpu, frame);
	}
	GPUTOP_SERIES_EACH(frame, &found)
		add_slow_time(&slow, cpu, frame);
	gputop_series_free(&found, NULL);
	summary->slow_frames = slow.frames;
	summary->slow_profile = slow.profile;
}
