/* What looks wrong in a CPU summary. */
#pragma once

#include "model/cpu/summary.h"

/* Fills in the findings, from the rest of the summary. */
void gputop_cpu_find_faults(struct gputop_cpu_summary *summary);
