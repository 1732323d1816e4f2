/* The measures of a stream. Where the JSON report has the same number, so is the name. */
#include "model/compare/naming.h"
#include "model/frames/loading.h"
#include "util/memory.h"

#include <stdlib.h>

static void
measure_frames(struct gputop_measures *measures, const struct gputop_stream_summary *summary,
	       unsigned gpu_flags)
{
	const struct gputop_subject subject = { measures, GPUTOP_GROUP_FRAMES };
	const struct {
		struct gputop_part part;
		double value;
	} figures[] = {
		{ { "fps", "Frame rate", "fps", LISTED | HIGHER_IS_BETTER }, summary->fps },
		{ { "active_fps", "Frame rate, when active", "fps", HIGHER_IS_BETTER },
		  summary->active_fps },
		{ { "low_1pct_fps", "1% low", "fps", LISTED | HIGHER_IS_BETTER },
		  summary->low_1pct_fps },
		{ { "low_01pct_fps", "0.1% low", "fps", HIGHER_IS_BETTER },
		  summary->low_01pct_fps },
		{ { "frames", "Frames", "", NEUTRAL | TOTAL }, (double)summary->frames },
		{ { "lost", "Lost frames", "", TOTAL }, (double)summary->lost },
		{ { "dropped", "Dropped frames", "", TOTAL },
		  gputop_measure_amount(summary->dropped, 1) },
		{ { "duration_s", "Duration", "s", TOTAL }, summary->duration_s },
		{ { "idle_s", "Idle time", "s", NEUTRAL | TOTAL }, summary->idle_s },
		{ { "loading_s", "Start-up", "s", WHOLE }, summary->loading_s },
		{ { "headroom_ms", "Headroom", "ms", HIGHER_IS_BETTER },
		  summary->judgement.headroom_ms },
		{ { "probe_cost_pct", "Probe's cost", "%" }, summary->probe_cost_pct },
	};

	for (size_t i = 0; i < GPUTOP_COUNT(figures); i++)
		gputop_measure_add(&subject, figures[i].part, figures[i].value);
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++) {
		const struct gputop_metric_info *metric = &gputop_metrics[i];
		bool is_gpu = metric->kind == GPUTOP_FIGURE_GPU_TIME;
		bool is_cost = is_gpu || i == GPUTOP_METRIC_FRAME || i == GPUTOP_METRIC_CPU;
		unsigned flags = LISTED | (is_cost ? 0 : NEUTRAL) | (is_gpu ? gpu_flags : 0);

		gputop_measure_add_stat(
			&subject,
			(struct gputop_part){ metric->key, metric->label, metric->unit, flags },
			&summary->metrics[i], i == GPUTOP_METRIC_FRAME);
	}
}

/* A pass need not run in every frame, so tables give its time per frame and not its mean. */
static void
add_pass_time(const struct gputop_subject *subject, struct gputop_part part,
	      const struct gputop_stat *stat, double per_frame_ms)
{
	char *json_key = gputop_format("%s_per_frame", part.key);
	char *label = gputop_format("%s when it runs", part.label);

	gputop_measure_add_detail(subject, part, "per_frame", "", per_frame_ms);
	gputop_measure_add(subject,
			   (struct gputop_part){ json_key, part.label, "ms", part.flags & ~LISTED },
			   per_frame_ms);
	gputop_measure_add_stat(
		subject, (struct gputop_part){ part.key, label, "ms", part.flags | SECONDARY },
		stat, false);
	free(json_key);
	free(label);
}

static void
measure_passes(struct gputop_measures *measures, const struct gputop_stream_summary *summary,
	       unsigned gpu_flags)
{
	measures->measured[GPUTOP_GROUP_PASSES] = summary->pass_count > 0;
	for (size_t i = 0; i < summary->pass_count; i++) {
		const struct gputop_pass_summary *pass = &summary->passes[i];
		char *path = gputop_context_pass_path(summary->stream->context, pass->pass);
		const struct gputop_subject subject = { measures, GPUTOP_GROUP_PASSES, "passes",
							path, ABSENT_IS_ZERO };

		add_pass_time(&subject,
			      (struct gputop_part){ "gpu_ms", "GPU", "ms", LISTED | gpu_flags },
			      &pass->gpu_ms, pass->gpu_ms_per_frame);
		add_pass_time(&subject, (struct gputop_part){ "cpu_ms", "elapsed", "ms", LISTED },
			      &pass->cpu_ms, pass->cpu_ms_per_frame);
		free(path);
	}
}

