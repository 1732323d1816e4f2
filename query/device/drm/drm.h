/* The kernel's own interfaces, which need no vendor library and no root. */
#pragma once

#include "query/device/backend.h"

/* Sensors and clocks from sysfs and hwmon, and memory from the device node. */
extern const struct gputop_backend gputop_sysfs_backend;

/* Processes and engines, from any driver that follows the kernel's drm-usage-stats document. */
extern const struct gputop_backend gputop_fdinfo_backend;
