/* What a verdict rests on, and its wording. Only verdict.c uses this. */
#pragma once

#include "model/frames/verdict.h"

/* The grounds for a verdict, which decide its wording. */
enum reason {
	TOO_SHORT,
	NO_CPU_TIME,
	NO_GPU_TIME,
	NO_PROCESS_TIME,
	BLOCKED_BESIDE_RASTERISER,
	PROGRAM_BUSY,
	OTHER_THREAD_BUSY,
	DRIVER_BUSY,
	RASTERISER_BUSY,
	GPU_BUSY,
	PACED,
	LIMITED,
	BLOCKED_ON_IO,
	BLOCKED_ON_LOCK,
	BLOCKED_OTHERWISE,
	STARVED,
	IDLE,
	HELD_IN_SWAP,
	TAKING_TURNS,
	REASON_COUNT,
};

/* Times, as shares of the frame time, and then levels. */
enum quantity {
	OWN_CPU, /* running, outside the swap and without spinning in waits */
	BLOCKED, /* not running, outside the swap and waits for the GPU */
	SWAP,
	SYNC,
	GPU,
	GPU_LAG, /* from a frame's start to the GPU's start on it */
	PROCESS_CORES,
	BUSIEST_THREAD,
	OTHER_THREAD,
	READY,
	QUANTITY_COUNT,
};

/* Some frames. Each quantity has its own weight, since any frame can lack any of them. */
struct verdict_window {
	double frames, frame_ns;
	double sums[QUANTITY_COUNT], weights[QUANTITY_COUNT];
	double median_ns, spread_ns; /* of the frame times; the spread is between the quartiles */
	double refresh_hz;
	int8_t swap_interval;
	uint32_t wait; /* where the thread was seen blocked most, or GPUTOP_NONE */
};

static inline double
mean(const struct verdict_window *window, enum quantity quantity)
{
	return window->weights[quantity] > 0 ? window->sums[quantity] / window->weights[quantity]
					     : NAN;
}

enum gputop_verdict gputop_reason_verdict(enum reason reason);

/* Fills in the verdict, with evidence from `window`, which is `share` of the time, and advice. */
void gputop_judgement_word(struct gputop_judgement *judgement, enum reason reason,
			   const struct verdict_window *window, double share,
			   const struct gputop_context *context);

/* The same for a run in which no verdict has over half of the windows. */
void gputop_judgement_word_mixed(struct gputop_judgement *judgement, uint64_t window_count);
