/*
 * Sees a stall in a call without reading a clock around it. A viewer beats the channel's heartbeat
 * every few milliseconds, so a call during which that does not change cannot have been long.
 */
#pragma once

#include "protocol/channel.h"
#include "util/clock.h"
#include "wrapper/core/slice.h"

/* In place of a call's beginning. */
#define GPUTOP_UNWATCHED 0
#define GPUTOP_WATCHED 1

struct gputop_stopwatch {
	uint32_t heartbeat; /* as it was at `read_ns` */
	uint32_t weight;    /* how many calls the one being timed stands for */
	int64_t read_ns;
	uint64_t timed_calls;
};

struct gputop_interval {
	int64_t begin_ns, end_ns;
};

/* A plain read of a flag is half the instructions of an atomic one of the count. */
static inline bool
gputop_stopwatch_has_ticked(const struct gputop_channel_header *header)
{
	return GPUTOP_RARELY(header->has_beaten);
}

/* Reads the heartbeat and the clock. Returns the time. */
int64_t gputop_stopwatch_read(struct gputop_stopwatch *watch, struct gputop_channel_header *header);

/* Begins a call that is timed, and stands for `weight` calls. Returns the time. */
static inline int64_t
gputop_stopwatch_time(struct gputop_stopwatch *watch, const struct gputop_channel *channel,
		      uint32_t weight)
{
	watch->weight = weight;
	watch->timed_calls++;
	return gputop_stopwatch_read(watch, channel->header);
}

/* Begins a call that is timed if the slice takes it. Returns the time, or GPUTOP_WATCHED. */
static inline int64_t
gputop_stopwatch_sample(struct gputop_stopwatch *watch, const struct gputop_channel *channel,
			struct gputop_slice *slice)
{
	if (!gputop_slice_skips(slice))
		return gputop_stopwatch_time(watch, channel, gputop_slice_take(slice));
	if (gputop_stopwatch_has_ticked(channel->header))
		return gputop_stopwatch_time(watch, channel, 0);
	return GPUTOP_WATCHED;
}

/* Does a call that has just returned need gputop_stopwatch_stop()? */
static inline bool
gputop_stopwatch_is_running(const struct gputop_channel *channel, int64_t begin_ns)
{
	return begin_ns == GPUTOP_WATCHED ? gputop_stopwatch_has_ticked(channel->header)
					  : begin_ns != GPUTOP_UNWATCHED;
}

/* The interval is empty for a watched call that did not stall. */
struct gputop_interval gputop_stopwatch_stop(struct gputop_stopwatch *watch,
					     const struct gputop_channel *channel,
					     int64_t begin_ns);
