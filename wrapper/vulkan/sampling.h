/*
 * Prices what the layer does, and keeps fine detail within --detail auto's budget. Fine detail is a
 * timestamp at each change of pipeline, and the labels inside render passes. It is cut into slices
 * as it is recorded, and one slice in `period` is timed. Which one moves from frame to frame.
 */
#pragma once

#include "wrapper/core/budget.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define GPUTOP_VK_SLICE_ITEMS 4U

struct gputop_vk_sampling {
	/* These do not change once the device is made. */
	bool wants_passes;
	bool wants_pipelines;
	bool has_budget;

	atomic_uint period_log2;
	atomic_uint next_slice;
	/* Recorded since the last plan. */
	atomic_uint stamps, events;
	/* The next few timestamps are timed, and the quickest gives their price. */
	atomic_int stamps_to_meter;
	atomic_uint stamp_ns;

	/* Under the device's lock. */
	uint32_t frames;
	uint32_t first_slice; /* of this frame */
	uint64_t slices;
	int64_t since_ns;
	double earlier_frame_ns;
	uint32_t own_stamps; /* in heads and tails */
	uint32_t timed_calls;
	int64_t submitting_ns; /* in the frame that is being metered */
	struct gputop_usage usage;
	struct gputop_budget budget; /* only for its prices: its slices are for one thread */
};

struct gputop_vk_device;

void gputop_vk_sampling_start(struct gputop_vk_device *device);
void gputop_vk_sampling_end_frame(struct gputop_vk_device *device, int64_t now_ns);

/* Call when a command buffer has been recorded. */
static inline void
gputop_vk_sampling_count(struct gputop_vk_sampling *sampling, uint32_t stamps, uint32_t events)
{
	if (stamps + events == 0)
		return;
	atomic_fetch_add_explicit(&sampling->stamps, stamps, memory_order_relaxed);
	atomic_fetch_add_explicit(&sampling->events, events, memory_order_relaxed);
}

static inline bool
gputop_vk_sampling_meters_stamp(struct gputop_vk_sampling *sampling)
{
	return atomic_load_explicit(&sampling->stamps_to_meter, memory_order_relaxed) > 0;
}

void gputop_vk_sampling_meter_stamp(struct gputop_vk_sampling *sampling, int64_t ns);

/* Is the next slice to be timed? If so, it stands for 2 to the power of `*weight_log2`. */
static inline bool
gputop_vk_sampling_takes_slice(struct gputop_vk_sampling *sampling, uint8_t *weight_log2)
{
	uint32_t slice = atomic_fetch_add_explicit(&sampling->next_slice, 1, memory_order_relaxed);

	*weight_log2 = (uint8_t)atomic_load_explicit(&sampling->period_log2, memory_order_relaxed);
	return (slice & ((1U << *weight_log2) - 1)) == 0;
}
