/* Where a change in frame time or GPU time comes from. */
#pragma once

#include "model/compare/difference.h"

/*
 * Returns "pass shadows", "passes a, b and c", "glLinkProgram", ..., to be freed; or NULL if
 * nothing accounts for over half of the change. `rest` pairs what the runs have besides their
 * streams.
 */
char *gputop_find_culprit(const struct gputop_difference *difference,
			  const struct gputop_pairing *pairing, const struct gputop_pairing *rest);