static void
measure_shaders(struct gputop_measures *measures, const struct gputop_stream_summary *summary,
		unsigned gpu_flags)
{
	for (size_t i = 0; i < summary->shader_count; i++) {
		const struct gputop_shader_summary *shader = &summary->shaders[i];
		const struct gputop_subject subject = {
			measures, GPUTOP_GROUP_SHADERS, "shaders",
			summary->stream->context->shaders[shader->shader].name, ABSENT_IS_ZERO
		};

		measures->measured[GPUTOP_GROUP_SHADERS] |= !isnan(shader->gpu_ms);
		gputop_measure_add(
			&subject, (struct gputop_part){ "gpu_ms", "GPU", "ms", LISTED | gpu_flags },
			shader->gpu_ms);
		gputop_measure_add(&subject, (struct gputop_part){ "draws", "draws", "" },
				   shader->draws);
	}
}

static void
measure_counters(struct gputop_measures *measures, const struct gputop_stream_summary *summary)
{
	for (size_t i = 0; i < summary->counter_count; i++) {
		const struct gputop_counter *counter =
			&summary->stream->context->counters[summary->counters[i].counter];

		gputop_measure_add_stat(
			&(struct gputop_subject){ measures, GPUTOP_GROUP_COUNTERS, "counters",
						  counter->name },
			(struct gputop_part){ "", "", counter->unit, LISTED | NEUTRAL },
			&summary->counters[i].stat, false);
	}
}

static void
add_hitches(const struct gputop_subject *subject, const char *key, const char *label, int64_t count)
{
	gputop_measure_add(subject, (struct gputop_part){ key, label, "", TOTAL }, (double)count);
	gputop_measure_add_detail(subject, (struct gputop_part){ key, label, "", LISTED },
				  "per_1000_frames", "per 1000 frames",
				  1000 * (double)count / (double)subject->measures->frames);
}

static void
measure_hitches(struct gputop_measures *measures, const struct gputop_stream_summary *summary)
{
	struct gputop_subject subject = { measures, GPUTOP_GROUP_HITCHES };
	int64_t count = 0;

	for (int i = 0; i < GPUTOP_CAUSE_COUNT; i++)
		count += summary->hitches_by_cause[i];
	add_hitches(&subject, "hitch_count", "Hitches", count);
	gputop_measure_add(&subject, (struct gputop_part){ "hitches", "Hitches", "", TOTAL },
			   (double)count);
	subject.prefix = "hitches_by_cause";
	for (int i = 0; i < GPUTOP_CAUSE_COUNT; i++) {
		subject.name = gputop_causes[i].key;
		add_hitches(&subject, "", "", summary->hitches_by_cause[i]);
	}
}

/* What start-up did would look like a cost of each frame, and one that shrinks in a longer run. */
static void
add_call_total(const struct gputop_subject *subject, struct gputop_part part, double total,
	       double steady_total, int64_t steady_frames)
{
	gputop_measure_add_detail(subject, part, "per_frame", "",
				  steady_total / (double)steady_frames);
	part.flags = TOTAL;
	gputop_measure_add(subject, part, total);
}

static void
add_call(const struct gputop_subject *subject, const struct gputop_call_summary *call,
	 int64_t steady_frames, unsigned flags)
{
	add_call_total(subject, (struct gputop_part){ "total_ms", "", "ms", flags },
		       gputop_measure_amount(call->total_ns, 1e6),
		       gputop_measure_amount(call->steady_ns, 1e6), steady_frames);
	add_call_total(subject, (struct gputop_part){ "count", "calls", "" },
		       gputop_measure_amount(call->count, 1),
		       gputop_measure_amount(call->steady_count, 1), steady_frames);
	if (call->bytes != GPUTOP_UNKNOWN)
		add_call_total(
			subject, (struct gputop_part){ "bytes", "bytes", "B" }, (double)call->bytes,
			fmax(gputop_measure_amount(call->steady_bytes, 1), 0), steady_frames);
	gputop_measure_add(subject, (struct gputop_part){ "longest_ms", "longest", "ms", PEAK },
			   gputop_measure_amount(call->longest_ns, 1e6));
}

