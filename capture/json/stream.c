/* One entry of a report's "contexts". */
#include "capture/json.h"
#include "model/cpu/cpu.h"
#include "model/frames/display.h"
#include "model/marks/wall_clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

static json_t *
json_ms(int64_t ns)
{
	return gputop_json_number(gputop_ns_to_ms(ns));
}

/* Takes over the text, which may be NULL. */
static json_t *
json_sentence(char *text)
{
	json_t *json = gputop_json_text(text);

	free(text);
	return json;
}

static json_t *
json_name(const struct gputop_context *context, uint32_t name)
{
	return gputop_json_text(name == GPUTOP_NONE ? NULL : gputop_context_name(context, name));
}

static json_t *
json_pass_path(const struct gputop_context *context, uint32_t pass)
{
	return json_sentence(pass == GPUTOP_NONE ? NULL : gputop_context_pass_path(context, pass));
}

static json_t *
json_wait(const struct gputop_wait_place *place)
{
	if (!place)
		return json_null();
	return json_pack("{ss so so so}", "kind", gputop_wait_kind_names[place->kind], "call",
			 gputop_json_text(place->call), "target", gputop_json_text(place->target),
			 "caller", gputop_json_text(place->caller));
}

json_t *
gputop_json_hitch(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	const struct gputop_session *session = context->session;
	struct gputop_wall_clock wall_clock = gputop_wall_clock(session, hitch->begin_ns);
	json_t *stack = json_array(), *json = json_object();

	for (size_t i = 0; i < hitch->stack_depth; i++)
		json_array_append_new(stack, gputop_json_text(hitch->stack[i]));
	json_object_set_new(json, "kind", json_string(gputop_hitch_kind_names[hitch->kind]));
	json_object_set_new(json, "frame", json_integer(hitch->frame));
	json_object_set_new(json, "frames", json_integer(hitch->frames));
	json_object_set_new(json, "loading", json_boolean(hitch->loading));
	json_object_set_new(json, "recurs", json_boolean(hitch->recurs));
	json_object_set_new(json, "begin_s", gputop_json_time(session, hitch->begin_ns));
	json_object_set_new(json, "time_s",
			    gputop_json_time(session, hitch->begin_ns + hitch->frame_ns));
	json_object_set_new(json, "wall_clock",
			    gputop_json_text(*wall_clock.iso ? wall_clock.iso : NULL));
	json_object_set_new(json, "duration_ms", json_ms(hitch->duration_ns));
	json_object_set_new(json, "frame_ms", json_ms(hitch->frame_ns));
	json_object_set_new(json, "typical_ms", json_ms(hitch->typical_ns));
	json_object_set_new(json, "cause", json_string(gputop_causes[hitch->cause].key));
	json_object_set_new(json, "cause_ms", json_ms(hitch->cause_ns));
	json_object_set_new(json, "call", gputop_json_text(gputop_hitch_call(context, hitch)));
	json_object_set_new(json, "call_thread",
			    hitch->call_tid ? json_integer(hitch->call_tid) : json_null());
	json_object_set_new(json, "object", json_name(context, hitch->object));
	json_object_set_new(json, "wait", json_wait(gputop_waits_place(session->cpu, hitch->wait)));
	json_object_set_new(json, "pass", json_pass_path(context, hitch->pass));
	json_object_set_new(json, "stack", stack);
	json_object_set_new(json, "gpu_strain",
			    json_sentence(gputop_hitch_describe_strain(context, hitch)));
	json_object_set_new(json, "description",
			    json_sentence(gputop_hitch_describe(context, hitch)));
	json_object_set_new(json, "advice", json_string(gputop_hitch_advice(context, hitch)));
	return json;
}

