/* i915 and xe tell the size of their memory only through the device node. */
#pragma once

#include "query/device/backend.h"

struct gputop_vram {
	double total_bytes; /* 0: it has none of its own */
	double used_bytes;  /* 0: the caller may not know */
};

/* Opens the render node, if the driver is one of the two. Returns it, or a negative errno. */
int gputop_vram_open(const struct gputop_gpu *gpu);

/* Returns 0 or a negative errno. */
int gputop_vram_query(const struct gputop_gpu *gpu, int fd, struct gputop_vram *vram);
