/*
 * What drawing the overlay costs the program's thread. That is the probe's time, and no part of the
 * swap. The copy can also wait for the frame's rendering or for the display, as the swap would have
 * done, so only running counts. The CPU clock is a system call, so it is read now and then.
 */
#pragma once

#include "util/clock.h"

#define GPUTOP_OVERLAY_COST_STRIDE 16U

/* It starts zeroed. */
struct gputop_overlay_cost {
	uint32_t copies;
	int64_t begin_cpu_ns;
	int64_t last_ns, usual_ns;
};

static inline void
gputop_overlay_cost_begin(struct gputop_overlay_cost *cost)
{
	if (++cost->copies % GPUTOP_OVERLAY_COST_STRIDE == 0)
		cost->begin_cpu_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/*
 * Moves the swap's beginning, on both clocks, past the overlay's own part of the time since then.
 * Returns that part, which is 0 until it has been measured.
 */
static inline uint32_t
gputop_overlay_cost_end(struct gputop_overlay_cost *cost, int64_t *swap_ns, int64_t *swap_cpu_ns)
{
	if (cost->copies % GPUTOP_OVERLAY_COST_STRIDE == 0) {
		int64_t cpu_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cost->begin_cpu_ns;

		/* The lesser of two, since one copy can compile a shader or spin. */
		cost->usual_ns = cost->last_ns && cost->last_ns < cpu_ns ? cost->last_ns : cpu_ns;
		cost->last_ns = cpu_ns;
	}

	int64_t elapsed_ns = gputop_now_ns() - *swap_ns;
	int64_t own_ns = elapsed_ns < cost->usual_ns ? elapsed_ns : cost->usual_ns;

	*swap_ns += own_ns;
	if (*swap_cpu_ns != GPUTOP_UNKNOWN)
		*swap_cpu_ns += own_ns;
	return (uint32_t)own_ns;
}
