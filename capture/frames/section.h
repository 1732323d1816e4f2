/* GL contexts and their frames, in the capture and the JSON report. */
#pragma once

#include "capture/section.h"

#define GPUTOP_MAX_CAPTURE_CONTEXTS 200000U

extern const struct gputop_section gputop_frames_section;
