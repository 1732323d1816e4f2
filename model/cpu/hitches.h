/* Where hitches meet samples: each hitch's stack, and the profile of the slow frames. */
#pragma once

#include "model/cpu/summary.h"

struct gputop_cpu_hitches *gputop_cpu_hitches_new(void);
void gputop_cpu_hitches_free(struct gputop_cpu_hitches *hitches);

/* Deals with the noted hitches whose samples have come, before those leave memory. */
void gputop_cpu_hitches_settle(struct gputop_cpu *cpu);

/* Fills in slow_frames and slow_profile, for a range, or for the run with NULL. */
void gputop_cpu_hitches_summarize(struct gputop_cpu_summary *summary,
				  const struct gputop_range *range);
