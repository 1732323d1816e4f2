#include "launcher/memory/feed.h"

#include "launcher/cpu/cpu.h"
#include "model/memory/decoder.h"
#include "util/memory.h"

#include <stdlib.h>

#define CENSUS_INTERVAL_NS (250 * GPUTOP_NS_PER_MS)

struct feed {
	struct gputop_memory_decoder decoder; /* first: unwind() is given its address */
	struct gputop_live *live;
	const struct gputop_object_board *board;
	int64_t counted_ns;
};

static uint32_t
unwind(const struct gputop_memory_decoder *decoder, const struct gputop_object_stack_record *record,
       size_t stack_bytes)
{
	return gputop_cpu_stack_of_snapshot(((const struct feed *)decoder)->live,
					    decoder->process->pid, record->registers, record->stack,
					    stack_bytes);
}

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
	feed->decoder.frame_limit = live->frame_limit;
	feed->decoder.unwind = unwind;
	feed->live = live;
	feed->board = (const void *)(channel->catalog + channel->layout.catalog_bytes -
				     GPUTOP_OBJECT_BOARD_BYTES);
	return feed;
}

/* The process's latest, or one with no number and no time. */
static struct gputop_frame
last_frame(const struct feed *feed)
{
	const struct gputop_session *session = feed->live->session;
	struct gputop_frame latest = { .end_ns = GPUTOP_UNKNOWN };

	for (const struct gputop_stream *stream = NULL;
	     (stream = gputop_session_next_stream(session, stream));) {
		size_t count = stream->frames.count;

		if (stream->context->pid == feed->decoder.process->pid && count > 0 &&
		    gputop_stream_frame(stream, count - 1)->end_ns > latest.end_ns)
			latest = *gputop_stream_frame(stream, count - 1);
	}
	return latest;
}

/* The first census past the deadline stands for the run's end, and is the last. */
static bool
is_over(const struct feed *feed)
{
	return feed->counted_ns >= feed->live->deadline_ns;
}

static void
count(struct feed *feed, const struct gputop_ring *ring)
{
	int64_t now_ns = gputop_now_ns(), deadline_ns = feed->live->deadline_ns;
	bool is_last = now_ns >= deadline_ns;

	if (!is_over(feed) && gputop_memory_decoder_count(
				      &feed->decoder, feed->board, is_last ? NULL : ring,
				      is_last ? deadline_ns - 1 : now_ns, last_frame(feed).end_ns))
		feed->counted_ns = now_ns;
}

static void
read_record(const struct gputop_record *record, void *state)
{
	struct feed *feed = state;

	if (record->type != GPUTOP_OBJECT_RECORD_CENSUS || !is_over(feed))
		gputop_memory_decoder_read(record, &feed->decoder);
}

static void
on_drained(void *state, struct gputop_channel *channel, int64_t lost_bytes)
{
	struct feed *feed = state;
	int64_t now_ns = gputop_now_ns();

	if (lost_bytes > 0)
		gputop_memory_decoder_lost(&feed->decoder);
	if (now_ns - feed->counted_ns >= CENSUS_INTERVAL_NS || now_ns >= feed->live->deadline_ns)
		count(feed, &channel->ring);
}

/* The first count is of the last frame's end, and the second of what has happened since. */
static void
close_feed(void *state)
{
	struct feed *feed = state;
	struct gputop_frame last = last_frame(feed);

	count(feed, NULL);
	gputop_memory_decoder_extend(&feed->decoder, feed->board, last.end_ns, last.number);
	count(feed, NULL);
	gputop_memory_decoder_finish(&feed->decoder);
	free(feed);
}

const struct gputop_decoder gputop_memory_feed_decoder = {
	.kind = GPUTOP_CHANNEL_OBJECTS,
	.open = open_feed,
	.record = read_record,
	.drained = on_drained,
	.close = close_feed,
};
