/* Makes a thread's spans from its context switches, or else from readings of its usage. */
#pragma once

#include "model/cpu/cpu.h"

enum gputop_cpu_state {
	GPUTOP_CPU_BLOCKED,
	GPUTOP_CPU_RUNNING,
	GPUTOP_CPU_PREEMPTED,
};

/* Start with a zeroed struct that has `thread` and `since_ns` set. */
struct gputop_cpu_activity {
	uint32_t thread;
	enum gputop_cpu_state state;
	int64_t since_ns;
	struct gputop_cpu_span open; /* with an end_ns of 0, there is none */
	struct gputop_cpu_usage usage;
	bool has_usage;
};

/* Each appends the spans that it completes to `spans`. */

void gputop_cpu_activity_switch(struct gputop_cpu_activity *activity, enum gputop_cpu_state state,
				int64_t time_ns, struct gputop_series *spans);

void gputop_cpu_activity_use(struct gputop_cpu_activity *activity, struct gputop_cpu_usage usage,
			     int64_t time_ns, struct gputop_series *spans);

/* Completes everything up to `time_ns`, and leaves the state as it is. */
void gputop_cpu_activity_flush(struct gputop_cpu_activity *activity, int64_t time_ns,
			       struct gputop_series *spans);
