/*
 * Takes one of every so many things, such as passes or uploads. The count runs on from frame to
 * frame, so each frame has about the same share of the cost, and in time every thing is taken.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GPUTOP_SLICE_NEVER INT32_MAX

struct gputop_slice {
	int32_t left;
	int32_t stride;
	uint32_t dealt; /* the things seen, plus `left` */
};

/* After a no, the answer stays no until gputop_slice_take(). */
static inline bool
gputop_slice_skips(struct gputop_slice *slice)
{
	return --slice->left > 0;
}

/* Returns how many things this one stands for. */
static inline uint32_t
gputop_slice_take(struct gputop_slice *slice)
{
	slice->left = slice->stride;
	slice->dealt += (uint32_t)slice->stride;
	return (uint32_t)slice->stride;
}

/* Counts a thing that is taken whatever the stride. */
static inline void
gputop_slice_pass_by(struct gputop_slice *slice)
{
	slice->dealt++;
}
