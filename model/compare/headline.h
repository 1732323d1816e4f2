/* A comparison's answer in one sentence. */
#pragma once

#include "model/compare/difference.h"

/*
 * Describes the difference that decides a comparison, and what is behind it. `pairing` is that of
 * its part, and `rest` that of the runs' rest. Returns text to be freed.
 */
char *gputop_headline(const struct gputop_difference *difference,
		      const struct gputop_pairing *pairing, const struct gputop_pairing *rest,
		      double threshold_pct);
