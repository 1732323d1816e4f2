#include "model/frames/breakdown.h"

#include "util/memory.h"

#include <stdlib.h>
#include <sys/param.h>

/* A pass is called one of start-up once this many frames have gone by without it. */
#define MIN_FRAMES_WITHOUT 10

struct gputop_pass_totals {
	/* A pass can run several times in a frame, and counts once with their sum. */
	int64_t first_frame, last_frame;
	double runs;         /* in all, estimated */
	uint32_t frame_runs; /* that were timed */
	uint16_t run_weight;
	bool is_open, is_sampled;
	uint16_t frame_weight;
	double frame_gpu_ms, frame_cpu_ms;
	double all_gpu_ms, all_cpu_ms; /* scaled up for the frames in which it was not timed */
	struct gputop_distribution gpu_ms, cpu_ms;
	/* In frames with no frame time. The first of those holds the program's start-up. */
	struct gputop_distribution untimed_cpu_ms;
};

static void
add_counters(struct gputop_breakdown *breakdown, const struct gputop_context *context,
	     const struct gputop_frame_detail *detail)
{
	while (breakdown->counter_count < context->counter_count)
		GPUTOP_APPEND(breakdown->counters, breakdown->counter_count)->exact_limit =
			breakdown->exact_values;
	for (uint32_t i = 0; i < detail->counter_count; i++)
		gputop_distribution_add(
			&breakdown->counters[context->sets[detail->counter_set].counters[i]],
			detail->counters[i]);
}

/*
 * One timed run may stand for many runs in this frame, or for one run in each of many frames. The
 * runs so far tell which. Returns what makes the frame's weighted sum an estimate for this frame.
 */
static double
share_of_weight(const struct gputop_pass_totals *totals)
{
	double frames = (double)MAX(totals->last_frame - totals->first_frame, 1);
	double earlier_runs = totals->runs - totals->run_weight;

	if (totals->frame_runs > 1 || totals->run_weight == 1)
		return 1;
	return fmin(fmax(round(earlier_runs / frames), 1) / totals->run_weight, 1);
}

static void
close_pass(struct gputop_pass_totals *totals, const struct gputop_frame *frame)
{
	bool is_timed = frame->frame_ns != GPUTOP_UNKNOWN;
	double share = share_of_weight(totals);

	totals->is_open = false;
	gputop_distribution_add(&totals->gpu_ms, totals->frame_gpu_ms * share);
	gputop_distribution_add(is_timed ? &totals->cpu_ms : &totals->untimed_cpu_ms,
				totals->frame_cpu_ms * share);
	if (!isnan(totals->frame_gpu_ms))
		totals->all_gpu_ms += totals->frame_gpu_ms * totals->frame_weight;
	if (is_timed && !isnan(totals->frame_cpu_ms))
		totals->all_cpu_ms += totals->frame_cpu_ms * totals->frame_weight;
}

static void
add_passes(struct gputop_breakdown *breakdown, const struct gputop_context *context,
	   const struct gputop_frame *frame)
{
	const struct gputop_frame_detail *detail = frame->detail;

	while (breakdown->pass_count < context->pass_count) {
		struct gputop_pass_totals *totals =
			GPUTOP_APPEND(breakdown->passes, breakdown->pass_count);

		totals->gpu_ms = totals->cpu_ms = totals->untimed_cpu_ms =
			(struct gputop_distribution){ .exact_limit = breakdown->exact_values,
						      .is_coarse = breakdown->is_coarse };
	}
	for (uint32_t i = 0; i < detail->pass_count; i++) {
		const struct gputop_frame_pass *run = &detail->passes[i];
		struct gputop_pass_totals *totals = &breakdown->passes[run->pass];
		uint16_t runs = MAX(run->run_weight, 1);

		if (!totals->is_open) {
			totals->is_open = true;
			if (!totals->first_frame)
				totals->first_frame = frame->number;
			totals->last_frame = frame->number;
			totals->frame_runs = 0;
			totals->frame_weight = MAX(run->frame_weight, 1);
			totals->frame_gpu_ms = totals->frame_cpu_ms = 0;
		}
		totals->run_weight = runs;
		totals->runs += runs;
		totals->frame_runs++;
		totals->is_sampled |= run->frame_weight > 1 || run->run_weight > 1;
		totals->frame_gpu_ms += runs * gputop_ns_to_ms(run->gpu_ns);
		totals->frame_cpu_ms += runs * gputop_ns_to_ms(run->cpu_ns);
	}
	for (uint32_t i = 0; i < detail->pass_count; i++) {
		if (breakdown->passes[detail->passes[i].pass].is_open)
			close_pass(&breakdown->passes[detail->passes[i].pass], frame);
	}
}

