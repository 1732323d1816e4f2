/* One entry of a report's "contexts". */
#include "capture/json.h"

#include <stdlib.h>

static json_t *
json_ms(int64_t ns)
{
	return gputop_json_number(gputop_ns_to_ms(ns));
}

static json_t *
json_pass_path(const struct gputop_context *context, uint32_t pass)
{
	char *path = pass == GPUTOP_NONE ? NULL : gputop_context_pass_path(context, pass);
	json_t *json = gputop_json_text(path);

	free(path);
	return json;
}

json_t *
gputop_json_hitch(const struct gputop_context *context, const struct gputop_hitch *hitch)
{
	const char *call =
		hitch->call == GPUTOP_NONE ? NULL : gputop_context_name(context, hitch->call);
	json_t *stack = json_array();

	for (size_t i = 0; i < hitch->stack_depth; i++)
		json_array_append_new(stack, gputop_json_text(hitch->stack[i]));

	json_t *json = json_object();
	json_object_set_new(json, "frame", json_integer(hitch->frame));
	json_object_set_new(json, "time_s", gputop_json_time(context->session, hitch->end_ns));
	json_object_set_new(json, "frame_ms", json_ms(hitch->frame_ns));
	json_object_set_new(json, "typical_ms", json_ms(hitch->typical_ns));
	json_object_set_new(json, "cause", json_string(gputop_causes[hitch->cause].key));
	json_object_set_new(json, "cause_ms", json_ms(hitch->cause_ns));
	json_object_set_new(json, "call", gputop_json_text(call));
	json_object_set_new(json, "pass", json_pass_path(context, hitch->pass));
	json_object_set_new(json, "stack", stack);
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
		{ "command", GPUTOP_INFO_COMMAND },    { "api", GPUTOP_INFO_API },
		{ "renderer", GPUTOP_INFO_RENDERER },  { "vendor", GPUTOP_INFO_VENDOR },
		{ "gl_version", GPUTOP_INFO_VERSION }, { "pci_id", GPUTOP_INFO_PCI_ID },
		{ "boundary", GPUTOP_INFO_BOUNDARY },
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
		json_array_append_new(passes, json);
	}
	return passes;
}

static json_t *
add_call_totals(json_t *json, const struct gputop_call_summary *call)
{
	json_object_set_new(json, "count", gputop_json_integer(call->count));
	json_object_set_new(json, "total_ms", json_ms(call->total_ns));
	json_object_set_new(json, "longest_ms", json_ms(call->longest_ns));
	json_object_set_new(json, "bytes", gputop_json_integer(call->bytes));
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
	json_object_set_new(json, "hitches", hitches);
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
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++)
		json_object_set_new(json, gputop_metrics[i].key,
				    gputop_json_stat(&summary->metrics[i]));
	json_object_set_new(json, "gpu_ms_reliable",
			    json_boolean(summary->metrics[GPUTOP_METRIC_GPU].count &&
					 gputop_context_trusts_gpu_time(context)));
	add_verdict(json, &summary->judgement);
	add_counters(json, summary);
	json_object_set_new(json, "passes", json_passes(summary));
	add_calls(json, summary);
	add_hitches(json, summary);
	json_object_set_new(json, "experiments", json_experiments(summary));
	json_object_set_new(json, "messages", json_messages(context));
	json_object_set_new(json, "histogram", json_histogram(summary));
	return json;
}