static void
measure_calls(struct gputop_measures *measures, const struct gputop_stream_summary *summary)
{
	struct gputop_subject subject = { measures, GPUTOP_GROUP_CALLS, "calls", NULL,
					  ABSENT_IS_ZERO };

	/* Whatever counted the draws timed the calls too. */
	if (!summary->metrics[GPUTOP_METRIC_DRAWS].count)
		return;
	measures->measured[GPUTOP_GROUP_CALLS] = true;
	for (size_t i = 0; i < summary->call_count; i++) {
		subject.name =
			gputop_context_name(summary->stream->context, summary->calls[i].name);
		add_call(&subject, &summary->calls[i], summary->steady_frames, LISTED);
	}
	subject.prefix = "call_classes";
	for (int i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++) {
		subject.name = gputop_call_class_names[i];
		add_call(&subject, &summary->call_classes[i], summary->steady_frames, 0);
	}
}

/* Returns "none" or those that ran, to be freed. */
static char *
list_experiments(const struct gputop_stream_summary *summary)
{
	unsigned bits = 0;
	char *text = NULL;

	for (unsigned i = 0; i < GPUTOP_EXPERIMENT_COMBINATIONS; i++)
		bits |= summary->experiments[i].frames ? i : 0;
	for (int i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++) {
		char *start = text;

		if (!(bits & gputop_experiments[i].bit))
			continue;
		text = gputop_format("%s%s%s", start ? start : "", start ? ", " : "",
				     gputop_experiments[i].label);
		free(start);
	}
	return text ? text : gputop_strdup("none");
}

static void
describe_stream(struct gputop_measures *measures, const struct gputop_stream_summary *summary)
{
	const struct gputop_context *context = summary->stream->context;
	const char *command = gputop_context_info(context, GPUTOP_INFO_COMMAND, NULL);
	static const struct {
		const char *name;
		enum gputop_info key;
	} infos[] = {
		{ "renderer", GPUTOP_INFO_RENDERER },
		{ "driver version", GPUTOP_INFO_VERSION },
		{ "frame boundary", GPUTOP_INFO_BOUNDARY },
	};

	measures->title = gputop_format("%s%scontext %u", command ? command : "",
					command ? ", " : "", context->number);
	for (size_t i = 0; i < GPUTOP_COUNT(infos); i++)
		gputop_properties_set(&measures->settings, infos[i].name,
				      gputop_context_info(context, infos[i].key, ""));
	if (summary->width)
		gputop_measures_set(measures, "resolution",
				    gputop_format("%ux%u", summary->width, summary->height));
	if (summary->swap_interval != GPUTOP_SWAP_INTERVAL_UNKNOWN)
		gputop_measures_set(measures, "swap interval",
				    gputop_format("%d", summary->swap_interval));

	gputop_measures_set(measures, "experiment", list_experiments(summary));
}

struct gputop_measures
gputop_measure_stream(const struct gputop_stream_summary *summary)
{
	struct gputop_measures measures = { .frames = summary->frames - summary->lost,
					    .slow_start_s = gputop_loading_slow_until_s(summary) };
	unsigned gpu_flags = gputop_context_trusts_gpu_time(summary->stream->context)
				     ? 0
				     : GPUTOP_MEASURE_UNRELIABLE;

	describe_stream(&measures, summary);
	measure_frames(&measures, summary, gpu_flags);
	measure_passes(&measures, summary, gpu_flags);
	measure_shaders(&measures, summary, gpu_flags);
	measure_counters(&measures, summary);
	measure_hitches(&measures, summary);
	measure_calls(&measures, summary);
	return measures;
}