static void
add_identity(json_t *json, const struct gputop_stream_summary *summary)
{
	const struct gputop_stream *stream = summary->stream;
	const struct gputop_context *context = stream->context;
	static const struct {
		const char *key;
		enum gputop_info info;
	} texts[] = {
		{ "command", GPUTOP_INFO_COMMAND },           { "api", GPUTOP_INFO_API },
		{ "renderer", GPUTOP_INFO_RENDERER },         { "vendor", GPUTOP_INFO_VENDOR },
		{ "gl_version", GPUTOP_INFO_VERSION },        { "pci_id", GPUTOP_INFO_PCI_ID },
		{ "boundary", GPUTOP_INFO_BOUNDARY },         { "detail", GPUTOP_INFO_DETAIL },
		{ "present_mode", GPUTOP_INFO_PRESENT_MODE },
	};
	double refresh_hz =
		strtod(gputop_context_info(context, GPUTOP_INFO_REFRESH_MILLIHERTZ, "nan"), NULL) /
		1000;

	json_object_set_new(json, "pid", context->pid ? json_integer(context->pid) : json_null());
	json_object_set_new(json, "context", json_integer(context->number));
	json_object_set_new(json, "drawable", json_integer((json_int_t)stream->drawable));
	for (size_t i = 0; i < GPUTOP_COUNT(texts); i++)
		json_object_set_new(
			json, texts[i].key,
			gputop_json_text(gputop_context_info(context, texts[i].info, NULL)));
	json_object_set_new(json, "width",
			    summary->width ? json_integer(summary->width) : json_null());
	json_object_set_new(json, "height",
			    summary->height ? json_integer(summary->height) : json_null());
	json_object_set_new(json, "swap_interval",
			    summary->swap_interval == GPUTOP_SWAP_INTERVAL_UNKNOWN
				    ? json_null()
				    : json_integer(summary->swap_interval));
	json_object_set_new(json, "refresh_hz", gputop_json_number(refresh_hz));
}

static void
add_verdict(json_t *json, const struct gputop_judgement *judgement)
{
	json_t *windows = json_object();

	for (int i = 0; i < GPUTOP_VERDICT_COUNT; i++)
		json_object_set_new(windows, gputop_verdict_names[i],
				    json_integer((json_int_t)judgement->windows[i]));
	json_object_set_new(json, "verdict", json_string(gputop_verdict_names[judgement->verdict]));
	json_object_set_new(json, "verdict_detail", gputop_json_text(judgement->detail));
	json_object_set_new(json, "verdict_label", gputop_json_text(judgement->label));
	json_object_set_new(json, "cap_fps", gputop_json_number(judgement->cap_fps));
	json_object_set_new(json, "headroom_ms", gputop_json_number(judgement->headroom_ms));
	json_object_set_new(json, "verdict_evidence", gputop_json_text(judgement->evidence));
	json_object_set_new(json, "verdict_advice", gputop_json_text(judgement->advice));
	json_object_set_new(json, "verdict_windows", windows);
}

static void
add_counters(json_t *json, const struct gputop_stream_summary *summary)
{
	json_t *stats = json_object(), *units = json_object();

	for (size_t i = 0; i < summary->counter_count; i++) {
		const struct gputop_counter *counter =
			&summary->stream->context->counters[summary->counters[i].counter];

		json_object_set_new(stats, counter->name,
				    gputop_json_stat(&summary->counters[i].stat));
		json_object_set_new(units, counter->name, gputop_json_text(counter->unit));
	}
	json_object_set_new(json, "counters", stats);
	json_object_set_new(json, "counter_units", units);
}

static json_t *
json_passes(const struct gputop_stream_summary *summary)
{
	const struct gputop_context *context = summary->stream->context;
	json_t *passes = json_array();

	for (size_t i = 0; i < summary->pass_count; i++) {
		const struct gputop_pass_summary *pass = &summary->passes[i];
		json_t *json = json_object();

		json_object_set_new(json, "name", json_pass_path(context, pass->pass));
		json_object_set_new(json, "depth", json_integer(context->passes[pass->pass].depth));
		json_object_set_new(json, "frames", json_integer((json_int_t)pass->cpu_ms.count));
		json_object_set_new(json, "gpu_ms", gputop_json_stat(&pass->gpu_ms));
		json_object_set_new(json, "cpu_ms", gputop_json_stat(&pass->cpu_ms));
		json_object_set_new(json, "gpu_pct", gputop_json_number(pass->gpu_share * 100));
		json_object_set_new(json, "cpu_pct", gputop_json_number(pass->cpu_share * 100));
		json_object_set_new(json, "gpu_ms_per_frame",
				    gputop_json_number(pass->gpu_ms_per_frame));
		json_object_set_new(json, "cpu_ms_per_frame",
				    gputop_json_number(pass->cpu_ms_per_frame));
		json_object_set_new(json, "sampled", json_boolean(pass->is_sampled));
		json_object_set_new(json, "only_at_start", json_boolean(pass->only_at_start));
		json_array_append_new(passes, json);
	}
	return passes;
}

