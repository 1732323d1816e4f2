/* Where a stack passes from the program into the driver, and what of it a person wants to see. */
#pragma once

#include "model/cpu/cpu.h"

/* The first three are stacks, each with that frame as its leaf, or GPUTOP_NONE. */
struct gputop_cpu_boundary {
	uint32_t driver;          /* the innermost frame in the driver */
	uint32_t entry;           /* the outermost one in the driver or the probe */
	uint32_t caller;          /* the program's innermost one outside that, or its script's */
	const char *api_function; /* the GL or Vulkan function that it is under, or NULL */
};

struct gputop_cpu_boundary gputop_cpu_boundary(const struct gputop_cpu *cpu, uint32_t stack);

/* Corrects a blocked place's kind and call by its stack: a futex in the driver is no lock. */
void gputop_cpu_refine_wait(const struct gputop_cpu *cpu, struct gputop_wait_place *place);
