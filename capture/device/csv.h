/* System-wide counters as CSV: a row for each sample of each device that has a set. */
#pragma once

#include "model/device/devices.h"

#include <stdio.h>

/* Starts zeroed. Without `columns`, the first write takes every counter that there is. */
struct gputop_device_csv {
	struct gputop_index columns; /* counters' names */
	bool begun;
};

/* Writes the latest samples, after the header if they are the first. */
void gputop_device_csv_write(struct gputop_device_csv *csv, const struct gputop_devices *devices,
			     FILE *out);