static json_t *
json_shaders(const struct gputop_stream_summary *summary)
{
	const struct gputop_context *context = summary->stream->context;
	json_t *shaders = json_array();

	for (size_t i = 0; i < summary->shader_count; i++) {
		const struct gputop_shader_summary *totals = &summary->shaders[i];
		const struct gputop_shader *shader = &context->shaders[totals->shader];
		json_t *json = json_object(), *passes = json_array();

		for (uint32_t j = 0; j < MIN(totals->pass_count, GPUTOP_SHADER_PASSES); j++)
			json_array_append_new(passes, json_name(context, totals->passes[j]));
		json_object_set_new(json, "name", gputop_json_text(shader->name));
		json_object_set_new(json, "hash", json_sprintf("%016" PRIx64, shader->hash));
		json_object_set_new(json, "draws", gputop_json_number(totals->draws));
		json_object_set_new(json, "gpu_ms", gputop_json_number(totals->gpu_ms));
		json_object_set_new(json, "gpu_pct", gputop_json_number(totals->gpu_share * 100));
		json_object_set_new(json, "build_ms", json_ms(shader->build_ns));
		json_object_set_new(json, "first_frame", json_integer(totals->first_frame));
		json_object_set_new(json, "passes", passes);
		json_object_set_new(json, "pass_count", json_integer(totals->pass_count));
		json_object_set_new(json, "sampled", json_boolean(summary->shaders_are_sampled));
		json_array_append_new(shaders, json);
	}
	return shaders;
}

static json_t *
add_call_totals(json_t *json, const struct gputop_call_summary *call)
{
	json_object_set_new(json, "count", gputop_json_integer(call->count));
	json_object_set_new(json, "total_ms", json_ms(call->total_ns));
	json_object_set_new(json, "longest_ms", json_ms(call->longest_ns));
	json_object_set_new(json, "bytes", gputop_json_integer(call->bytes));
	json_object_set_new(json, "other_thread_count",
			    gputop_json_integer(call->other_thread_count));
	json_object_set_new(json, "other_thread_ms", json_ms(call->other_thread_ns));
	return json;
}

static void
add_calls(json_t *json, const struct gputop_stream_summary *summary)
{
	json_t *calls = json_array(), *classes = json_object();

	for (size_t i = 0; i < summary->call_count; i++) {
		const struct gputop_call_summary *call = &summary->calls[i];
		const char *name = gputop_context_name(summary->stream->context, call->name);

		json_array_append_new(
			calls, add_call_totals(json_pack("{so ss}", "name", gputop_json_text(name),
							 "class",
							 gputop_call_class_names[call->call_class]),
					       call));
	}
	for (int i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++) {
		if (summary->call_classes[i].count)
			json_object_set_new(
				classes, gputop_call_class_names[i],
				add_call_totals(json_object(), &summary->call_classes[i]));
	}
	json_object_set_new(json, "calls", calls);
	json_object_set_new(json, "call_classes", classes);
}

static void
add_hitches(json_t *json, const struct gputop_stream_summary *summary)
{
	json_t *hitches = json_array(), *causes = json_object();
	int64_t count = 0;

	for (size_t i = 0; i < summary->hitch_count; i++)
		json_array_append_new(
			hitches, gputop_json_hitch(summary->stream->context, &summary->hitches[i]));
	for (int i = 0; i < GPUTOP_CAUSE_COUNT; i++) {
		json_object_set_new(causes, gputop_causes[i].key,
				    json_integer(summary->hitches_by_cause[i]));
		count += summary->hitches_by_cause[i];
	}
	json_object_set_new(json, "hitch_count", json_integer(count));
	json_object_set_new(json, "hitches_by_cause", causes);
	json_object_set_new(json, "loading_hitch_count", json_integer(summary->loading_hitches));
	json_object_set_new(json, "hitches", hitches);
}

static json_t *
json_patterns(const struct gputop_stream_summary *summary)
{
	json_t *patterns = json_array();

	for (size_t i = 0; i < summary->pattern_count; i++) {
		const struct gputop_pattern *pattern = &summary->patterns[i];
		const struct gputop_hitch *example = &summary->hitches[pattern->example];

		json_array_append_new(
			patterns,
			json_pack("{so ss sI so so sI}", "description",
				  json_sentence(gputop_pattern_describe(summary, pattern)), "cause",
				  gputop_causes[example->cause].key, "count",
				  (json_int_t)pattern->count, "period_frames",
				  gputop_json_number(pattern->period_frames), "period_ms",
				  gputop_json_number(pattern->period_ms), "example_frame",
				  (json_int_t)example->frame));
	}
	return patterns;
}

static json_t *
json_effects(const struct gputop_stream_summary *summary)
{
	json_t *effects = json_object();

	for (int i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++) {
		const struct gputop_experiment_effect *effect = &summary->effects[i];

		if (effect->switches)
			json_object_set_new(
				effects, gputop_experiments[i].key,
				json_pack("{so sI so so so}", "description",
					  json_sentence(gputop_experiment_describe(effect)),
					  "switches", (json_int_t)effect->switches, "change_pct",
					  gputop_json_number(effect->change_pct), "low_pct",
					  gputop_json_number(effect->low_pct), "high_pct",
					  gputop_json_number(effect->high_pct)));
	}
	return effects;
}

