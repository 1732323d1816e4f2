/* gputop report --show-frame */
#pragma once

#include "model/summary.h"
#include "util/error.h"

#include <stdio.h>

/* Prints that frame of the summary's busiest stream that has it. All frames are in memory. */
int gputop_show_frame(const struct gputop_summary *summary, const char *path, int64_t number,
		      bool json, FILE *out, struct gputop_error *error);
