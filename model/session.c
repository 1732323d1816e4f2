#include "model/session.h"

#include "model/text.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LINE_BYTES 4096

const struct gputop_retention gputop_retain_live = {
	.frames = 1 << 16,
	.exact_values = 1 << 14,
	.contexts = 256,
	.frame_bytes = 16 << 20,
};

const struct gputop_retention gputop_retain_totals = {
	.frames = 1 << 12,
	.exact_values = 1 << 21,
	.contexts = 1 << 18,
};

const struct gputop_retention gputop_retain_all = {
	.frames = SIZE_MAX / 1024,
	.exact_values = 1 << 21,
	.contexts = 1 << 18,
};

void
gputop_session_set(struct gputop_session *session, const char *key, const char *value)
{
	gputop_properties_set(&session->run, key, value);
	session->changed = true;
}

void
gputop_session_notice(struct gputop_session *session, enum gputop_topic topic, const char *format,
		      ...)
{
	char bytes[MAX_LINE_BYTES];

	if (session->notice_count == GPUTOP_MAX_NOTICES)
		return;
	GPUTOP_FORMAT_ARGUMENTS(bytes, format);

	char *text = gputop_text_clean(bytes, sizeof(bytes));
	for (size_t i = 0; i < session->notice_count; i++) {
		if (!strcmp(session->notices[i].text, text)) {
			free(text);
			return;
		}
	}
	*GPUTOP_APPEND(session->notices, session->notice_count) =
		(struct gputop_notice){ topic, text };
	session->changed = true;
}

void
gputop_session_add_output(struct gputop_session *session, const char *line, size_t size)
{
	*(char **)gputop_series_append(&session->output) =
		gputop_text_clean(line, size < MAX_LINE_BYTES ? size : MAX_LINE_BYTES);
}

struct gputop_stream *
gputop_session_next_stream(const struct gputop_session *session, const struct gputop_stream *stream)
{
	size_t position = 0;

	if (stream) {
		const struct gputop_context *context = stream->context;

		for (size_t i = 1; i < context->stream_count; i++) {
			if (context->streams[i - 1] == stream)
				return context->streams[i];
		}
		position = context->position + 1;
	}
	return position < session->context_count ? session->contexts[position]->streams[0] : NULL;
}

struct gputop_stream *
gputop_session_find_stream(const struct gputop_session *session, uint32_t id)
{
	struct gputop_stream *stream = gputop_session_next_stream(session, NULL);

	while (stream && stream->id != id)
		stream = gputop_session_next_stream(session, stream);
	return stream;
}

void
gputop_session_add_consumer(struct gputop_session *session, struct gputop_consumer consumer)
{
	*GPUTOP_APPEND(session->consumers, session->consumer_count) = consumer;
}

void
gputop_session_remove_consumer(struct gputop_session *session, const void *data)
{
	size_t kept = 0;

	for (size_t i = 0; i < session->consumer_count; i++) {
		if (session->consumers[i].data != data)
			session->consumers[kept++] = session->consumers[i];
	}
	session->consumer_count = kept;
}