static json_t *
json_experiments(const struct gputop_stream_summary *summary)
{
	json_t *experiments = json_array();

	for (int i = 0; i < GPUTOP_EXPERIMENT_COMBINATIONS; i++) {
		const struct gputop_experiment_summary *experiment = &summary->experiments[i];

		if (!experiment->frames)
			continue;

		json_t *json = json_pack("{sI so so}", "frames", (json_int_t)experiment->frames,
					 "mean_frame_ms", gputop_json_number(experiment->frame_ms),
					 "mean_gpu_ms", gputop_json_number(experiment->gpu_ms));
		for (int j = 0; j < GPUTOP_EXPERIMENT_COUNT; j++)
			json_object_set_new(json, gputop_experiments[j].key,
					    json_boolean(i & gputop_experiments[j].bit));
		json_array_append_new(experiments, json);
	}
	return experiments;
}

static json_t *
json_histogram(const struct gputop_stream_summary *summary)
{
	json_t *bins = json_array();

	for (unsigned i = 0; i < GPUTOP_HISTOGRAM_BINS; i++) {
		if (summary->histogram[i])
			json_array_append_new(bins,
					      json_pack("{sf sf sI}", "from_ms",
							gputop_histogram_edge_ms(i), "to_ms",
							gputop_histogram_edge_ms(i + 1), "frames",
							(json_int_t)summary->histogram[i]));
	}
	return bins;
}

static json_t *
json_messages(const struct gputop_context *context)
{
	json_t *messages = json_array();

	for (uint32_t i = 0; i < context->message_count; i++) {
		const struct gputop_message *message = &context->messages[i];
		json_t *json = json_object();

		json_object_set_new(json, "text", gputop_json_text(message->text));
		json_object_set_new(json, "count", json_integer(message->count));
		json_object_set_new(json, "first_frame", gputop_json_integer(message->first_frame));
		json_object_set_new(json, "last_frame", gputop_json_integer(message->last_frame));
		json_object_set_new(json, "gl_type", json_integer(message->gl_type));
		json_object_set_new(json, "gl_severity", json_integer(message->gl_severity));
		json_array_append_new(messages, json);
	}
	return messages;
}

json_t *
gputop_json_stream(const struct gputop_stream_summary *summary)
{
	const struct gputop_context *context = summary->stream->context;
	json_t *json = json_object();

	add_identity(json, summary);
	json_object_set_new(json, "frames", json_integer(summary->frames));
	json_object_set_new(json, "lost", json_integer(summary->lost));
	json_object_set_new(json, "duration_s", gputop_json_number(summary->duration_s));
	json_object_set_new(json, "fps", gputop_json_number(summary->fps));
	json_object_set_new(json, "low_1pct_fps", gputop_json_number(summary->low_1pct_fps));
	json_object_set_new(json, "low_01pct_fps", gputop_json_number(summary->low_01pct_fps));
	json_object_set_new(json, "active_fps", gputop_json_number(summary->active_fps));
	json_object_set_new(json, "idle_s", gputop_json_number(summary->idle_s));
	json_object_set_new(json, "loading_s", gputop_json_number(summary->loading_s));
	json_object_set_new(json, "probe_cost_pct", gputop_json_number(summary->probe_cost_pct));
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		json_object_set_new(json, gputop_metrics[i].key,
				    gputop_json_stat(&summary->metrics[i]));
	json_object_set_new(json, "dropped", gputop_json_integer(summary->dropped));
	json_object_set_new(json, "display_problem",
			    gputop_json_text(gputop_display_problem(summary)));
	json_object_set_new(json, "gpu_ms_reliable",
			    json_boolean(summary->metrics[GPUTOP_METRIC_GPU].count &&
					 gputop_context_trusts_gpu_time(context)));
	add_verdict(json, &summary->judgement);
	add_counters(json, summary);
	json_object_set_new(json, "passes", json_passes(summary));
	json_object_set_new(json, "shaders", json_shaders(summary));
	add_calls(json, summary);
	add_hitches(json, summary);
	json_object_set_new(json, "patterns", json_patterns(summary));
	json_object_set_new(json, "experiment_effects", json_effects(summary));
	json_object_set_new(json, "experiments", json_experiments(summary));
	json_object_set_new(json, "messages", json_messages(context));
	json_object_set_new(json, "histogram", json_histogram(summary));
	return json;
}
