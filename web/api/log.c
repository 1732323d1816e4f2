/* /api/log: the drivers' messages, and the program's last lines. */
#include "web/api/api.h"

static json_t *
message_json(const struct gputop_context *context, const struct gputop_message *message)
{
	const struct gputop_session *session = context->session;

	return json_pack(
		"{so so so so so so so sI sI}", "streams", json_array(), "text",
		gputop_json_text(message->text), "count", gputop_json_integer(message->count),
		"first_frame", gputop_json_integer(message->first_frame), "last_frame",
		gputop_json_integer(message->last_frame), "first_s",
		gputop_json_time(session, message->first_ns), "last_s",
		gputop_json_time(session, message->last_ns), "gl_type",
		(json_int_t)message->gl_type, "gl_severity", (json_int_t)message->gl_severity);
}

static void
add_messages(json_t *messages, const struct gputop_context *context)
{
	for (uint32_t i = 0; i < context->message_count; i++) {
		json_t *json = message_json(context, &context->messages[i]);

		for (size_t s = 0; s < context->stream_count; s++)
			json_array_append_new(json_object_get(json, "streams"),
					      json_integer(context->streams[s]->id));
		json_array_append_new(messages, json);
	}
}

int
gputop_api_log(const struct gputop_question *question, json_t *answer, struct gputop_error *error)
{
	const struct gputop_session *session = question->session;
	json_t *messages = json_array(), *output = json_array();
	char *const *line;

	(void)error;
	for (size_t i = 0; i < session->context_count; i++)
		add_messages(messages, session->contexts[i]);
	GPUTOP_SERIES_EACH(line, &session->output)
		json_array_append_new(output, gputop_json_text(*line));
	gputop_api_merge(answer, json_pack("{so so}", "messages", messages, "output", output));
	return 0;
}
