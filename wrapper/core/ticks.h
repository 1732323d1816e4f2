/*
 * A clock for what is timed dozens of times in a frame. Amid a driver's work, reading
 * CLOCK_MONOTONIC takes about 70 ns, and the processor's counter a fraction of that. Ticks become
 * nanoseconds by their place between two readings of both clocks.
 */
#pragma once

#include "util/clock.h"

#include <math.h>
#include <stdbool.h>

struct gputop_ticks_reading {
	int64_t ticks, ns;
};

/* Does the kernel trust the counter, on every core? If not, a tick is a nanosecond. */
bool gputop_ticks_can_be_cycles(void);

static inline int64_t
gputop_ticks(__attribute__((unused)) bool are_cycles)
{
#if defined(__x86_64__) || defined(__i386__)
	if (are_cycles)
		return (int64_t)__builtin_ia32_rdtsc();
#endif
	return gputop_now_ns();
}

static inline struct gputop_ticks_reading
gputop_ticks_read_both(bool are_cycles)
{
	int64_t ns = gputop_now_ns();

	return (struct gputop_ticks_reading){ are_cycles ? gputop_ticks(true) : ns, ns };
}

/* The counter can start again when the machine resumes. The length is then NAN. */
static inline double
gputop_ticks_length_ns(struct gputop_ticks_reading first, struct gputop_ticks_reading last)
{
	return last.ticks > first.ticks
		       ? (double)(last.ns - first.ns) / (double)(last.ticks - first.ticks)
		       : NAN;
}

static inline int64_t
gputop_ticks_to_ns(struct gputop_ticks_reading first, double tick_ns, int64_t ticks)
{
	return isnan(tick_ns) ? GPUTOP_UNKNOWN
			      : first.ns + (int64_t)((double)(ticks - first.ticks) * tick_ns);
}
