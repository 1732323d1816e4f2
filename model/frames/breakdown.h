/* Totals of what frames hold: counters, passes and GL calls. */
#pragma once

#include "model/summary.h"

/* Set `exact_values` in a zeroed struct to start. Counters and passes mirror the context's. */
struct gputop_breakdown {
	size_t exact_values;
	bool is_coarse; /* for passes, of which there can be thousands */
	struct gputop_distribution *counters;
	size_t counter_count;
	struct gputop_pass_totals *passes;
	size_t pass_count;
	struct gputop_call_summary *calls;
	size_t call_count;
	struct gputop_index call_index;
};

/* The frame has a detail. */
void gputop_breakdown_add(struct gputop_breakdown *breakdown, const struct gputop_stream *stream,
			  const struct gputop_frame *frame);

/* Fills in the summary's counters, passes and calls, given all the frames' GPU times. */
void gputop_breakdown_summarize(struct gputop_breakdown *breakdown,
				const struct gputop_distribution *gpu_ms,
				struct gputop_stream_summary *summary);

void gputop_breakdown_free(struct gputop_breakdown *breakdown);
