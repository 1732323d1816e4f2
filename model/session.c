#include "model/session.h"

#include "model/cpu/cpu.h"
#include "model/device/devices.h"
#include "model/frames/analysis.h"
#include "model/text.h"
#include "util/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OUTPUT_LINES 2000
#define MAX_LINE_BYTES 4096
/* Enough for a graph of an ended context, and for a hitch's neighbours. */
#define MIN_KEPT_FRAMES 64

const struct gputop_retention gputop_retain_live = {
	.frames = 1 << 16,
	.exact_values = 1 << 14,
	.contexts = 256,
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

struct gputop_session *
gputop_session_new(const struct gputop_retention *retention)
{
	struct gputop_session *session = gputop_alloc(1, sizeof(*session));

	session->retention = *retention;
	session->range = GPUTOP_ALL_TIME;
	session->output = GPUTOP_SERIES_OF(char *);
	session->devices = gputop_devices_new(session);
	session->cpu = gputop_cpu_new(session);
	return session;
}

static void
release_line(void *line)
{
	free(*(char **)line);
}

void
gputop_session_free(struct gputop_session *session)
{
	if (!session)
		return;
	gputop_cpu_free(session->cpu);
	gputop_devices_free(session->devices);
	for (size_t i = 0; i < session->context_count; i++)
		gputop_context_free(session->contexts[i]);
	for (size_t i = 0; i < session->notice_count; i++)
		free(session->notices[i].text);
	gputop_series_free(&session->output, release_line);
	gputop_properties_free(&session->run);
	free(session->contexts);
	free(session->notices);
	free(session->consumers);
	free(session);
}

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
	va_list arguments;

	if (session->notice_count == GPUTOP_MAX_NOTICES)
		return;
	va_start(arguments, format);
	vsnprintf(bytes, sizeof(bytes), format, arguments);
	va_end(arguments);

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

struct gputop_context *
gputop_session_add_context(struct gputop_session *session, int32_t pid, uint32_t number,
			   int64_t created_ns)
{
	struct gputop_context *context = gputop_context_new(session);
	size_t at = session->context_count;

	context->pid = pid;
	context->number = number;
	context->created_ns = created_ns;

	/* A context is announced when it is first used, which can be out of order. */
	(void)GPUTOP_APPEND(session->contexts, session->context_count);
	for (; at && session->contexts[at - 1]->created_ns > created_ns; at--) {
		session->contexts[at] = session->contexts[at - 1];
		session->contexts[at]->position = at;
	}
	session->contexts[at] = context;
	context->position = at;
	return context;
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

static size_t
frames_ever(const struct gputop_context *context)
{
	size_t frames = 0;

	for (size_t i = 0; i < context->stream_count; i++)
		frames += context->streams[i]->frames.count + context->streams[i]->forgotten;
	return frames;
}

/* Forgets the oldest ended contexts that had at most `frames`, until the rest fit. */
static void
forget_contexts(struct gputop_session *session, size_t frames)
{
	size_t count = session->context_count, kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct gputop_context *context = session->contexts[i];

		if (session->context_count > session->retention.contexts && context->ended &&
		    frames_ever(context) <= frames) {
			gputop_context_free(context);
			session->context_count--;
			session->forgotten_contexts++;
		} else {
			context->position = kept;
			session->contexts[kept++] = context;
		}
	}
}

static void
trim_streams(struct gputop_session *session)
{
	struct gputop_stream *stream = NULL;
	size_t sharers = 0;

	while ((stream = gputop_session_next_stream(session, stream)))
		sharers += stream->frames.count > MIN_KEPT_FRAMES;
	if (!sharers)
		return;

	size_t share = session->retention.frames / sharers + MIN_KEPT_FRAMES;
	while ((stream = gputop_session_next_stream(session, stream)))
		stream->forgotten += gputop_series_trim(&stream->frames, share + stream->unsettled,
							gputop_frame_release);
}

void
gputop_session_commit(struct gputop_session *session)
{
	for (size_t i = 0; i < session->consumer_count; i++)
		session->consumers[i].consume(session, session->consumers[i].data);

	/* Hitches look up their stacks, so they go before the CPU samples are trimmed. */
	for (struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));) {
		gputop_analysis_commit(stream);
		stream->frames.fresh = gputop_stream_settled_end(stream);
		stream->context->changed = false;
	}
	gputop_devices_commit(session->devices);
	gputop_cpu_commit(session->cpu);
	session->changed = false;
	session->output.fresh = session->output.count;

	gputop_series_trim(&session->output, OUTPUT_LINES, release_line);
	trim_streams(session);
	for (size_t frames = 0;
	     session->context_count > session->retention.contexts && frames < SIZE_MAX / 16;
	     frames = frames * 8 + 1)
		forget_contexts(session, frames);
}
