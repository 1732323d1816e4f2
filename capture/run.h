/* What a capture says about the run as a whole. */
#pragma once

#include "capture/section.h"

extern const struct gputop_section gputop_run_section;
