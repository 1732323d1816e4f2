#include "wrapper/core/stopwatch.h"

/* A single beat this long ago did not just happen to fall in a short call. */
#define PROOF_NS (GPUTOP_NS_PER_MS / 2)

/*
 * A stalled call began after the last reading of the clock, and before the first beat after that.
 * Calls are only watched where they come thick and fast, so it is taken to begin at the reading.
 */
struct gputop_interval
gputop_stopwatch_stop(struct gputop_stopwatch *watch, const struct gputop_channel *channel,
		      int64_t begin_ns)
{
	const struct gputop_channel_header *header = channel->header;
	uint32_t heartbeat = atomic_load_explicit(&header->heartbeat, memory_order_acquire);
	struct gputop_interval call = { begin_ns, gputop_now_ns() };

	if (begin_ns == GPUTOP_WATCHED) {
		int64_t beat_ns = atomic_load_explicit(&header->heartbeat_ns, memory_order_relaxed);
		bool has_stalled = heartbeat - watch->heartbeat > 1 ||
				   (beat_ns >= watch->read_ns && beat_ns < call.end_ns - PROOF_NS);

		call.begin_ns = has_stalled ? watch->read_ns : call.end_ns;
		watch->weight = 0;
	}
	watch->heartbeat = heartbeat;
	watch->read_ns = call.end_ns;
	return call;
}