static void
merge_calls(struct gputop_call_summary *totals, struct gputop_call_summary more)
{
	totals->call_class = more.call_class;
	totals->count = gputop_add_known(totals->count, more.count);
	totals->total_ns = gputop_add_known(totals->total_ns, more.total_ns);
	totals->untimed_ns = gputop_add_known(totals->untimed_ns, more.untimed_ns);
	totals->bytes = gputop_add_known(totals->bytes, more.bytes);
	totals->steady_count = gputop_add_known(totals->steady_count, more.steady_count);
	totals->steady_ns = gputop_add_known(totals->steady_ns, more.steady_ns);
	totals->steady_bytes = gputop_add_known(totals->steady_bytes, more.steady_bytes);
	totals->other_thread_count =
		gputop_add_known(totals->other_thread_count, more.other_thread_count);
	totals->other_thread_ns = gputop_add_known(totals->other_thread_ns, more.other_thread_ns);
	if (more.longest_ns > totals->longest_ns)
		totals->longest_ns = more.longest_ns;
}

static struct gputop_call_summary
no_calls(uint32_t name)
{
	return (struct gputop_call_summary){ .name = name,
					     .bytes = GPUTOP_UNKNOWN,
					     .steady_bytes = GPUTOP_UNKNOWN };
}

/* A draw that compiles a shader has another class than one that only stalls, so each has a row. */
static void
add_calls(struct gputop_breakdown *breakdown, const struct gputop_frame *frame, bool is_steady)
{
	for (uint32_t i = 0; i < frame->detail->call_count; i++) {
		const struct gputop_frame_call *call = &frame->detail->calls[i];
		const uint32_t key[] = { call->name, call->call_class };
		uint32_t row = gputop_index_add(&breakdown->call_index, key, sizeof(key));

		if (row == breakdown->call_count)
			*GPUTOP_APPEND(breakdown->calls, breakdown->call_count) =
				no_calls(call->name);
		merge_calls(&breakdown->calls[row],
			    (struct gputop_call_summary){
				    .call_class = call->call_class,
				    .count = call->count,
				    .total_ns = call->total_ns,
				    .longest_ns = call->longest_ns,
				    .bytes = call->bytes,
				    .untimed_ns =
					    frame->frame_ns == GPUTOP_UNKNOWN ? call->total_ns : 0,
				    .steady_count = is_steady ? call->count : 0,
				    .steady_ns = is_steady ? call->total_ns : 0,
				    .steady_bytes = is_steady ? call->bytes : GPUTOP_UNKNOWN,
				    .other_thread_count = call->tid ? call->count : 0,
				    .other_thread_ns = call->tid ? call->total_ns : 0,
			    });
	}
}

void
gputop_breakdown_add(struct gputop_breakdown *breakdown, const struct gputop_stream *stream,
		     const struct gputop_frame *frame)
{
	add_counters(breakdown, stream->context, frame->detail);
	add_passes(breakdown, stream->context, frame);
	add_calls(breakdown, frame, frame->number > stream->loading_frames);
}

/* The count stays that of all the frames in which the pass ran. */
static struct gputop_stat
cpu_stat(struct gputop_pass_totals *totals)
{
	struct gputop_stat stat = gputop_distribution_stat(
		totals->cpu_ms.count ? &totals->cpu_ms : &totals->untimed_cpu_ms);

	stat.count = totals->cpu_ms.count + totals->untimed_cpu_ms.count;
	return stat;
}

static double
part_of(double part, bool is_known, double whole)
{
	return is_known && whole > 0 ? part / whole : NAN;
}

static struct gputop_pass_summary
summarize_pass(struct gputop_pass_totals *totals, const struct gputop_distribution *gpu_ms,
	       const struct gputop_stream_summary *summary)
{
	bool has_gpu = totals->gpu_ms.count, has_cpu = totals->cpu_ms.count;
	double gpu_share = part_of(totals->all_gpu_ms, has_gpu, gpu_ms->sum);
	double cpu_share = part_of(totals->all_cpu_ms, has_cpu, summary->duration_s * 1000);

	return (struct gputop_pass_summary){
		.gpu_ms = gputop_distribution_stat(&totals->gpu_ms),
		.cpu_ms = cpu_stat(totals),
		.gpu_share = totals->is_sampled && gpu_share > 1 ? 1 : gpu_share,
		.cpu_share = totals->is_sampled && cpu_share > 1 ? 1 : cpu_share,
		.gpu_ms_per_frame = part_of(totals->all_gpu_ms, has_gpu, (double)gpu_ms->count),
		.cpu_ms_per_frame =
			part_of(totals->all_cpu_ms, has_cpu || totals->untimed_cpu_ms.count,
				round(summary->fps * summary->duration_s)),
		.is_sampled = totals->is_sampled,
		.only_at_start = totals->last_frame <= summary->stream->loading_frames + 2 &&
				 !totals->is_sampled &&
				 summary->steady_frames >= MIN_FRAMES_WITHOUT,
	};
}

