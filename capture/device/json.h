/* Devices in JSON. Each builder returns a new reference, never NULL. */
#pragma once

#include "model/device/devices.h"

#include <jansson.h>

/* One DEVICE, and an array of them. */
json_t *gputop_json_device(const struct gputop_device_summary *summary);
json_t *gputop_json_devices(const struct gputop_devices_summary *summary);

/* What `--one-shot --json` prints. */
json_t *gputop_json_machine(const struct gputop_devices_summary *summary);

/* What `-m list --json` prints. */
json_t *gputop_json_device_sets(const struct gputop_devices *devices);
