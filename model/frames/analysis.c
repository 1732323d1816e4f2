#include "model/frames/analysis.h"

#include "model/cpu/cpu.h"
#include "model/frames/breakdown.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define BINS_PER_OCTAVE 8
#define FIRST_BIN_MS (1.0 / 256)

struct experiment_totals {
	int64_t frames, gpu_frames;
	double frame_ms, gpu_ms;
};

/* The worst hitches so far. */
struct hitch_list {
	struct gputop_hitch *items;
	size_t count;
	int64_t by_cause[GPUTOP_CAUSE_COUNT];
	struct gputop_cpu
		*cpu; /* if set, it keeps each hitch's samples before they are forgotten */
};

struct gputop_analysis {
	struct gputop_range range;
	int64_t next_number; /* what follows if nothing is lost; 0 when that is not known */
	int64_t frames, lost;
	uint16_t width, height;
	int8_t swap_interval;
	struct gputop_distribution metrics[GPUTOP_METRIC_COUNT];
	uint64_t histogram[GPUTOP_HISTOGRAM_BINS];
	struct experiment_totals experiments[GPUTOP_EXPERIMENT_COMBINATIONS];
	struct gputop_verdict_tally *tally;
	struct gputop_breakdown breakdown;
	struct hitch_list hitches;
	/* Both count from the stream's first frame. Hitches lag, as they need later neighbours. */
	size_t added_end, searched_end;
};

/* Each octave is cut into equal parts, so a bin is the top bits of a double. */
double
gputop_histogram_edge_ms(unsigned bin)
{
	return ldexp(FIRST_BIN_MS * (1 + (double)(bin % BINS_PER_OCTAVE) / BINS_PER_OCTAVE),
		     (int)(bin / BINS_PER_OCTAVE));
}

static unsigned
histogram_bin(double frame_ms)
{
	int exponent;
	double fraction = frexp(frame_ms / FIRST_BIN_MS, &exponent);

	if (frame_ms < FIRST_BIN_MS)
		return 0;

	unsigned bin = (unsigned)(exponent - 1) * BINS_PER_OCTAVE +
		       (unsigned)((fraction * 2 - 1) * BINS_PER_OCTAVE);
	return bin < GPUTOP_HISTOGRAM_BINS ? bin : GPUTOP_HISTOGRAM_BINS - 1;
}

static int
compare_hitches(const void *left, const void *right)
{
	const struct gputop_hitch *a = left, *b = right;

	if (a->frame_ns != b->frame_ns)
		return a->frame_ns < b->frame_ns ? 1 : -1;
	return (a->frame > b->frame) - (a->frame < b->frame);
}

static void
keep_worst(struct hitch_list *list)
{
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_hitches);
	if (list->count > GPUTOP_MAX_HITCHES)
		list->count = GPUTOP_MAX_HITCHES;
}

static void
search_hitches(struct hitch_list *list, const struct gputop_stream *stream,
	       struct gputop_range range, size_t begin, size_t end)
{
	for (size_t i = begin; i < end; i++) {
		struct gputop_hitch hitch;

		if (!gputop_range_holds(range, gputop_stream_frame(stream, i)->end_ns) ||
		    !gputop_hitch_find(stream, i, &hitch))
			continue;
		if (list->cpu)
			gputop_cpu_note_hitch(list->cpu, stream, &hitch);
		list->by_cause[hitch.cause]++;
		*GPUTOP_APPEND(list->items, list->count) = hitch;
		if (list->count == 2 * GPUTOP_MAX_HITCHES)
			keep_worst(list);
	}
}

void
gputop_analysis_explain_hitches(struct gputop_stream_summary *summary)
{
	const struct gputop_stream *stream = summary->stream;

	for (size_t i = 0; i < summary->hitch_count; i++)
		gputop_cpu_explain_hitch(stream->context->session->cpu, stream,
					 &summary->hitches[i]);
}

