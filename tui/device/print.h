/* Devices as plain text. */
#pragma once

#include "model/device/devices.h"

#include <stdio.h>

/* --list, --info, --one-shot, -m list and -c list. */
void gputop_devices_print_list(const struct gputop_devices *devices, FILE *out);
void gputop_devices_print_info(const struct gputop_devices_summary *summary, FILE *out);
void gputop_devices_print_readings(const struct gputop_devices_summary *summary, FILE *out);
void gputop_devices_print_sets(const struct gputop_devices *devices, FILE *out);
void gputop_devices_print_counters(const struct gputop_devices *devices, FILE *out);
