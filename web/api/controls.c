/* The routes that change what is measured. */
#include "model/device/match.h"
#include "model/viewing.h"
#include "protocol/channel.h"
#include "web/api/api.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static int
find_running(const struct gputop_question *question, struct gputop_stream **stream,
	     struct gputop_error *error)
{
	int result = gputop_query_stream(question->query, question->session, stream, error);

	if (result == 0 && (!question->session->live || (*stream)->context->ended))
		return gputop_fail(error, -EBUSY, "that context is no longer running");
	return result;
}

static int
select_context_set(const struct gputop_question *question, struct gputop_error *error)
{
	const char *name = question->query->set;
	struct gputop_context *context;
	struct gputop_stream *stream;
	int result = find_running(question, &stream, error);

	if (result < 0)
		return result;
	context = stream->context;
	if (!*name) {
		context->controls.counter_set = GPUTOP_NO_COUNTER_SET;
		return 0;
	}
	for (uint32_t i = 0; i < context->set_count; i++) {
		if (strcmp(context->sets[i].name, name) == 0) {
			context->controls.counter_set = (int32_t)i;
			return 0;
		}
	}
	return gputop_fail(error, -ENOENT, "that context has no counter set '%s'", name);
}

static int
select_device_set(const struct gputop_question *question, struct gputop_error *error)
{
	const struct gputop_devices *devices = question->session->devices;
	const struct gputop_query *query = question->query;

	if (!question->session->live)
		return gputop_fail(error, -EBUSY, "this run is over");
	for (size_t i = 0; i < devices->count; i++) {
		struct gputop_device *device = devices->items[i];
		const char *name = *query->set ? gputop_device_find_set(device, query->set) : "";

		if (device->number != query->device)
			continue;
		if (!name)
			return gputop_fail(error, -ENOENT, "that device has no counter set '%s'",
					   query->set);
		gputop_device_want_set(device, name);
		return 0;
	}
	return gputop_fail(error, -ENOENT, "there is no device %" PRId64, query->device);
}

int
gputop_api_counter_set(const struct gputop_question *question, json_t *answer,
		       struct gputop_error *error)
{
	(void)answer;
	if (!question->query->has_set)
		return gputop_fail(error, -EINVAL, "this needs set: a name, or empty for none");
	return question->query->device == GPUTOP_UNKNOWN ? select_context_set(question, error)
							 : select_device_set(question, error);
}

int
gputop_api_experiments(const struct gputop_question *question, json_t *answer,
		       struct gputop_error *error)
{
	struct gputop_stream *stream;
	int result = find_running(question, &stream, error);
	int32_t bits;

	(void)answer;
	if (result < 0)
		return result;
	if (!gputop_takes_experiments(stream->context))
		return gputop_fail(error, -EBUSY, "experiments work on OpenGL only");
	bits = gputop_api_wanted_experiments(stream);
	for (size_t i = 0; i < GPUTOP_EXPERIMENT_COUNT; i++) {
		int32_t bit = gputop_experiments[i].bit;

		if (question->query->experiments[i] != GPUTOP_UNKNOWN)
			bits = question->query->experiments[i] ? bits | bit : bits & ~bit;
	}
	stream->context->controls.experiments = bits;
	return 0;
}

int
gputop_api_time_draws(const struct gputop_question *question, json_t *answer,
		      struct gputop_error *error)
{
	struct gputop_stream *stream;
	int result = find_running(question, &stream, error);

	(void)answer;
	if (result == 0)
		stream->context->controls.draw_requests++;
	return result;
}

int
gputop_api_mark(const struct gputop_question *question, json_t *answer, struct gputop_error *error)
{
	const char *name = question->query->name;

	if (!question->session->live)
		return gputop_fail(error, -EBUSY, "this run is over");
	json_object_set_new(answer, "name",
			    gputop_json_text(gputop_mark_now(question->session, name).text));
	return 0;
}

int32_t
gputop_api_wanted_experiments(const struct gputop_stream *stream)
{
	if (stream->context->controls.experiments != GPUTOP_CONTROL_UNSET)
		return stream->context->controls.experiments;
	return stream->frames.count
		       ? gputop_stream_frame(stream, stream->frames.count - 1)->experiments
		       : 0;
}
