/* Finds what a user named. */
#pragma once

#include "model/device/devices.h"
#include "util/error.h"

/*
 * Finds the one device that `id` names: by number, PCI id, PCI address (with or without its
 * domain), UUID or device node, in any case. Otherwise fails with a list of the devices.
 */
int gputop_devices_pick(const struct gputop_devices *devices, const char *id,
			struct gputop_device **found, struct gputop_error *error);

/* Returns a device's line in such a list, to be freed. It is safe to print. */
char *gputop_device_line(const struct gputop_device *device);

/* Returns the set's name as the device spells it, or NULL. */
const char *gputop_device_find_set(const struct gputop_device *device, const char *name);
