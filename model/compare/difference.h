/* The change in one measure, and its noise. */
#pragma once

#include "model/compare/compare.h"

/* The matching measures of each run on a side. */
struct gputop_sample {
	const struct gputop_measures **parts;
	size_t count;
};

struct gputop_pairing {
	struct gputop_sample base, new;
};

/* Leaves `gated` false. A measure that is `judged` has a better direction: less, if in doubt. */
struct gputop_difference gputop_difference_of(const struct gputop_pairing *pairing,
					      const struct gputop_measure *measure,
					      double threshold_pct, bool judged);

/* Numbers the runs of both sides together. */
static inline const struct gputop_measures *
gputop_pairing_part(const struct gputop_pairing *pairing, size_t index)
{
	return index < pairing->base.count ? pairing->base.parts[index]
					   : pairing->new.parts[index - pairing->base.count];
}

/* The half-width of a 95% interval, in standard errors: Student's t at 0.975. */
double gputop_t_quantile(double degrees_of_freedom);