static struct gputop_analysis *
analysis_new(const struct gputop_stream *stream, struct gputop_range range, size_t exact_values)
{
	struct gputop_analysis *analysis = gputop_alloc(1, sizeof(*analysis));
	const struct gputop_context *context = stream->context;

	analysis->range = range;
	analysis->swap_interval = GPUTOP_SWAP_INTERVAL_UNKNOWN;
	analysis->tally = gputop_verdict_tally_new();
	/* There can be hundreds of counters and passes, so each keeps fewer values. */
	analysis->breakdown.exact_values = exact_values / 16;
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		analysis->metrics[i].exact_limit = exact_values;
	if (!stream->forgotten &&
	    (range.begin_ns <= context->created_ns || range.begin_ns <= context->session->start_ns))
		analysis->next_number = stream->first_number;
	return analysis;
}

void
gputop_analysis_free(struct gputop_analysis *analysis)
{
	if (!analysis)
		return;
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		gputop_distribution_free(&analysis->metrics[i]);
	gputop_verdict_tally_free(analysis->tally);
	gputop_breakdown_free(&analysis->breakdown);
	free(analysis->hitches.items);
	free(analysis);
}

static void
add_experiment(struct experiment_totals *totals, const struct gputop_frame *frame)
{
	totals->frames++;
	totals->frame_ms += gputop_ns_to_ms(frame->frame_ns);
	if (frame->gpu_ns != GPUTOP_UNKNOWN) {
		totals->gpu_frames++;
		totals->gpu_ms += gputop_ns_to_ms(frame->gpu_ns);
	}
}

static void
add_frame(struct gputop_analysis *analysis, const struct gputop_context *context,
	  const struct gputop_frame *frame)
{
	if (!gputop_range_holds(analysis->range, frame->end_ns)) {
		analysis->next_number = 0;
		return;
	}
	if (analysis->next_number && frame->number > analysis->next_number)
		analysis->lost += frame->number - analysis->next_number;
	analysis->next_number = gputop_add_known(frame->number, 1);
	analysis->frames++;
	analysis->width = frame->width;
	analysis->height = frame->height;
	analysis->swap_interval = frame->swap_interval;

	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		gputop_distribution_add(&analysis->metrics[i], gputop_frame_metric(frame, i));
	if (frame->detail)
		gputop_breakdown_add(&analysis->breakdown, context, frame);
	if (frame->frame_ns == GPUTOP_UNKNOWN)
		return;
	analysis->histogram[histogram_bin(gputop_ns_to_ms(frame->frame_ns))]++;
	add_experiment(&analysis->experiments[frame->experiments % GPUTOP_EXPERIMENT_COMBINATIONS],
		       frame);
	gputop_verdict_tally_add(analysis->tally, context, frame);
}

void
gputop_analysis_commit(struct gputop_stream *stream)
{
	const struct gputop_session *session = stream->context->session;
	size_t end = gputop_stream_settled_end(stream);

	if (stream->frames.fresh >= end)
		return;
	if (!stream->analysis)
		stream->analysis =
			analysis_new(stream, session->range, session->retention.exact_values);

	struct gputop_analysis *analysis = stream->analysis;
	for (size_t i = stream->frames.fresh; i < end; i++)
		add_frame(analysis, stream->context, gputop_stream_frame(stream, i));
	analysis->added_end = stream->forgotten + end;

	if (end <= GPUTOP_HITCH_NEIGHBOURS)
		return;
	analysis->hitches.cpu = session->cpu;
	search_hitches(&analysis->hitches, stream, analysis->range,
		       analysis->searched_end - stream->forgotten, end - GPUTOP_HITCH_NEIGHBOURS);
	analysis->searched_end = analysis->added_end - GPUTOP_HITCH_NEIGHBOURS;
}

