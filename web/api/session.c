/* /api/session: what there is to look at, and what the controls are set to. */
#include "capture/device/json.h"
#include "model/cpu/cpu.h"
#include "model/viewing.h"
#include "protocol/channel.h"
#include "web/api/api.h"

#include <string.h>

static json_t *
counter_json(const struct gputop_counter *counter)
{
	return json_pack("{so so so so so}", "name", gputop_json_text(counter->name), "unit",
			 gputop_json_text(counter->unit), "description",
			 gputop_json_text(counter->description), "source",
			 gputop_json_text(counter->source), "maximum",
			 gputop_json_number(counter->maximum));
}

static json_t *
set_json(const char *name, const char *description)
{
	return json_pack("{so so}", "name", gputop_json_text(name), "description",
			 gputop_json_text(description));
}

/* The set that a view asked for, or else the one that the last measured frame had. */
static const char *
wanted_set(const struct gputop_stream *stream)
{
	const size_t look_back = 16; /* the last few frames of a run have no results */
	const struct gputop_context *context = stream->context;
	int32_t set = context->controls.counter_set;
	size_t end = gputop_stream_settled_end(stream);

	for (size_t i = end; set == GPUTOP_CONTROL_UNSET && i > 0 && end - i < look_back; i--) {
		const struct gputop_frame_detail *detail =
			gputop_stream_frame(stream, i - 1)->detail;

		if (detail && detail->counter_set != GPUTOP_NO_COUNTER_SET)
			set = detail->counter_set;
	}
	return (uint32_t)set < context->set_count ? context->sets[set].name : NULL;
}

static void
add_controls(json_t *json, const struct gputop_stream *stream)
{
	const struct gputop_context *context = stream->context;
	int32_t experiments = gputop_api_wanted_experiments(stream);
	json_t *sets = json_array(), *counters = json_array(), *switches = json_object();

	for (uint32_t i = 0; i < context->set_count; i++) {
		const struct gputop_counter_set *set = &context->sets[i];
		json_t *members = json_array();

		for (uint32_t c = 0; c < set->counter_count; c++)
			json_array_append_new(members, json_integer(set->counters[c]));
		json_array_append_new(sets,
				      gputop_api_merge(set_json(set->name, set->source),
						       json_pack("{so}", "counters", members)));
	}
	for (size_t i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++)
		json_object_set_new(switches, gputop_experiments[i].key,
				    json_boolean(experiments & (int32_t)gputop_experiments[i].bit));
	for (uint32_t i = 0; i < context->counter_count; i++)
		json_array_append_new(counters, counter_json(&context->counters[i]));
	json_object_set_new(json, "sets", sets);
	json_object_set_new(json, "set", gputop_json_text(wanted_set(stream)));
	json_object_set_new(json, "counters", counters);
	json_object_set_new(json, "experiments", switches);
}

static json_t *
stream_json(const struct gputop_stream *stream)
{
	const struct gputop_context *context = stream->context;
	size_t count = stream->frames.count;
	json_t *json = json_pack(
		"{sI so sI so sb sb sI so}", "id", (json_int_t)stream->id, "pid",
		context->pid ? json_integer(context->pid) : json_null(), "context",
		(json_int_t)context->number, "info", gputop_json_properties(&context->info),
		"ended", context->ended, "software", gputop_context_is_software(context), "frames",
		(json_int_t)(count ? gputop_stream_frame(stream, count - 1)->number : 0),
		"kept_from_s",
		gputop_json_time(context->session, stream->forgotten && count
							   ? gputop_stream_frame(stream, 0)->end_ns
							   : GPUTOP_UNKNOWN));

	const struct gputop_frame *timed = gputop_stream_timed_frame(stream);

	json_object_set_new(json, "gpu_time_doubt",
			    gputop_json_text(gputop_context_gpu_time_doubt(context)));
	json_object_set_new(json, "silent_s",
			    json_real((double)gputop_stream_silence_ns(stream) / 1e9));
	json_object_set_new(json, "idle", json_boolean(gputop_stream_rests(stream)));
	json_object_set_new(json, "timed_frame", timed ? json_integer(timed->number) : json_null());
	add_controls(json, stream);
	return json;
}

static json_t *
readings_json(const struct gputop_device *device)
{
	json_t *readings = json_array();

	for (uint32_t i = 0; i < device->reading_count; i++) {
		const struct gputop_device_reading *reading = &device->readings[i];
		json_t *json = json_pack(
			"{ss sb sb sb so so}", "kind", gputop_reading_kind_names[reading->kind],
			"main", i < GPUTOP_MAIN_READINGS, "current", reading->current, "per_second",
			reading->counter.aggregate == GPUTOP_AGGREGATE_SUM, "problem",
			gputop_json_text(reading->problem), "latest",
			gputop_json_number(
				gputop_device_sample_value(gputop_device_latest(device), i)));

		json_array_append_new(readings,
				      gputop_api_merge(counter_json(&reading->counter), json));
	}
	return readings;
}

