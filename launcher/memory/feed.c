#include "launcher/memory/feed.h"

#include "model/memory/decoder.h"
#include "util/memory.h"

#include <stdlib.h>

/* A short run needs its censuses close together, and a long one a small capture. */
#define CENSUSES_PER_AGE 24
#define MAX_INTERVAL_NS (500 * GPUTOP_NS_PER_MS)
#define LOADING_INTERVAL_NS (50 * GPUTOP_NS_PER_MS)

struct feed {
	struct gputop_memory_decoder decoder; /* first: it is the record handler's data */
	struct gputop_live *live;
	const struct gputop_object_board *board;
	int64_t counted_ns;
	int64_t first_frame_ns; /* 0 before that */
	bool is_over;           /* the run has reached its limit, and the last census is taken */
};

static void *
open_feed(struct gputop_live *live, struct gputop_channel *channel, pid_t pid)
{
	struct gputop_memory *memory = live->session->memory;

	if (channel->layout.catalog_bytes < GPUTOP_OBJECT_BOARD_BYTES)
		return NULL;

	struct gputop_memory_process *process = gputop_memory_add_process(memory, pid);
	if (!process)
		return NULL;

	struct feed *feed = gputop_alloc(1, sizeof(*feed));
	feed->decoder.memory = memory;
	feed->decoder.process = process;
	feed->live = live;
	feed->board = (const void *)(channel->catalog + channel->layout.catalog_bytes -
				     GPUTOP_OBJECT_BOARD_BYTES);
	return feed;
}

static int64_t
last_frame_end_ns(const struct gputop_session *session, int32_t pid)
{
	int64_t end_ns = GPUTOP_UNKNOWN;

	for (const struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));) {
		if (stream->context->pid != pid || stream->frames.count == 0)
			continue;

		const struct gputop_frame *last =
			gputop_stream_frame(stream, stream->frames.count - 1);
		if (last->end_ns > end_ns)
			end_ns = last->end_ns;
	}
	return end_ns;
}

static bool
is_run_over(const struct gputop_live *live, int64_t now_ns)
{
	return live->passed_frame_limit || now_ns >= live->deadline_ns;
}

static void
count(struct feed *feed, int64_t now_ns)
{
	struct gputop_session *session = feed->live->session;

	gputop_memory_decoder_count(&feed->decoder, feed->board, now_ns,
				    last_frame_end_ns(session, feed->decoder.process->pid));
	feed->counted_ns = now_ns;
	if (!feed->first_frame_ns && feed->decoder.last_frame_end > 0)
		feed->first_frame_ns = now_ns;
}

static void
on_drained(void *state, struct gputop_channel *channel, int64_t lost_bytes)
{
	struct feed *feed = state;
	int64_t now_ns = gputop_now_ns();
	int64_t interval_ns = feed->first_frame_ns
				      ? (now_ns - feed->first_frame_ns) / CENSUSES_PER_AGE
				      : LOADING_INTERVAL_NS;

	(void)channel;
	if (lost_bytes > 0)
		gputop_memory_decoder_lost(&feed->decoder);
	if (feed->is_over)
		return;
	feed->is_over = is_run_over(feed->live, now_ns);
	if (feed->is_over ||
	    now_ns - feed->counted_ns >=
		    (interval_ns < MAX_INTERVAL_NS ? interval_ns : MAX_INTERVAL_NS))
		count(feed,
		      now_ns < feed->live->deadline_ns ? now_ns : feed->live->deadline_ns - 1);
}

/* The first count is of the last frame's end, and the second of what has happened since. */
static void
close_feed(void *state)
{
	struct feed *feed = state;

	for (int i = 0; i < 2 && !feed->is_over; i++)
		count(feed, gputop_now_ns());
	gputop_memory_decoder_finish(&feed->decoder);
	free(feed);
}

const struct gputop_decoder gputop_memory_feed_decoder = {
	.kind = GPUTOP_CHANNEL_OBJECTS,
	.open = open_feed,
	.record = gputop_memory_decoder_read,
	.drained = on_drained,
	.close = close_feed,
};
