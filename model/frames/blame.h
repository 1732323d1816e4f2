/* Finds what made a frame slower than its neighbours. */
#pragma once

#include "model/frames/hitch.h"
#include "model/frames/neighbours.h"

/* Fills in the cause, and the call, object, wait and pass, of a hitch whose times are set. */
void gputop_blame(struct gputop_neighbours around, struct gputop_hitch *hitch);

/* The same for a time with no frame, from the looks at its thread alone. */
void gputop_blame_gap(const struct gputop_context *context, struct gputop_hitch *hitch);
