/* Where kernel drivers differ from what the rest of the sampler assumes. */
#pragma once

#include "query/device/backend.h"

enum gputop_driver_quirk {
	GPUTOP_DRIVER_NO_GPU = 1 << 0,          /* it is not listed */
	GPUTOP_DRIVER_NAPS = 1 << 1,            /* it is read even while suspended */
	GPUTOP_DRIVER_NEEDS_PROFILING = 1 << 2, /* fdinfo has no load until that is switched on */
	GPUTOP_DRIVER_FDINFO_WAKES = 1 << 3,    /* so that is not read while it sleeps */
	GPUTOP_DRIVER_CLOCK_ELSEWHERE = 1 << 4, /* under the adreno driver's device */
	GPUTOP_DRIVER_CAP_IS_BURST = 1 << 5,    /* powerN_max is the limit, not powerN_cap */
	GPUTOP_DRIVER_SLOW_SYSMAN_PROCESSES = 1 << 6, /* fdinfo alone lists them */
};

/* Returns the quirks of the driver with this name. */
unsigned gputop_driver_quirks(const char *driver);

/* Reports what its driver's quirks mean for a device's figures, as the fact "note". */
void gputop_driver_report_consequences(const struct gputop_gpu *gpu, struct gputop_report *report);
