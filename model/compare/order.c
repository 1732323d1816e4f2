#include "model/compare/order.h"

#include <stdlib.h>
#include <string.h>

/* A change in time is minor below this part of the group's largest time, or of a frame. */
#define MINOR_PART_OF_GROUP 0.01
#define MINOR_PART_OF_FRAME 0.001

/* Do the group's rows have one unit, so that their changes compare by amount and not by percent? */
static bool
is_of_one_unit(const struct gputop_difference *difference)
{
	enum gputop_group group = difference->measure->group;

	return group != GPUTOP_GROUP_COUNTERS && group != GPUTOP_GROUP_DEVICES &&
	       group != GPUTOP_GROUP_MEMORY && group != GPUTOP_GROUP_CPU;
}

static double
size_of(const struct gputop_difference *difference)
{
	double size = fabs(difference->new - difference->base);

	if (!(size > 0))
		return 0;
	return is_of_one_unit(difference) ? size : size / fabs(difference->base);
}

static int
compare_differences(const void *left, const void *right)
{
	const struct gputop_difference *a = left, *b = right;

	if (a->minor != b->minor)
		return a->minor ? 1 : -1;
	if (size_of(a) != size_of(b))
		return size_of(a) < size_of(b) ? 1 : -1;
	return strcmp(a->measure->key, b->measure->key);
}

static bool
is_minor(const struct gputop_difference *difference, double least_ms, double threshold_pct)
{
	double ms_per_unit = gputop_measure_ms_per_unit(difference->measure);

	if (difference->gated)
		return false;
	if (difference->measure->flags & GPUTOP_MEASURE_SECONDARY)
		return true;
	if (is_of_one_unit(difference) && !isnan(ms_per_unit))
		return size_of(difference) * ms_per_unit <= least_ms;
	return fabs(difference->new - difference->base) <=
	       fabs(difference->base) * threshold_pct / 100;
}

void
gputop_order_group(struct gputop_difference *differences, size_t count, double frame_ms,
		   double threshold_pct)
{
	double largest_ms = 0;

	/* The figures of frames keep their familiar order. */
	if (!count || differences->measure->group == GPUTOP_GROUP_FRAMES)
		return;
	for (size_t i = 0; i < count; i++) {
		const struct gputop_measure *measure = differences[i].measure;

		if (!(measure->flags & GPUTOP_MEASURE_SECONDARY))
			largest_ms =
				fmax(largest_ms, fmax(differences[i].base, differences[i].new) *
							 gputop_measure_ms_per_unit(measure));
	}

	double least_ms = fmax(largest_ms * MINOR_PART_OF_GROUP, frame_ms * MINOR_PART_OF_FRAME);
	for (size_t i = 0; i < count; i++)
		differences[i].minor = is_minor(&differences[i], least_ms, threshold_pct);
	qsort(differences, count, sizeof(*differences), compare_differences);
}
