/* /api/frame: all that is known of one frame. /api/shader: the source of one shader. */
#include "model/frames/idle.h"
#include "model/marks/wall_clock.h"
#include "model/memory/memory.h"
#include "model/viewing.h"
#include "web/api/api.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static json_t *
ms_json(int64_t ns)
{
	return gputop_json_number(gputop_ns_to_ms(ns));
}

static json_t *
call_json(const struct gputop_context *context, const struct gputop_frame_call *call)
{
	return json_pack(
		"{so so ss so so so so}", "object",
		gputop_json_text(call->object ? gputop_context_name(context, call->object - 1)
					      : NULL),
		"name", gputop_json_text(gputop_context_name(context, call->name)), "class",
		gputop_call_class_names[call->call_class], "count",
		gputop_json_integer(call->count), "total_ms", ms_json(call->total_ns), "longest_ms",
		ms_json(call->longest_ns), "bytes", gputop_json_integer(call->bytes));
}

static json_t *
pass_json(const struct gputop_context *context, const struct gputop_frame_pass *run)
{
	const struct gputop_pass *pass = &context->passes[run->pass];

	return json_pack("{so sI so so}", "name",
			 gputop_json_text(gputop_context_name(context, pass->name)), "depth",
			 (json_int_t)pass->depth, "cpu_ms", ms_json(run->cpu_ns), "gpu_ms",
			 ms_json(run->gpu_ns));
}

static json_t *
draw_json(const struct gputop_context *context, const struct gputop_frame_draw *draw)
{
	const char *target =
		draw->target == GPUTOP_NONE ? NULL : gputop_context_name(context, draw->target);
	const char *shader =
		draw->shader == GPUTOP_NONE ? NULL : context->shaders[draw->shader].name;

	return json_pack("{so so so so so}", "call",
			 gputop_json_text(gputop_context_name(context, draw->call)), "target",
			 gputop_json_text(target), "shader", gputop_json_text(shader), "vertices",
			 gputop_json_integer(draw->vertices), "gpu_ms", ms_json(draw->gpu_ns));
}

static void
add_detail(json_t *answer, const struct gputop_context *context, const struct gputop_frame *frame)
{
	const struct gputop_frame_detail *detail = frame->detail;
	json_t *calls = json_array(), *passes = json_array(), *counters = json_object();
	json_t *draws = json_array();

	for (uint32_t i = 0; detail && i < detail->draw_count; i++)
		json_array_append_new(draws, draw_json(context, &detail->draws[i]));
	json_object_set_new(answer, "timed_draws", draws);
	for (uint32_t i = 0; detail && i < detail->call_count; i++)
		json_array_append_new(calls, call_json(context, &detail->calls[i]));
	for (uint32_t i = 0; detail && i < detail->pass_count; i++)
		json_array_append_new(passes, pass_json(context, &detail->passes[i]));
	for (uint32_t i = 0; i < context->counter_count; i++) {
		double value = gputop_context_counter_value(context, frame, i);

		if (isfinite(value))
			json_object_set_new(counters, context->counters[i].name, json_real(value));
	}
	gputop_api_merge(answer, json_pack("{so so so}", "calls", calls, "passes", passes,
					   "counters", counters));
}

static json_t *
hitch_json(const struct gputop_stream *stream, size_t index)
{
	struct gputop_hitch hitch = { 0 };
	json_t *json;

	if (!gputop_hitch_holding(stream, index, &hitch))
		return json_null();
	gputop_hitch_add_stack(stream, &hitch);
	json = gputop_json_hitch(stream->context, &hitch);
	gputop_hitch_free_stack(&hitch);
	return json;
}

int
gputop_api_frame(const struct gputop_question *question, json_t *answer, struct gputop_error *error)
{
	int64_t number = question->query->frame;
	const struct gputop_frame *frame;
	struct gputop_stream *stream;
	int result = gputop_query_stream(question->query, question->session, &stream, error);
	size_t index;

	if (result < 0)
		return result;
	if (number == GPUTOP_UNKNOWN)
		return gputop_fail(error, -EINVAL, "this needs frame, a number");
	index = gputop_series_search(&stream->frames, offsetof(struct gputop_frame, number),
				     number);
	if (index == stream->frames.count || gputop_stream_frame(stream, index)->number != number)
		return gputop_fail(error, -ENOENT, "frame %" PRId64 " %s", number,
				   index == 0 && stream->forgotten ? "has left memory"
								   : "was not recorded");
	frame = gputop_stream_frame(stream, index);
	json_object_set_new(answer, "frame", json_integer(number));
	json_object_set_new(answer, "time_s", gputop_json_time(question->session, frame->end_ns));
	for (enum gputop_metric metric = 0; metric < GPUTOP_METRIC_COUNT; metric++)
		json_object_set_new(answer, gputop_metrics[metric].key,
				    gputop_json_number(gputop_frame_metric(frame, metric)));
	json_object_set_new(answer, "time_of_day",
			    json_string(gputop_wall_clock(question->session, frame->end_ns).time));
	json_object_set_new(answer, "idle",
			    json_boolean(gputop_frame_is_rest(stream->context, frame)));
	add_detail(answer, stream->context, frame);
	json_object_set_new(answer, "hitch", hitch_json(stream, index));
	return 0;
}

int
gputop_api_shader(const struct gputop_question *question, json_t *answer,
		  struct gputop_error *error)
{
	const char *hash = question->query->name;
	const struct gputop_shader_source *stages;
	json_t *list;
	size_t count;

	if (strlen(hash) != 16 || hash[strspn(hash, "0123456789abcdef")])
		return gputop_fail(error, -EINVAL, "this needs name, a shader's hash");
	stages = gputop_shader_sources_find(&question->session->memory->sources,
					    strtoull(hash, NULL, 16), &count);
	list = json_array();
	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_pack("{so so}", "stage",
						      gputop_json_text(stages[i].stage), "text",
						      gputop_json_text(stages[i].text)));
	json_object_set_new(answer, "stages", list);
	return 0;
}
