#include "model/distribution.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BUCKET_BITS(distribution) ((distribution)->is_coarse ? 6U : 10U)
#define OCTAVE_BUCKETS(distribution) (1U << BUCKET_BITS(distribution))
#define MANTISSA_BITS 52
/* Real data spans a few dozen. Past the limit, a value joins the edge of the nearest octave. */
#define MAX_OCTAVES 96
#define PIVOT_SAMPLE 15

/* A bucket stands for the mean of its values, so a value that only repeats stays exact. */
struct bucket {
	uint64_t count;
	double mean;
};

/* The values that share a sign and an exponent. */
struct gputop_octave {
	uint32_t order;
	struct bucket *buckets;
};

/* Maps doubles to integers that sort the same way. */
static uint64_t
sortable_bits(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static struct bucket *
bucket_for(struct gputop_distribution *distribution, double value)
{
	uint64_t bits = sortable_bits(value);
	uint32_t order = (uint32_t)(bits >> MANTISSA_BITS);
	size_t at = 0, count = distribution->octave_count;

	while (at < count && distribution->octaves[at].order < order)
		at++;
	if (at == count || distribution->octaves[at].order != order) {
		if (count == MAX_OCTAVES)
			return at ? &distribution->octaves[at - 1]
					       .buckets[OCTAVE_BUCKETS(distribution) - 1]
				  : distribution->octaves[0].buckets;

		(void)GPUTOP_APPEND(distribution->octaves, distribution->octave_count);
		struct gputop_octave *octave = &distribution->octaves[at];
		memmove(octave + 1, octave, (count - at) * sizeof(*octave));
		octave->order = order;
		octave->buckets = gputop_alloc(OCTAVE_BUCKETS(distribution), sizeof(struct bucket));
	}
	return &distribution->octaves[at]
			.buckets[(bits >> (MANTISSA_BITS - BUCKET_BITS(distribution))) %
				 OCTAVE_BUCKETS(distribution)];
}

static void
fold(struct gputop_distribution *distribution, double value)
{
	struct bucket *bucket = bucket_for(distribution, value);

	bucket->count++;
	bucket->mean += (value - bucket->mean) / (double)bucket->count;
}

void
gputop_distribution_add(struct gputop_distribution *distribution, double value)
{
	size_t count = distribution->count;

	if (!isfinite(value))
		return;
	if (!count || value < distribution->min)
		distribution->min = value;
	if (!count || value > distribution->max)
		distribution->max = value;
	distribution->sum += value;
	distribution->count++;

	if (count < distribution->exact_limit) {
		if (!(count & (count - 1)))
			distribution->values =
				gputop_realloc(distribution->values, count * 2, sizeof(double));
		distribution->values[count] = value;
		return;
	}
	if (distribution->values) {
		for (size_t i = 0; i < count; i++)
			fold(distribution, distribution->values[i]);
		free(distribution->values);
		distribution->values = NULL;
	}
	fold(distribution, value);
}

static int
compare_values(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

/* Moves the values below `limit` to the front, and counts them. A branch would be a coin toss. */
static size_t
partition(double *values, size_t count, double limit)
{
	size_t below = 0;

	for (size_t i = 0; i < count; i++) {
		double value = values[i];

		values[i] = values[below];
		values[below] = value;
		below += value < limit;
	}
	return below;
}

/* Quickselect: puts the value of `rank` in its place, with none larger before it. */
static double
select_rank(double *values, size_t count, size_t rank)
{
	/* The limit is for an order that defeats the pivot, and would take quadratic time. */
	for (int rounds = 0; count > 1 && rounds < 64; rounds++) {
		double sample[PIVOT_SAMPLE];
		size_t size = count > 64 * PIVOT_SAMPLE ? PIVOT_SAMPLE : 1;

		for (size_t i = 0; i < size; i++)
			sample[i] = values[count / size * i + count / size / 2];

		double pivot = select_rank(sample, size, size / 2);
		size_t below = partition(values, count, pivot);

		if (rank < below) {
			count = below;
			continue;
		}
		/* Then the pivot is the least, and may repeat. */
		if (!below && rank < (below = partition(values, count, nextafter(pivot, INFINITY))))
			return pivot;
		values += below;
		count -= below;
		rank -= below;
	}
	if (count > 1)
		qsort(values, count, sizeof(*values), compare_values);
	return values[rank];
}

/* Returns the folded value of `rank`, and the sum from that rank up. */
static double
folded_rank(const struct gputop_distribution *distribution, uint64_t rank, double *top_sum)
{
	uint64_t wanted = distribution->count - rank;

	*top_sum = 0;
	for (size_t octave = distribution->octave_count; octave--;) {
		for (size_t i = OCTAVE_BUCKETS(distribution); i--;) {
			const struct bucket *bucket = &distribution->octaves[octave].buckets[i];
			uint64_t taken = bucket->count < wanted ? bucket->count : wanted;

			*top_sum += (double)taken * bucket->mean;
			wanted -= taken;
			if (!wanted)
				return bucket->mean;
		}
	}
	return NAN;
}

/* The caller knows that the `*settled` smallest values come first; this raises that number. */
static double
percentile_above(struct gputop_distribution *distribution, double fraction, size_t *settled)
{
	if (!distribution->count)
		return NAN;
	if (distribution->min == distribution->max)
		return distribution->min;

	double position = fraction * (double)(distribution->count - 1);
	size_t rank = (size_t)position;
	double lower, upper = distribution->max, unused;

	if (distribution->values) {
		double *values = distribution->values;

		lower = select_rank(values + *settled, distribution->count - *settled,
				    rank - *settled);
		for (size_t i = rank + 1; i < distribution->count; i++)
			upper = values[i] < upper ? values[i] : upper;
		*settled = rank;
	} else {
		lower = folded_rank(distribution, rank, &unused);
		if (rank + 1 < distribution->count)
			upper = folded_rank(distribution, rank + 1, &unused);
	}
	return lower + (upper - lower) * (position - (double)rank);
}

double
gputop_distribution_percentile(struct gputop_distribution *distribution, double fraction)
{
	return percentile_above(distribution, fraction, &(size_t){ 0 });
}

struct gputop_stat
gputop_distribution_stat(struct gputop_distribution *distribution)
{
	struct gputop_stat stat = { distribution->count, NAN, NAN, NAN, NAN, NAN, NAN, NAN };
	size_t settled = 0;

	if (!stat.count)
		return stat;
	stat.min = distribution->min;
	stat.max = distribution->max;
	/* Rounding in the sum must not put the mean outside the values. */
	stat.mean = fmin(fmax(distribution->sum / (double)stat.count, stat.min), stat.max);
	stat.p50 = percentile_above(distribution, 0.5, &settled);
	stat.p95 = percentile_above(distribution, 0.95, &settled);
	stat.p99 = percentile_above(distribution, 0.99, &settled);
	stat.p99_9 = percentile_above(distribution, 0.999, &settled);
	return stat;
}

double
gputop_distribution_top_mean(struct gputop_distribution *distribution, double fraction)
{
	if (!distribution->count)
		return NAN;

	/* 0.01 * 700 comes out a little over 7. */
	size_t taken = (size_t)fmax(1, ceil(fraction * (double)distribution->count - 1e-7));
	size_t rank = distribution->count - taken;
	double sum = 0;

	if (distribution->values) {
		select_rank(distribution->values, distribution->count, rank);
		for (size_t i = rank; i < distribution->count; i++)
			sum += distribution->values[i];
	} else {
		folded_rank(distribution, rank, &sum);
	}
	return sum / (double)taken;
}

/* Leaves room as an array that grew to `count` would have. */
static void *
copy_items(const void *items, size_t count, size_t size)
{
	return items ? memcpy(gputop_realloc(NULL, 2 * count, size), items, count * size) : NULL;
}

struct gputop_distribution
gputop_distribution_copy(const struct gputop_distribution *distribution)
{
	struct gputop_distribution copy = *distribution;

	copy.values = copy_items(copy.values, copy.count, sizeof(*copy.values));
	copy.octaves = copy_items(copy.octaves, copy.octave_count, sizeof(*copy.octaves));
	for (size_t i = 0; i < copy.octave_count; i++)
		copy.octaves[i].buckets = copy_items(copy.octaves[i].buckets, OCTAVE_BUCKETS(&copy),
						     sizeof(struct bucket));
	return copy;
}

void
gputop_distribution_free(struct gputop_distribution *distribution)
{
	for (size_t i = 0; i < distribution->octave_count; i++)
		free(distribution->octaves[i].buckets);
	free(distribution->octaves);
	free(distribution->values);
	*distribution = (struct gputop_distribution){ .exact_limit = distribution->exact_limit,
						      .is_coarse = distribution->is_coarse };
}
