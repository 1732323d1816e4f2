/* Puts what matters first in a comparison's tables. */
#pragma once

#include "model/compare/compare.h"

/*
 * Sorts one group's differences, the largest change first, and marks the minor ones, which go
 * last. `frame_ms` is the base's mean frame time, or NAN.
 */
void gputop_order_group(struct gputop_difference *differences, size_t count, double frame_ms,
			double threshold_pct);
