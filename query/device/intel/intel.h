/* The sampler's back ends for Intel GPUs. docs/intel.md describes them. */
#pragma once

#include "query/device/backend.h"

/* Level Zero Sysman. */
extern const struct gputop_backend gputop_level_zero_backend;

/* System-wide counters from the OA unit, on i915 and xe. */
extern const struct gputop_backend gputop_oa_backend;
