#include "model/frames/breakdown.h"

#include "util/memory.h"

#include <stdlib.h>

struct gputop_pass_totals {
	struct gputop_distribution gpu_ms, cpu_ms;
	/* In frames with no frame time. The first of those holds the program's start-up. */
	struct gputop_distribution untimed_cpu_ms;
	/* A pass can run several times in a frame, and counts once with their sum. */
	bool in_frame;
	double frame_gpu_ms, frame_cpu_ms;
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

static void
add_passes(struct gputop_breakdown *breakdown, const struct gputop_context *context,
	   const struct gputop_frame *frame)
{
	const struct gputop_frame_detail *detail = frame->detail;

	while (breakdown->pass_count < context->pass_count) {
		struct gputop_pass_totals *totals =
			GPUTOP_APPEND(breakdown->passes, breakdown->pass_count);

		totals->gpu_ms.exact_limit = totals->cpu_ms.exact_limit =
			totals->untimed_cpu_ms.exact_limit = breakdown->exact_values;
	}
	for (uint32_t i = 0; i < detail->pass_count; i++) {
		struct gputop_pass_totals *totals = &breakdown->passes[detail->passes[i].pass];

		totals->in_frame = true;
		totals->frame_gpu_ms += gputop_ns_to_ms(detail->passes[i].gpu_ns);
		totals->frame_cpu_ms += gputop_ns_to_ms(detail->passes[i].cpu_ns);
	}
	for (uint32_t i = 0; i < detail->pass_count; i++) {
		struct gputop_pass_totals *totals = &breakdown->passes[detail->passes[i].pass];

		if (!totals->in_frame)
			continue;
		gputop_distribution_add(&totals->gpu_ms, totals->frame_gpu_ms);
		gputop_distribution_add(frame->frame_ns == GPUTOP_UNKNOWN ? &totals->untimed_cpu_ms
									  : &totals->cpu_ms,
					totals->frame_cpu_ms);
		totals->in_frame = false;
		totals->frame_gpu_ms = totals->frame_cpu_ms = 0;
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
	if (more.longest_ns > totals->longest_ns)
		totals->longest_ns = more.longest_ns;
}

static void
add_calls(struct gputop_breakdown *breakdown, const struct gputop_frame *frame)
{
	for (uint32_t i = 0; i < frame->detail->call_count; i++) {
		const struct gputop_frame_call *call = &frame->detail->calls[i];
		int64_t untimed_ns = frame->frame_ns == GPUTOP_UNKNOWN ? call->total_ns : 0;

		for (uint32_t name = (uint32_t)breakdown->call_count; name <= call->name; name++)
			*GPUTOP_APPEND(breakdown->calls, breakdown->call_count) =
				(struct gputop_call_summary){ .name = name,
							      .bytes = GPUTOP_UNKNOWN };
		merge_calls(&breakdown->calls[call->name],
			    (struct gputop_call_summary){ call->name, call->call_class, call->count,
							  call->total_ns, call->longest_ns,
							  call->bytes, untimed_ns });
	}
}

void
gputop_breakdown_add(struct gputop_breakdown *breakdown, const struct gputop_context *context,
		     const struct gputop_frame *frame)
{
	add_counters(breakdown, context, frame->detail);
	add_passes(breakdown, context, frame);
	add_calls(breakdown, frame);
}

static double
share_of(const struct gputop_distribution *part, double whole_ms)
{
	return part->count && whole_ms > 0 ? part->sum / whole_ms : NAN;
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

static void
summarize_passes(struct gputop_breakdown *breakdown, double gpu_ms, double frame_ms,
		 struct gputop_stream_summary *summary)
{
	const struct gputop_pass *passes = summary->stream->context->passes;
	uint32_t count = (uint32_t)breakdown->pass_count, pass = GPUTOP_NONE;
	struct {
		uint32_t child, sibling;
	} *links = gputop_alloc(count, sizeof(*links));

	for (uint32_t i = 0; i < count; i++)
		links[i].child = GPUTOP_NONE;
	for (uint32_t i = count; i--;) {
		uint32_t *first =
			passes[i].parent == GPUTOP_NONE ? &pass : &links[passes[i].parent].child;

		links[i].sibling = *first;
		*first = i;
	}

	while (pass != GPUTOP_NONE) {
		struct gputop_pass_totals *totals = &breakdown->passes[pass];

		if (totals->cpu_ms.count || totals->untimed_cpu_ms.count || totals->gpu_ms.count)
			*GPUTOP_APPEND(summary->passes, summary->pass_count) =
				(struct gputop_pass_summary){
					.pass = pass,
					.gpu_ms = gputop_distribution_stat(&totals->gpu_ms),
					.cpu_ms = cpu_stat(totals),
					.gpu_share = share_of(&totals->gpu_ms, gpu_ms),
					.cpu_share = share_of(&totals->cpu_ms, frame_ms),
				};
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
	for (int i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++)
		summary->call_classes[i] = (struct gputop_call_summary){
			.name = GPUTOP_NONE,
			.call_class = i,
			.bytes = GPUTOP_UNKNOWN,
		};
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
gputop_breakdown_summarize(struct gputop_breakdown *breakdown, double gpu_ms, double frame_ms,
			   struct gputop_stream_summary *summary)
{
	for (uint32_t i = 0; i < breakdown->counter_count; i++) {
		if (breakdown->counters[i].count)
			*GPUTOP_APPEND(summary->counters, summary->counter_count) =
				(struct gputop_counter_summary){
					i, gputop_distribution_stat(&breakdown->counters[i])
				};
	}
	summarize_passes(breakdown, gpu_ms, frame_ms, summary);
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
}
