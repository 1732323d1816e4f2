/* A count of one kind of event, such as instructions, over a program's threads and children. */
#pragma once

#include "query/cpu/target.h"

#include <stdint.h>

struct gputop_count {
	uint64_t value;
	uint64_t enabled_ns;  /* of the program's CPU time */
	uint64_t counting_ns; /* less, if the hardware counters had to be shared */
};

#define GPUTOP_MAX_CORE_KINDS 4U

/* A zeroed struct is closed. */
struct gputop_cpu_counter {
	const char *sysroot; /* optional */
	int fds[GPUTOP_TARGET_MAX_THREADS * GPUTOP_MAX_CORE_KINDS];
	size_t fd_count;
	size_t first_kind_count; /* of the descriptors, those for the first kind of core */
	struct gputop_count last;
};

/* `type` and `config` are as perf_event_open has them. Returns 0 or a negative errno. */
int gputop_cpu_counter_open(struct gputop_cpu_counter *counter, const struct gputop_target *target,
			    uint32_t type, uint64_t config, bool with_kernel);

/* What has been added since the last call: all zero for a closed counter. */
struct gputop_count gputop_cpu_counter_read(struct gputop_cpu_counter *counter);

/* The count, scaled to the whole time; GPUTOP_UNKNOWN if the program ran and none was counted. */
int64_t gputop_count_estimate(struct gputop_count count);

void gputop_cpu_counter_close(struct gputop_cpu_counter *counter);
