/* CPU samples, threads and tasks, in the capture and in the JSON report. */
#pragma once

#include "capture/section.h"

extern const struct gputop_section gputop_cpu_section;
