/* GPU memory and shader source in the capture, and `gpu_memory` in the JSON report. */
#pragma once

#include "capture/section.h"

extern const struct gputop_section gputop_memory_section;