static void
summarize_hitches(const struct gputop_analysis *analysis, struct gputop_stream_summary *summary)
{
	const struct gputop_stream *stream = summary->stream;
	struct hitch_list list = { 0 };

	memcpy(list.by_cause, analysis->hitches.by_cause, sizeof(list.by_cause));
	for (size_t i = 0; i < analysis->hitches.count; i++)
		*GPUTOP_APPEND(list.items, list.count) = analysis->hitches.items[i];
	search_hitches(&list, stream, analysis->range, analysis->searched_end - stream->forgotten,
		       analysis->added_end - stream->forgotten);
	keep_worst(&list);
	summary->hitches = list.items;
	summary->hitch_count = list.count;
	memcpy(summary->hitches_by_cause, list.by_cause, sizeof(list.by_cause));
}

static void
summarize(struct gputop_analysis *analysis, const struct gputop_stream *stream,
	  struct gputop_stream_summary *summary)
{
	struct gputop_distribution *times = &analysis->metrics[GPUTOP_METRIC_FRAME];

	*summary = (struct gputop_stream_summary){
		.stream = stream,
		.frames = analysis->frames + analysis->lost,
		.lost = analysis->lost,
		.duration_s = times->sum / 1000,
		.fps = times->sum > 0 ? (double)times->count * 1000 / times->sum : NAN,
		.low_1pct_fps =
			times->sum > 0 ? 1000 / gputop_distribution_top_mean(times, 0.01) : NAN,
		.width = analysis->width,
		.height = analysis->height,
		.swap_interval = analysis->swap_interval,
		.judgement = gputop_verdict_tally_judgement(analysis->tally, stream->context),
	};
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		summary->metrics[i] = gputop_distribution_stat(&analysis->metrics[i]);
	memcpy(summary->histogram, analysis->histogram, sizeof(summary->histogram));

	for (int i = 0; i < GPUTOP_EXPERIMENT_COMBINATIONS; i++) {
		const struct experiment_totals *totals = &analysis->experiments[i];

		summary->experiments[i] = (struct gputop_experiment_summary){
			totals->frames,
			totals->frames ? totals->frame_ms / (double)totals->frames : NAN,
			totals->gpu_frames ? totals->gpu_ms / (double)totals->gpu_frames : NAN,
		};
	}
	gputop_breakdown_summarize(&analysis->breakdown, analysis->metrics[GPUTOP_METRIC_GPU].sum,
				   times->sum, summary);
	if (analysis->frames)
		summarize_hitches(analysis, summary);
}

void
gputop_summarize_stream(const struct gputop_stream *stream, struct gputop_range range,
			struct gputop_stream_summary *summary)
{
	struct gputop_analysis *analysis =
		analysis_new(stream, range, gputop_retain_all.exact_values);
	size_t begin = gputop_stream_search(stream, range.begin_ns);
	size_t end = gputop_stream_search(stream, range.end_ns);

	for (size_t i = begin; i < end; i++)
		add_frame(analysis, stream->context, gputop_stream_frame(stream, i));
	analysis->searched_end = stream->forgotten + begin;
	analysis->added_end = stream->forgotten + end;
	summarize(analysis, stream, summary);
	gputop_analysis_free(analysis);
}

void
gputop_summarize_stream_run(const struct gputop_stream *stream,
			    struct gputop_stream_summary *summary)
{
	if (!stream->analysis) {
		gputop_summarize_stream(stream, (struct gputop_range){ 0, 0 }, summary);
		return;
	}
	summarize(stream->analysis, stream, summary);
	gputop_analysis_explain_hitches(summary);
}

void
gputop_stream_summary_free(struct gputop_stream_summary *summary)
{
	for (size_t i = 0; i < summary->hitch_count; i++) {
		for (size_t j = 0; j < summary->hitches[i].stack_depth; j++)
			free(summary->hitches[i].stack[j]);
		free(summary->hitches[i].stack);
	}
	free(summary->hitches);
	free(summary->counters);
	free(summary->passes);
	free(summary->calls);
	*summary = (struct gputop_stream_summary){ 0 };
}
