/* The markers that a program inserts, which become marks on the timeline. */
#pragma once

#include "wrapper/core/output.h"

/* It starts zeroed. */
struct gputop_mark_allowance {
	int64_t spent_until_ns;
	bool has_explained;
};

/* The text ends after `length` bytes or at a NUL. A flood is cut short, with a notice. */
void gputop_mark_write(struct gputop_mark_allowance *allowance, struct gputop_output *output,
		       const char *text, size_t length);
