/* What held a GPU back for a while: throttling, or memory that was full. */
#pragma once

#include "model/device/devices.h"

/*
 * Returns a clause about the context's GPU in `range`, to be freed, or NULL if there is nothing to
 * say: "the GPU was throttled (thermal), at 900 MHz instead of 1800". It names a coincidence, and
 * so leaves out a limit that held all through the run if the range is a small part of that.
 */
char *gputop_devices_describe_strain(const struct gputop_devices *devices,
				     const struct gputop_context *context,
				     struct gputop_range range);