/* A tiny run reads too high by its own timestamps, and scaling it up multiplies that. */
static void
fit_inside(struct gputop_pass_summary *row, const struct gputop_pass_summary *parent)
{
	if (row->gpu_ms_per_frame > parent->gpu_ms_per_frame) {
		row->gpu_ms_per_frame = parent->gpu_ms_per_frame;
		row->gpu_share = parent->gpu_share;
	}
	if (row->cpu_ms_per_frame > parent->cpu_ms_per_frame) {
		row->cpu_ms_per_frame = parent->cpu_ms_per_frame;
		row->cpu_share = parent->cpu_share;
	}
}

static void
summarize_passes(struct gputop_breakdown *breakdown, const struct gputop_distribution *gpu_ms,
		 struct gputop_stream_summary *summary)
{
	const struct gputop_pass *passes = summary->stream->context->passes;
	uint32_t count = (uint32_t)breakdown->pass_count, pass = GPUTOP_NONE;
	struct {
		uint32_t child, sibling, row;
	} *links = gputop_alloc(count, sizeof(*links));

	for (uint32_t i = 0; i < count; i++)
		links[i].child = links[i].row = GPUTOP_NONE;
	for (uint32_t i = count; i--;) {
		uint32_t *first =
			passes[i].parent == GPUTOP_NONE ? &pass : &links[passes[i].parent].child;

		links[i].sibling = *first;
		*first = i;
	}

	while (pass != GPUTOP_NONE) {
		struct gputop_pass_totals *totals = &breakdown->passes[pass];
		uint32_t parent = passes[pass].parent;

		if (totals->cpu_ms.count || totals->untimed_cpu_ms.count || totals->gpu_ms.count) {
			struct gputop_pass_summary *row =
				GPUTOP_APPEND(summary->passes, summary->pass_count);

			*row = summarize_pass(totals, gpu_ms, summary);
			row->pass = pass;
			links[pass].row = (uint32_t)summary->pass_count - 1;
			if (row->is_sampled && parent != GPUTOP_NONE &&
			    links[parent].row != GPUTOP_NONE)
				fit_inside(row, &summary->passes[links[parent].row]);
		}
		if (links[pass].child != GPUTOP_NONE) {
			pass = links[pass].child;
			continue;
		}
		while (links[pass].sibling == GPUTOP_NONE && passes[pass].parent != GPUTOP_NONE)
			pass = passes[pass].parent;
		pass = links[pass].sibling;
	}
	free(links);
}

static int
compare_calls(const void *left, const void *right)
{
	const struct gputop_call_summary *a = left, *b = right;

	if (a->total_ns != b->total_ns)
		return a->total_ns < b->total_ns ? 1 : -1;
	return (a->name > b->name) - (a->name < b->name);
}

static void
summarize_calls(const struct gputop_breakdown *breakdown, struct gputop_stream_summary *summary)
{
	for (int i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++) {
		summary->call_classes[i] = no_calls(GPUTOP_NONE);
		summary->call_classes[i].call_class = i;
	}
	for (size_t i = 0; i < breakdown->call_count; i++) {
		const struct gputop_call_summary *call = &breakdown->calls[i];

		if (!call->count)
			continue;
		*GPUTOP_APPEND(summary->calls, summary->call_count) = *call;
		merge_calls(&summary->call_classes[call->call_class], *call);
	}
	if (summary->call_count)
		qsort(summary->calls, summary->call_count, sizeof(*summary->calls), compare_calls);
}

void
gputop_breakdown_summarize(struct gputop_breakdown *breakdown,
			   const struct gputop_distribution *gpu_ms,
			   struct gputop_stream_summary *summary)
{
	for (uint32_t i = 0; i < breakdown->counter_count; i++) {
		if (breakdown->counters[i].count)
			*GPUTOP_APPEND(summary->counters, summary->counter_count) =
				(struct gputop_counter_summary){
					i, gputop_distribution_stat(&breakdown->counters[i])
				};
	}
	summarize_passes(breakdown, gpu_ms, summary);
	summarize_calls(breakdown, summary);
}

void
gputop_breakdown_free(struct gputop_breakdown *breakdown)
{
	for (size_t i = 0; i < breakdown->counter_count; i++)
		gputop_distribution_free(&breakdown->counters[i]);
	for (size_t i = 0; i < breakdown->pass_count; i++) {
		gputop_distribution_free(&breakdown->passes[i].gpu_ms);
		gputop_distribution_free(&breakdown->passes[i].cpu_ms);
		gputop_distribution_free(&breakdown->passes[i].untimed_cpu_ms);
	}
	free(breakdown->counters);
	free(breakdown->passes);
	free(breakdown->calls);
	gputop_index_free(&breakdown->call_index);
}
