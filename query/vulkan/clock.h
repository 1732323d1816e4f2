/* Turns a device's timestamps, which are ticks of a counter that can be short, into times. */
#pragma once

#include "query/vulkan/api.h"
#include "wrapper/core/gpu_clock.h"

struct gputop_vk_clock {
	double tick_ns;
	uint32_t bits; /* of the widest queue family's timestamps */
	bool has_reference;
	/* A recent count with its wraps put back, and about when it was taken. */
	uint64_t reference_ticks;
	int64_t reference_ns;
	uint64_t origin_ticks;
	int64_t next_calibration_ns;
	struct gputop_gpu_clock monotonic;
};

/* The time between two timestamps of a queue that has `bits` valid bits. */
static inline int64_t
gputop_vk_clock_between_ns(const struct gputop_vk_clock *clock, uint64_t earlier, uint64_t later,
			   uint32_t bits)
{
	int64_t ticks = (int64_t)((later - earlier) << (64 - bits)) >> (64 - bits);
	double time_ns = (double)ticks * clock->tick_ns;

	/* Garbage must not overflow. */
	return time_ns < 0 || time_ns > 1e18 ? -1 : (int64_t)(time_ns + 0.5);
}

/* Puts a timestamp that was taken at about `near_ns` on one time line for all queues. */
int64_t gputop_vk_clock_device_ns(struct gputop_vk_clock *clock, uint64_t ticks, uint32_t bits,
				  int64_t near_ns);

/* Compares the clocks, so that `monotonic` can convert from that time line. */
void gputop_vk_clock_calibrate(struct gputop_vk_clock *clock, const struct gputop_vk_api *api);
