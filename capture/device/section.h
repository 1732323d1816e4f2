/* Devices in a capture, and in the JSON report. */
#pragma once

#include "capture/section.h"

extern const struct gputop_section gputop_device_section;
