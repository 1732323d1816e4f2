/* When a frame's batches ran. Queues can work at once, so its GPU time is their union. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define GPUTOP_VK_MAX_SPANS 512U

struct gputop_vk_span {
	int64_t begin_ns, end_ns; /* on the device's time line */
	int64_t shown_ns;         /* its beginning on CLOCK_MONOTONIC, or GPUTOP_UNKNOWN */
	void *queue;
};

/* Zeroed, it is empty. */
struct gputop_vk_spans {
	uint32_t count;
	/* When there is no more room, the spans so far become one total. */
	bool has_total;
	int64_t total_ns, total_end_ns, total_shown_ns;
	struct gputop_vk_span all[GPUTOP_VK_MAX_SPANS];
};

void gputop_vk_spans_add(struct gputop_vk_spans *spans, struct gputop_vk_span span);

/* Adds `all` to the total, and empties it. */
void gputop_vk_spans_total(struct gputop_vk_spans *spans);

static inline void
gputop_vk_spans_clear(struct gputop_vk_spans *spans)
{
	spans->count = 0;
	spans->has_total = false;
	spans->total_ns = 0;
}
