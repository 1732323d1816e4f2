/*
 * Splits a thread's CPU time between its frames and its swaps.
 *
 * The probe reads the thread's clock once a frame at most, so a reading covers both. A swap can
 * sleep or spin; the odd frame with a reading on each side of its swap tells which.
 */
#pragma once

#include "protocol/frame_records.h"
#include "util/clock.h"

#include <stdbool.h>

/* A zeroed struct has seen no frame. */
struct gputop_thread_time {
	bool has_reading;
	int64_t reading_ns;
	double outside_ns, swap_ns; /* elapsed since that reading */
	double swaps;
	/* Moving averages of the swaps that were read on both sides; 0 before the first. */
	double typical_swap_ns, typical_swap_cpu_ns;
	double last_share;
};

/*
 * Takes a thread's next frame, which spent `outside_ns` before its swap. Returns false if the
 * frame has no reading. Otherwise `share` is the part of their time outside the swap for which
 * the frames since the last reading ran, this one included; NAN if there was no last reading.
 */
bool gputop_thread_time_add(struct gputop_thread_time *time,
			    const struct gputop_frame_record *frame, int64_t outside_ns,
			    double *share);
