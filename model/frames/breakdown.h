/* Totals of what frames hold: counters, passes and GL calls. */
#pragma once

#include "model/summary.h"

/* Set `exact_values` in a zeroed struct to start. The arrays mirror the context's. */
struct gputop_breakdown {
	size_t exact_values;
	struct gputop_distribution *counters;
	size_t counter_count;
	struct gputop_pass_totals *passes;
	size_t pass_count;
	struct gputop_call_summary *calls;
	size_t call_count;
};

/* The frame has a detail. */
void gputop_breakdown_add(struct gputop_breakdown *breakdown, const struct gputop_context *context,
			  const struct gputop_frame *frame);

/* Fills in the summary's counters, passes and calls. Shares are of the two totals given. */
void gputop_breakdown_summarize(struct gputop_breakdown *breakdown, double gpu_ms, double frame_ms,
				struct gputop_stream_summary *summary);

void gputop_breakdown_free(struct gputop_breakdown *breakdown);
