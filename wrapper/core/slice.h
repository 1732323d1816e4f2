/*
 * Takes one of every so many things, such as passes or uploads. The count runs on from frame to
 * frame, so each frame has about the same share of the cost, and in time every thing is taken.
 */
#pragma once

#include "util/clock.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define GPUTOP_SLICE_NEVER INT32_MAX

struct gputop_slice {
	int32_t left; /* to skip before the next is taken */
	int32_t stride;
	uint32_t dealt; /* the things seen, plus `left` */
};

/* Takes one from a count, unless that is 0. */
static inline bool
gputop_spend(int32_t *left)
{
	if (!GPUTOP_RARELY(--*left < 0))
		return true;
	/* With the first store kept, the compiler subtracts in memory: two instructions in all. */
	atomic_signal_fence(memory_order_seq_cst);
	*left = 0;
	return false;
}

/* After a no, the answer stays no until gputop_slice_take(). */
static inline bool
gputop_slice_skips(struct gputop_slice *slice)
{
	return gputop_spend(&slice->left);
}

/* Returns how many things this one stands for. */
static inline uint32_t
gputop_slice_take(struct gputop_slice *slice)
{
	slice->left = slice->stride - 1;
	slice->dealt += (uint32_t)slice->stride;
	return (uint32_t)slice->stride;
}

/* Returns how many things it would skip from here. Add those that do not come to `left` again. */
static inline int32_t
gputop_slice_lend(struct gputop_slice *slice)
{
	int32_t skips = slice->left;

	slice->left = 0;
	return skips;
}

/* Counts a thing that is taken whatever the stride. */
static inline void
gputop_slice_pass_by(struct gputop_slice *slice)
{
	slice->dealt++;
}
