#include "wrapper/core/stopwatch.h"

/* A single beat this long ago did not just happen to fall in a short call. */
#define PROOF_NS (GPUTOP_NS_PER_MS / 2)

int64_t
gputop_stopwatch_read(struct gputop_stopwatch *watch, struct gputop_channel_header *header)
{
	if (header->has_beaten)
		header->has_beaten = false;
	watch->heartbeat = atomic_load_explicit(&header->heartbeat, memory_order_acquire);
	return watch->read_ns = gputop_now_ns();
}

/*
 * A stalled call began after the last reading of the clock, and before the first beat after that.
 * Calls are only watched where they come thick and fast, so it is taken to begin at the reading.
 */
struct gputop_interval
gputop_stopwatch_stop(struct gputop_stopwatch *watch, const struct gputop_channel *channel,
		      int64_t begin_ns)
{
	if (begin_ns != GPUTOP_WATCHED)
		return (struct gputop_interval){ begin_ns,
						 gputop_stopwatch_read(watch, channel->header) };

	struct gputop_stopwatch before = *watch;
	int64_t end_ns = gputop_stopwatch_read(watch, channel->header);
	int64_t beat_ns =
		atomic_load_explicit(&channel->header->heartbeat_ns, memory_order_relaxed);
	bool has_stalled = watch->heartbeat - before.heartbeat > 1 ||
			   (beat_ns >= before.read_ns && beat_ns < end_ns - PROOF_NS);

	watch->weight = 0;
	return (struct gputop_interval){ has_stalled ? before.read_ns : end_ns, end_ns };
}
