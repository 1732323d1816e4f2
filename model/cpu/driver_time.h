/* The driver's CPU time, by the GL or Vulkan function that it ran for. */
#pragma once

#include "model/cpu/profile.h"

#define GPUTOP_CPU_OTHER_CALLS                                                                     \
	"(other calls)" /* neither a frame nor the caller's code names them */
#define GPUTOP_CPU_DRIVER_THREADS "(the driver's own threads)"

struct gputop_cpu_driver_time {
	const char *function;
	const char *caller; /* the program's function that has most of it, or NULL */
	int64_t time_ns;
};

/* Returns them with most time first, to be freed. */
struct gputop_cpu_driver_time *gputop_cpu_driver_times(const struct gputop_cpu *cpu,
						       const struct gputop_cpu_profile *profile,
						       size_t *count);
