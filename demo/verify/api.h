/* What the known loads need of GL or Vulkan. Each frame is one batch, and ends once it is done. */
#pragma once

#include <stddef.h>

#define TARGET_SIZE 512
#define HEAVY_TIMES 3
#define GROUP_SIZE 8

/* One unit of work. */
struct effort {
	int steps;   /* of a shader's loop */
	int side;    /* of the square that it covers, in pixels or invocations */
	int repeats; /* draws of one triangle, or dispatches */
};

struct load_api {
	void (*open)(void);
	/* One unit in the pass "light", and HEAVY_TIMES in "heavy" with a shader of its own. */
	void (*draw)(struct effort effort);
	void (*compute)(struct effort effort);
	/* Takes this much of the GPU's memory, and keeps it. */
	void (*allocate)(size_t bytes);
};

extern const struct load_api gl_loads, vulkan_loads;
