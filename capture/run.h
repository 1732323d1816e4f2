/* What a capture says about the run as a whole. */
#pragma once

#include "capture/section.h"

extern const struct gputop_section gputop_run_section;

/* Adds a last notice to a capture that will take no more rows. */
void gputop_write_cut_short(struct gputop_batch *batch, const char *reason);
