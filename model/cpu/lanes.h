/* A range of time cut into equal columns, for drawing. */
#pragma once

#include "model/cpu/cpu.h"

struct gputop_cpu_cell {
	float running; /* shares of the column, from 0 to 1; NAN if not known to be alive */
	float preempted;
	uint32_t task_kind; /* of the task that covers most of it, inner on a tie; or GPUTOP_NONE */
};

struct gputop_cpu_lane {
	uint32_t thread;
	int64_t running_ns;
	bool has_tasks;
	struct gputop_cpu_cell *cells;
};

struct gputop_cpu_lanes {
	size_t columns;
	int64_t known_ns;              /* how much of the range has data */
	struct gputop_cpu_lane *lanes; /* in order of creation */
	size_t lane_count;
	size_t left_out; /* threads that were alive too, but less busy */
	/* A value for each column, NAN where it is unknown. */
	double *busy_cpus; /* by the program, the threads left out included */
	double *system_busy_pct;
	double *frequency_mhz;
	double *itt_frame_ms; /* the longest ITT frame that touches the column */
};

/* `range` is finite and not empty. */
struct gputop_cpu_lanes gputop_cpu_lanes_build(const struct gputop_cpu *cpu,
					       struct gputop_range range, size_t columns,
					       size_t max_lanes);

void gputop_cpu_lanes_free(struct gputop_cpu_lanes *lanes);
