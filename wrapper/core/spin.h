/*
 * The CPU time that a thread burns inside its waits for the GPU, as NVIDIA's driver does. The CPU
 * clock is a system call, so it is read around one wait a millisecond at most, and only where the
 * last wait was long enough to hide that. The others are taken to be like those.
 */
#pragma once

#include "wrapper/core/stopwatch.h"

/* It starts zeroed. */
struct gputop_spin {
	int64_t frame_ns; /* in the frame in progress */
	bool is_news;     /* the owner's copy of that and the next is out of date */
	bool is_unknown;  /* that frame had a long wait, and none has been measured yet */
	bool has_waited;  /* for long, lately */
	uint32_t misses;  /* readings in a row before a call that then did not wait */
	int64_t next_ns;
	int64_t cpu_begin_ns;
	double wait_ns, cpu_ns; /* of the recent waits that were measured */
};

void gputop_spin_begin(struct gputop_spin *spin, int64_t now_ns);
void gputop_spin_end(struct gputop_spin *spin, struct gputop_interval wait);
