/*
 * When to read the thread's CPU clock. It is a system call, and the budget is one a frame and one
 * a millisecond. The usual reading is just before the swap. Now and then there is one after it
 * too, which shows what a swap burns; an ordinary frame then goes without, to pay for it.
 */
#pragma once

#include "util/clock.h"

#include <stdbool.h>

/* Zeroed, it is ready for a new thread. */
struct gputop_cpu_clock {
	int64_t next_ns;
	int64_t earlier_ns[2]; /* the last two frames' lengths */
	uint32_t readings;
	uint32_t debt;
	bool may_skip;
	bool reads_after;
};

/* Is a reading due before the swap of a frame that has run for `frame_ns`? */
bool gputop_cpu_clock_wants_before(struct gputop_cpu_clock *clock, int64_t now_ns,
				   int64_t frame_ns);

/* And after that swap? */
static inline bool
gputop_cpu_clock_wants_after(struct gputop_cpu_clock *clock)
{
	bool wanted = clock->reads_after;

	clock->reads_after = false;
	return wanted;
}
