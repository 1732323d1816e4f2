#include "model/frames/analysis.h"

#include "model/compare/source.h"
#include "model/cpu/cpu.h"
#include "model/device/strain.h"
#include "model/frames/breakdown.h"
#include "model/frames/hitch_list.h"
#include "model/frames/idle.h"
#include "model/frames/loading.h"
#include "model/frames/shader_totals.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_EXACT_DETAILS 16384U
#define STRETCHED_NS (20 * GPUTOP_NS_PER_MS)
#define BINS_PER_OCTAVE 8
#define FIRST_BIN_MS (1.0 / 256)

struct experiment_totals {
	int64_t frames, gpu_frames;
	double frame_ms, gpu_ms;
};

struct gputop_analysis {
	struct gputop_range range;
	int64_t next_number; /* what follows if nothing is lost; 0 when that is not known */
	int64_t frames, lost, steady_frames;
	int64_t rests, rest_ns;
	int64_t first_ns, last_ns; /* when frames ended */
	uint16_t width, height;
	int8_t swap_interval;
	struct gputop_distribution metrics[GPUTOP_METRIC_COUNT];
	uint64_t histogram[GPUTOP_HISTOGRAM_BINS];
	struct experiment_totals experiments[GPUTOP_EXPERIMENT_COMBINATIONS];
	struct gputop_experiment_tally switches;
	struct gputop_verdict_tally *tally;
	struct gputop_breakdown breakdown;
	struct gputop_shader_totals shaders;
	struct gputop_hitch_list hitches;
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

void
gputop_hitch_add_stack(const struct gputop_stream *stream, struct gputop_hitch *hitch)
{
	const struct gputop_cpu *cpu = stream->context->session->cpu;
	const struct gputop_wait_place *place = gputop_waits_place(cpu, hitch->wait);

	/* A thread that waits is not hot: what is hot then is another thread's work, or nobody's.
	 */
	if (place && place->kind != GPUTOP_WAIT_STARVED && hitch->cause != GPUTOP_CAUSE_PRESENT &&
	    !hitch->call_tid)
		hitch->stack = gputop_cpu_stack_names(cpu, place->stack, &hitch->stack_depth);
	else
		gputop_cpu_explain_hitch(cpu, stream, hitch);

	/* A stack that ends inside the driver still has the call that the probe timed. */
	char **outermost = hitch->stack_depth ? &hitch->stack[hitch->stack_depth - 1] : NULL;
	if (outermost && hitch->call != GPUTOP_NONE && !strcmp(*outermost, "[truncated]") &&
	    (hitch->stack_depth == 1 || *outermost[-1] == '[')) {
		free(*outermost);
		*outermost = gputop_strdup(gputop_context_name(stream->context, hitch->call));
	}
}

void
gputop_analysis_explain_hitches(struct gputop_stream_summary *summary)
{
	for (size_t i = 0; i < summary->hitch_count; i++)
		gputop_hitch_add_stack(summary->stream, &summary->hitches[i]);
}

static struct gputop_analysis *
analysis_new(const struct gputop_stream *stream, struct gputop_range range, size_t exact_values)
{
	struct gputop_analysis *analysis = gputop_alloc(1, sizeof(*analysis));
	const struct gputop_context *context = stream->context;

	analysis->range = analysis->hitches.range = range;
	analysis->swap_interval = GPUTOP_SWAP_INTERVAL_UNKNOWN;
	analysis->tally = gputop_verdict_tally_new();
	/* There can be hundreds of counters and passes, so each keeps fewer values. */
	analysis->breakdown.exact_values = MIN(exact_values / 16, MAX_EXACT_DETAILS);
	analysis->breakdown.is_coarse = exact_values <= gputop_retain_live.exact_values;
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
	gputop_shader_totals_free(&analysis->shaders);
	gputop_hitch_list_free(&analysis->hitches);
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
add_frame(struct gputop_analysis *analysis, const struct gputop_stream *stream,
	  const struct gputop_frame *frame)
{
	if (!gputop_range_holds(analysis->range, frame->end_ns)) {
		analysis->next_number = 0;
		return;
	}
	if (analysis->next_number && frame->number > analysis->next_number)
		analysis->lost += frame->number - analysis->next_number;
	analysis->next_number = gputop_add_known(frame->number, 1);
	if (!analysis->frames++)
		analysis->first_ns = frame->end_ns;
	analysis->last_ns = frame->end_ns;
	analysis->width = frame->width;
	analysis->height = frame->height;
	analysis->swap_interval = frame->swap_interval;

	analysis->steady_frames += frame->number > stream->loading_frames;

	bool is_rest = gputop_frame_is_rest(stream->context, frame);
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++) {
		if (*gputop_frame_figure(frame, i) != GPUTOP_UNKNOWN &&
		    !(is_rest && gputop_metrics[i].kind == GPUTOP_FIGURE_TIME))
			gputop_distribution_add(&analysis->metrics[i],
						gputop_frame_metric(frame, i));
	}
	if (frame->detail)
		gputop_breakdown_add(&analysis->breakdown, stream, frame);
	gputop_shader_totals_add(&analysis->shaders, frame);
	if (is_rest) {
		analysis->rests++;
		analysis->rest_ns += frame->frame_ns;
	} else if (frame->frame_ns != GPUTOP_UNKNOWN) {
		analysis->histogram[histogram_bin(gputop_ns_to_ms(frame->frame_ns))]++;
		add_experiment(
			&analysis->experiments[frame->experiments % GPUTOP_EXPERIMENT_COMBINATIONS],
			frame);
		if (frame->number > stream->loading_frames)
			gputop_experiment_tally_add(&analysis->switches, frame);
		gputop_verdict_tally_add(analysis->tally, stream->context, frame);
	}
}

/* The program's loading goes on while its first frame's GPU spans are open, and stretches them. */
static bool
is_stretched(const struct gputop_stream *stream, size_t index)
{
	const struct gputop_frame *first = gputop_stream_frame(stream, index);

	if (first->number != 1 || first->frame_ns != GPUTOP_UNKNOWN)
		return false;
	for (size_t i = index + 1; i < stream->frames.count; i++) {
		const struct gputop_frame *steady = gputop_stream_frame(stream, i);

		if (steady->number > stream->loading_frames)
			return steady->frame_ns != GPUTOP_UNKNOWN && first->gpu_ns > STRETCHED_NS &&
			       first->gpu_ns / 2 > MAX(steady->frame_ns, steady->gpu_ns);
	}
	return false;
}

static void
add_frame_at(struct gputop_analysis *analysis, const struct gputop_stream *stream, size_t index)
{
	const struct gputop_frame *frame = gputop_stream_frame(stream, index);

	if (!is_stretched(stream, index)) {
		add_frame(analysis, stream, frame);
		return;
	}

	struct gputop_frame copy = *frame;
	struct gputop_frame_detail detail =
		frame->detail ? *frame->detail : (struct gputop_frame_detail){ 0 };

	detail.passes = gputop_alloc(detail.pass_count, sizeof(*detail.passes));
	detail.shaders = gputop_alloc(detail.shader_count, sizeof(*detail.shaders));
	for (uint32_t i = 0; i < detail.pass_count; i++) {
		detail.passes[i] = frame->detail->passes[i];
		detail.passes[i].gpu_ns = GPUTOP_UNKNOWN;
	}
	for (uint32_t i = 0; i < detail.shader_count; i++) {
		detail.shaders[i] = frame->detail->shaders[i];
		detail.shaders[i].gpu_ns = GPUTOP_UNKNOWN;
	}
	copy.gpu_ns = GPUTOP_UNKNOWN;
	copy.detail = frame->detail ? &detail : NULL;
	add_frame(analysis, stream, &copy);
	free(detail.passes);
	free(detail.shaders);
}

void
gputop_analysis_commit(struct gputop_stream *stream)
{
	const struct gputop_session *session = stream->context->session;
	size_t begin = stream->frames.fresh, end = gputop_stream_settled_end(stream);

	if (begin >= end)
		return;
	/* The totals keep start-up apart, so they wait until it is known where that ends. */
	if (!stream->analysis) {
		if (!gputop_loading_measure(stream, end))
			return;
		stream->analysis =
			analysis_new(stream, session->range, session->retention.exact_values);
		stream->analysis->hitches.cpu = session->cpu;
		begin = 0;
	}
	for (size_t i = begin; i < end; i++)
		add_frame_at(stream->analysis, stream, i);
	stream->searched = stream->forgotten +
			   gputop_hitch_list_search(&stream->analysis->hitches, stream,
						    stream->searched - stream->forgotten, end);
}

static double
low_fps(struct gputop_distribution *times, double fraction)
{
	return times->sum > 0 ? 1000 / gputop_distribution_top_mean(times, fraction) : NAN;
}

static void
summarize_experiments(const struct gputop_analysis *analysis, struct gputop_stream_summary *summary)
{
	for (int i = 0; i < GPUTOP_EXPERIMENT_COMBINATIONS; i++) {
		const struct experiment_totals *totals = &analysis->experiments[i];

		summary->experiments[i] = (struct gputop_experiment_summary){
			totals->frames,
			totals->frames ? totals->frame_ms / (double)totals->frames : NAN,
			totals->gpu_frames ? totals->gpu_ms / (double)totals->gpu_frames : NAN,
		};
	}
	for (int i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++)
		summary->effects[i] = gputop_experiment_effect(analysis->switches, i);
}

/* The rows of a sampled log stand for the time between them, not for their own. */
static double
sampled_duration_s(const struct gputop_analysis *analysis)
{
	double rows = (double)analysis->frames;

	return rows > 1 ? (double)(analysis->last_ns - analysis->first_ns) / 1e9 * rows / (rows - 1)
			: NAN;
}

static void
mention_strain(const struct gputop_analysis *analysis, struct gputop_stream_summary *summary)
{
	const struct gputop_context *context = summary->stream->context;
	char *strain = gputop_devices_describe_strain(
		context->session->devices, context,
		(struct gputop_range){ analysis->first_ns, analysis->last_ns });
	char *evidence = summary->judgement.evidence;
	size_t length = strlen(evidence);

	if (strain &&
	    length + strlen(strain) + sizeof(" Meanwhile .") <= sizeof(summary->judgement.evidence))
		snprintf(evidence + length, sizeof(summary->judgement.evidence) - length,
			 " Meanwhile %s.", strain);
	free(strain);
}

/* The frames from `begin` up to `end` have yet to be searched for hitches. */
static void
summarize(struct gputop_analysis *analysis, const struct gputop_stream *stream, size_t begin,
	  size_t end, struct gputop_stream_summary *summary)
{
	struct gputop_distribution *times = &analysis->metrics[GPUTOP_METRIC_FRAME];
	double duration_ms = times->sum + gputop_ns_to_ms(analysis->rest_ns);

	*summary = (struct gputop_stream_summary){
		.stream = stream,
		.frames = analysis->frames + analysis->lost,
		.lost = analysis->lost,
		.steady_frames = analysis->steady_frames,
		.duration_s = duration_ms / 1000,
		.fps = duration_ms > 0 ? (double)((int64_t)times->count + analysis->rests) * 1000 /
						 duration_ms
				       : NAN,
		.active_fps = times->sum > 0 ? (double)times->count * 1000 / times->sum : NAN,
		.low_1pct_fps = low_fps(times, 0.01),
		.low_01pct_fps = low_fps(times, 0.001),
		.idle_s = stream->context->session->cpu->waits.places.count
				  ? (double)analysis->rest_ns / 1e9
				  : NAN,
		.loading_s = gputop_ns_to_ms(stream->loading_ns) / 1000,
		.dropped = analysis->metrics[GPUTOP_METRIC_DROPPED].count
				   ? (int64_t)analysis->metrics[GPUTOP_METRIC_DROPPED].sum
				   : GPUTOP_UNKNOWN,
		.width = analysis->width,
		.height = analysis->height,
		.swap_interval = analysis->swap_interval,
	};
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		summary->metrics[i] = gputop_distribution_stat(&analysis->metrics[i]);
	summary->probe_cost_pct = 100 * summary->metrics[GPUTOP_METRIC_PROBE].mean /
				  summary->metrics[GPUTOP_METRIC_FRAME].mean;
	memcpy(summary->histogram, analysis->histogram, sizeof(summary->histogram));
	summarize_experiments(analysis, summary);
	gputop_breakdown_summarize(&analysis->breakdown, &analysis->metrics[GPUTOP_METRIC_GPU],
				   summary);
	gputop_shader_totals_summarize(&analysis->shaders, summary);
	gputop_hitch_list_summarize(&analysis->hitches, begin, end, summary);
	if (gputop_properties_get(&stream->context->session->run, GPUTOP_RUN_SAMPLED, NULL))
		summary->duration_s = sampled_duration_s(analysis);
	summary->judgement =
		gputop_verdict_tally_judgement(analysis->tally, stream->context, summary->idle_s,
					       summary->metrics[GPUTOP_METRIC_FRAME].p50);
	/* What holds the GPU back explains nothing while it has time to spare. */
	if (summary->judgement.windows[GPUTOP_VERDICT_GPU] ||
	    summary->judgement.windows[GPUTOP_VERDICT_MIXED] ||
	    (summary->judgement.verdict == GPUTOP_VERDICT_UNKNOWN && analysis->frames > 1))
		mention_strain(analysis, summary);
}

/* A stretch that began before the frame at `index` can reach into a range that starts there. */
static size_t
earliest_stretch(const struct gputop_stream *stream, size_t index)
{
	for (size_t i = index - MIN(index, GPUTOP_MAX_STRETCH_FRAMES); i < index; i++) {
		if (i + gputop_hitch_length(stream, i) > index)
			return i;
	}
	return index;
}

/* The details of old frames are in no cache, and waiting for them is much of a range's time. */
static void
fetch_ahead(const struct gputop_frame *soon, const struct gputop_frame *later)
{
	const struct gputop_frame_detail *detail = soon->detail;

	__builtin_prefetch(later->detail);
	if (!detail)
		return;
	__builtin_prefetch(detail->calls);
	__builtin_prefetch(detail->counters);
	for (uint32_t i = 0; i < detail->pass_count; i++)
		__builtin_prefetch(&detail->passes[i]);
}

/* Covers the frames in the range that come before `limit`. */
static void
summarize_frames(const struct gputop_stream *stream, struct gputop_range range, size_t limit,
		 struct gputop_stream_summary *summary)
{
	struct gputop_analysis *analysis =
		analysis_new(stream, range, gputop_retain_all.exact_values);
	size_t begin = MIN(gputop_stream_search(stream, range.begin_ns), limit);
	size_t end = MIN(gputop_stream_search(stream, range.end_ns), limit);

	for (size_t i = begin; i < end; i++) {
		if (i + 4 < end)
			fetch_ahead(gputop_stream_frame(stream, i + 2),
				    gputop_stream_frame(stream, i + 4));
		add_frame_at(analysis, stream, i);
	}
	summarize(analysis, stream, earliest_stretch(stream, begin), MIN(end + 1, limit), summary);
	gputop_analysis_free(analysis);
}

void
gputop_summarize_stream(const struct gputop_stream *stream, struct gputop_range range,
			struct gputop_stream_summary *summary)
{
	summarize_frames(stream, range, stream->frames.count, summary);
}

void
gputop_summarize_stream_run(const struct gputop_stream *stream,
			    struct gputop_stream_summary *summary)
{
	if (stream->analysis)
		summarize(stream->analysis, stream, stream->searched - stream->forgotten,
			  stream->frames.fresh, summary);
	else
		summarize_frames(stream, stream->context->session->range, stream->frames.fresh,
				 summary);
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
	free(summary->shaders);
	free(summary->patterns);
	*summary = (struct gputop_stream_summary){ 0 };
}
