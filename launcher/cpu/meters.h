/* The readings beside the samples: the machine's load and clock, and the program's instructions. */
#pragma once

#include "model/cpu/cpu.h"
#include "query/cpu/counters.h"
#include "query/cpu/load.h"

struct gputop_cpu_meters {
	int64_t read_ns;
	struct gputop_load_meter load;
	struct gputop_cpu_counter instructions, cycles;
	bool with_kernel;
};

/* Starts a zeroed struct. */
void gputop_cpu_meters_open(struct gputop_cpu_meters *meters);

/* Adds the hardware counters, or a notice that says why there are none. */
void gputop_cpu_meters_count(struct gputop_cpu_meters *meters, const struct gputop_target *target,
			     bool with_kernel, struct gputop_session *session);

/* Adds a READING event for the time since the last, and returns its time. */
int64_t gputop_cpu_meters_read(struct gputop_cpu_meters *meters, struct gputop_cpu_events *events);

void gputop_cpu_meters_close(struct gputop_cpu_meters *meters);