static json_t *
device_json(const struct gputop_device_summary *latest, bool live)
{
	const struct gputop_device *device = latest->device;
	const char *set = live ? device->wanted_set : device->set;
	json_t *sets = json_array();

	for (size_t i = 0; i < device->sets.count; i++)
		json_array_append_new(
			sets, set_json(device->sets.items[i].key, device->sets.items[i].value));
	return gputop_api_merge(gputop_json_device(latest),
				json_pack("{so so so so}", "sets", sets, "set",
					  gputop_json_text(*set ? set : NULL), "set_problem",
					  gputop_json_text(device->set_problem), "readings",
					  readings_json(device)));
}

static json_t *
run_json(const struct gputop_web_run *run)
{
	const struct gputop_session *session = run->session;
	struct gputop_query whole = gputop_query_defaults();
	struct gputop_range range = gputop_query_range(&whole, session);
	struct gputop_devices_summary *latest = gputop_devices_summarize_latest(session->devices);
	json_t *streams = json_array(), *devices = json_array();

	for (const struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));)
		json_array_append_new(streams, stream_json(stream));
	for (size_t i = 0; i < latest->count; i++)
		json_array_append_new(devices, device_json(&latest->items[i], session->live));
	gputop_devices_summary_free(latest);
	return json_pack("{so so so so so sb so so so}", "name",
			 gputop_json_text(run->path ? basename(run->path) : NULL), "from_s",
			 gputop_json_time(session, range.begin_ns), "to_s",
			 gputop_json_time(session, range.end_ns), "properties",
			 gputop_json_properties(&session->run), "notices",
			 gputop_json_notices(session), "has_cpu", gputop_cpu_has_data(session->cpu),
			 "streams", streams, "devices", devices, "device_sources",
			 gputop_json_properties(&session->devices->sources));
}

static void
add_tables(json_t *answer)
{
	static const char *const kinds[] = { [GPUTOP_FIGURE_TIME] = "time",
					     [GPUTOP_FIGURE_GPU_TIME] = "gpu_time",
					     [GPUTOP_FIGURE_PART] = "part",
					     [GPUTOP_FIGURE_COUNT] = "count" };
	json_t *figures = json_array(), *experiments = json_array();

	for (size_t i = 0; i < GPUTOP_METRIC_COUNT; i++) {
		const struct gputop_metric_info *figure = &gputop_metrics[i];

		json_array_append_new(figures,
				      json_pack("{ss ss ss ss}", "key", figure->key, "label",
						figure->label, "unit", figure->unit, "kind",
						kinds[figure->kind]));
	}
	for (size_t i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++) {
		const struct gputop_experiment_info *each = &gputop_experiments[i];

		json_array_append_new(experiments,
				      json_pack("{ss ss ss sb}", "key", each->key, "label",
						each->label, "purpose", each->purpose, "alternates",
						each->alternates));
	}
	json_object_set_new(answer, "figures", figures);
	json_object_set_new(answer, "experiments", experiments);
}

/* The model's own words and bins, so that the page repeats none of them. */
static void
add_vocabulary(json_t *answer)
{
	json_t *verdicts = json_object(), *advice = json_object(), *edges = json_array();

	for (size_t i = 0; i < GPUTOP_VERDICT_COUNT; i++)
		json_object_set_new(verdicts, gputop_verdict_names[i],
				    json_string(gputop_verdict_labels[i]));
	for (enum gputop_cause cause = 0; cause < GPUTOP_CAUSE_COUNT; cause++)
		json_object_set_new(advice, gputop_causes[cause].key,
				    gputop_json_text(gputop_causes[cause].advice));
	for (unsigned bin = 0; bin <= GPUTOP_HISTOGRAM_BINS; bin++)
		json_array_append_new(edges, json_real(gputop_histogram_edge_ms(bin)));
	json_object_set_new(answer, "verdict_labels", verdicts);
	json_object_set_new(answer, "cause_advice", advice);
	json_object_set_new(answer, "histogram_edges_ms", edges);
}

int
gputop_api_session(const struct gputop_question *question, json_t *answer,
		   struct gputop_error *error)
{
	json_t *runs = json_array();

	(void)error;
	for (size_t i = 0; i < question->run_count; i++)
		json_array_append_new(runs, run_json(&question->runs[i]));
	gputop_api_merge(answer, json_pack("{si sb so}", "version", GPUTOP_JSON_VERSION, "live",
					   question->session->live, "runs", runs));
	add_vocabulary(answer);
	add_tables(answer);
	return 0;
}
