/* Puts the GPU's timestamps, which drift and can wrap, on CLOCK_MONOTONIC. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The GPU's clock read `gpu` at some moment within `error_ns` of `cpu_ns`. */
struct gputop_clock_reading {
	uint64_t gpu;
	int64_t cpu_ns;
	int64_t error_ns;
};

/* Zeroed but for `bits`, it has no reading yet. */
struct gputop_gpu_clock {
	int bits;
	bool is_set;
	double drift; /* how much faster it runs: 1e-4 is 100 ppm */
	struct gputop_clock_reading latest;
	/* From the first reading on, the GPU's clock has gained this much. */
	struct gputop_clock_reading first;
	int64_t gained_ns;
};

/* Returns `later - earlier` for a counter of the clock's width, with a sign. */
static inline int64_t
gputop_gpu_clock_difference(const struct gputop_gpu_clock *clock, uint64_t later, uint64_t earlier)
{
	int unused_bits = 64 - clock->bits;

	return (int64_t)((later - earlier) << unused_bits) >> unused_bits;
}

void gputop_gpu_clock_add_reading(struct gputop_gpu_clock *clock,
				  struct gputop_clock_reading reading);

/*
 * Returns when the clock read `gpu`, or GPUTOP_UNKNOWN. `near_ns` tells one wrap of the counter
 * from the next, and shows up garbage.
 */
int64_t gputop_gpu_clock_convert(const struct gputop_gpu_clock *clock, uint64_t gpu,
				 int64_t near_ns);
