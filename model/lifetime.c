/*
 * Makes, commits and frees a session's parts. It is apart from session.c, which those parts call,
 * so that calls go one way.
 */
#include "model/cpu/cpu.h"
#include "model/device/devices.h"
#include "model/frames/analysis.h"
#include "model/frames/display.h"
#include "model/frames/shared_work.h"
#include "model/marks/marks.h"
#include "model/memory/memory.h"
#include "model/session.h"
#include "util/memory.h"

#include <stdlib.h>
#include <sys/param.h>

#define OUTPUT_LINES 2000
/* Enough for a graph of an ended context, and for a hitch's neighbours. */
#define MIN_KEPT_FRAMES 64
#define SIZED_FRAMES 16U

struct gputop_session *
gputop_session_new(const struct gputop_retention *retention)
{
	struct gputop_session *session = gputop_alloc(1, sizeof(*session));

	session->retention = *retention;
	session->range = GPUTOP_ALL_TIME;
	session->output = GPUTOP_SERIES_OF(char *);
	session->devices = gputop_devices_new(session);
	session->cpu = gputop_cpu_new(session);
	session->memory = gputop_memory_new(session);
	session->marks = gputop_marks_new(session);
	return session;
}

static void
release_line(void *line)
{
	free(*(char **)line);
}

static void
free_context(struct gputop_context *context)
{
	for (size_t i = 0; i < context->stream_count; i++)
		gputop_analysis_free(context->streams[i]->analysis);
	gputop_context_free(context);
}

void
gputop_session_free(struct gputop_session *session)
{
	if (!session)
		return;
	gputop_marks_free(session->marks);
	gputop_cpu_free(session->cpu);
	gputop_memory_free(session->memory);
	gputop_devices_free(session->devices);
	for (size_t i = 0; i < session->context_count; i++)
		free_context(session->contexts[i]);
	for (size_t i = 0; i < session->notice_count; i++)
		free(session->notices[i].text);
	gputop_series_free(&session->output, release_line);
	gputop_properties_free(&session->run);
	free(session->contexts);
	free(session->notices);
	free(session->consumers);
	free(session);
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

static size_t
frames_ever(const struct gputop_context *context)
{
	size_t frames = 0;

	for (size_t i = 0; i < context->stream_count; i++)
		frames += context->streams[i]->frames.count + context->streams[i]->forgotten;
	return frames;
}

static bool
is_committed(const struct gputop_context *context)
{
	for (size_t i = 0; i < context->stream_count; i++) {
		if (context->streams[i]->frames.fresh < context->streams[i]->frames.count)
			return false;
	}
	return true;
}

/* Forgets the oldest ended contexts that had at most `frames`, until the rest fit. */
static void
forget_contexts(struct gputop_session *session, size_t frames)
{
	size_t count = session->context_count, kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct gputop_context *context = session->contexts[i];

		if (session->context_count > session->retention.contexts && context->ended &&
		    !context->work.count && is_committed(context) &&
		    frames_ever(context) <= frames) {
			free_context(context);
			session->context_count--;
			session->forgotten_contexts++;
		} else {
			context->position = kept;
			session->contexts[kept++] = context;
		}
	}
}

/* Going by its latest frames. A game's passes make a frame a hundred times larger. */
static size_t
bytes_per_frame(const struct gputop_stream *stream)
{
	size_t count = MIN(stream->frames.fresh, SIZED_FRAMES), bytes = 0;

	for (size_t i = stream->frames.fresh - count; i < stream->frames.fresh; i++)
		bytes += gputop_frame_bytes(gputop_stream_frame(stream, i));
	return count ? bytes / count + 1 : 1;
}

static size_t
held_frames(const struct gputop_stream *stream)
{
	int64_t held_ns = stream->context->session->held_ns;

	return held_ns ? MIN(gputop_stream_search(stream, held_ns), stream->frames.fresh) : 0;
}

void
gputop_session_hold(struct gputop_session *session, int64_t until_ns)
{
	for (struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));) {
		size_t held = held_frames(stream);

		/* The gap after them would pass for lost frames. */
		if (held && held < stream->frames.count &&
		    stream->forgotten + held <= stream->searched &&
		    gputop_stream_frame(stream, held)->number -
				    gputop_stream_frame(stream, held - 1)->number >
			    MIN_KEPT_FRAMES / 4) {
			gputop_series_drop(&stream->frames, held, gputop_frame_release);
			stream->forgotten += held;
		}
	}
	session->held_ns = until_ns;
}

static void
trim_stream(struct gputop_stream *stream, size_t keep)
{
	struct gputop_series *frames = &stream->frames;
	size_t held = held_frames(stream);
	/* With no capacity of its own, this part of the series is never moved elsewhere. */
	struct gputop_series later = { .items = gputop_series_at(frames, held),
				       .item_size = frames->item_size,
				       .count = frames->count - held,
				       .fresh = frames->fresh - held };
	size_t dropped = gputop_series_trim(held ? &later : frames, keep, gputop_frame_release);

	stream->forgotten += dropped;
	if (held) {
		frames->count -= dropped;
		frames->fresh -= dropped;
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
	while ((stream = gputop_session_next_stream(session, stream))) {
		size_t unsearched = stream->forgotten + stream->frames.count - stream->searched;
		size_t share = session->retention.frames;

		if (session->retention.frame_bytes)
			share = MIN(share,
				    session->retention.frame_bytes / bytes_per_frame(stream));
		trim_stream(stream, share / sharers + MIN_KEPT_FRAMES + unsearched);
	}
}

/* Frames that may yet gain something count as unsettled. Returns how many for each stream. */
static size_t *
hold_frames(struct gputop_session *session)
{
	struct gputop_stream *stream = NULL;
	size_t *held = NULL, count = 0;

	while ((stream = gputop_session_next_stream(session, stream)))
		stream->hold_ns =
			MIN(session->cpu->waits.complete_ns, gputop_display_hold_ns(stream));
	gputop_shared_work_place(session);
	while ((stream = gputop_session_next_stream(session, stream))) {
		size_t end = gputop_stream_settled_end(stream), first = end;

		if (stream->hold_ns != INT64_MAX)
			first = MAX(gputop_stream_search(stream, stream->hold_ns),
				    stream->frames.fresh);
		stream->unsettled += *GPUTOP_APPEND(held, count) = first < end ? end - first : 0;
	}
	return held;
}

void
gputop_session_commit(struct gputop_session *session)
{
	size_t *held = hold_frames(session), position = 0;

	for (size_t i = 0; i < session->consumer_count; i++)
		session->consumers[i].consume(session, session->consumers[i].data);

	/* Hitches look up their stacks, so they go before the CPU samples are trimmed. */
	for (struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));) {
		gputop_analysis_commit(stream);
		stream->frames.fresh = gputop_stream_settled_end(stream);
		stream->unsettled -= held[position++];
		for (uint32_t i = 0; stream->context->changed && i < stream->context->shader_count;
		     i++)
			stream->context->shaders[i].changed = false;
		stream->context->changed = false;
	}
	free(held);
	gputop_devices_commit(session->devices);
	gputop_cpu_commit(session->cpu);
	gputop_memory_commit(session->memory);
	gputop_marks_commit(session->marks);
	session->changed = false;
	session->output.fresh = session->output.count;

	gputop_series_trim(&session->output, OUTPUT_LINES, release_line);
	trim_streams(session);
	for (size_t frames = 0;
	     session->context_count > session->retention.contexts && frames < SIZE_MAX / 16;
	     frames = frames * 8 + 1)
		forget_contexts(session, frames);
}
