#include "model/viewing.h"

#include "model/marks/marks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A viewer looks several times a second. */
#define LOOK_BACK_FRAMES 16384U

int64_t
gputop_stream_silence_ns(const struct gputop_stream *stream)
{
	const struct gputop_session *session = stream->context->session;
	const struct gputop_frame *last;
	int64_t silence_ns;

	if (!session->live || stream->context->ended || stream->frames.count == 0)
		return 0;
	last = gputop_stream_frame(stream, stream->frames.count - 1);
	silence_ns = session->end_ns - last->end_ns;
	return silence_ns > GPUTOP_NS_PER_S && silence_ns / 2 > last->frame_ns ? silence_ns : 0;
}

bool
gputop_stream_rests(const struct gputop_stream *stream)
{
	struct gputop_hitch hitch;
	int64_t idle_ns;

	return !gputop_hitch_find_last(stream, &hitch, &idle_ns) && idle_ns > 0;
}

bool
gputop_hitch_holding(const struct gputop_stream *stream, size_t index, struct gputop_hitch *hitch)
{
	const struct gputop_frame *frame = gputop_stream_frame(stream, index);
	struct gputop_hitch inner;
	unsigned quick = 0;

	/* Several far quicker frames in a row are from before any stretch that holds this one. */
	for (size_t back = 0;
	     back <= index && back < GPUTOP_MAX_STRETCH_FRAMES && quick < GPUTOP_HITCH_NEIGHBOURS;
	     back++) {
		const struct gputop_frame *first = frame - back;

		if (frame->end_ns - first->end_ns > GPUTOP_MAX_STRETCH_NS)
			break;
		quick = first->frame_ns < frame->frame_ns / 2 ? quick + 1 : 0;
		if (gputop_hitch_length(stream, index - back) <= back ||
		    !gputop_hitch_find(stream, index - back, hitch))
			continue;
		if (gputop_hitch_find_inside(stream, index, hitch, &inner))
			*hitch = inner;
		return true;
	}
	return false;
}

void
gputop_hitch_free_stack(struct gputop_hitch *hitch)
{
	while (hitch->stack_depth > 0)
		free(hitch->stack[--hitch->stack_depth]);
	free(hitch->stack);
	hitch->stack = NULL;
}

const struct gputop_frame *
gputop_stream_timed_frame(const struct gputop_stream *stream)
{
	size_t count = stream->frames.count;

	for (size_t back = 1; back <= count && back <= LOOK_BACK_FRAMES; back++) {
		const struct gputop_frame *frame = gputop_stream_frame(stream, count - back);

		if (frame->detail && frame->detail->draw_count > 0)
			return frame;
	}
	return NULL;
}

bool
gputop_takes_experiments(const struct gputop_context *context)
{
	return strcmp(gputop_context_info(context, GPUTOP_INFO_API, ""), "vulkan") != 0;
}

struct gputop_label
gputop_mark_now(struct gputop_session *session, const char *name)
{
	struct gputop_label label;

	snprintf(label.text, sizeof(label.text), "mark %zu",
		 session->marks->series[GPUTOP_MARK_USER].count + 1);
	if (*name)
		snprintf(label.text, sizeof(label.text), "%s", name);
	else
		name = label.text;
	gputop_marks_add(session->marks, GPUTOP_MARK_USER, gputop_now_ns(), name, strlen(name));
	return label;
}
