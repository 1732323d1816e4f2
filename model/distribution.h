/* Statistics of a stream of values, in bounded memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* With a count of 0 the rest is NAN, and JSON has null for the whole. */
struct gputop_stat {
	uint64_t count;
	double mean, min, p50, p95, p99, max, p99_9;
};

/*
 * Up to `exact_limit` values are kept as they are. Past that they fold into buckets that are at
 * most 0.1% wide, which bounds the error of a percentile; mean, minimum and maximum stay exact.
 * Set the limit in a zeroed struct to start.
 */
struct gputop_distribution {
	size_t exact_limit;
	bool is_coarse; /* buckets are up to 1.6% wide instead, in a sixteenth of the memory */
	uint64_t count;
	double sum, min, max;
	double *values;
	struct gputop_octave *octaves;
	size_t octave_count;
};

/* NAN and the infinities are left out. */
void gputop_distribution_add(struct gputop_distribution *distribution, double value);

/* Interpolates linearly; `fraction` is from 0 to 1. These three reorder the kept values. */
double gputop_distribution_percentile(struct gputop_distribution *distribution, double fraction);
struct gputop_stat gputop_distribution_stat(struct gputop_distribution *distribution);
/* The mean of the largest `fraction` of the values, rounded up to a whole value. */
double gputop_distribution_top_mean(struct gputop_distribution *distribution, double fraction);

struct gputop_distribution gputop_distribution_copy(const struct gputop_distribution *distribution);

void gputop_distribution_free(struct gputop_distribution *distribution);
