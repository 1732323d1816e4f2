/* Totals of GPU time and draws by shader. */
#pragma once

#include "model/summary.h"

/* A zeroed struct has seen no frame. */
struct gputop_shader_totals {
	struct gputop_index pair_index;
	struct gputop_shader_in_pass *pairs;
	int64_t frames, timed_frames; /* that the times cover */
	int64_t empty_frames;         /* with no draw, since those */
	bool is_sampled;
};

void gputop_shader_totals_add(struct gputop_shader_totals *totals,
			      const struct gputop_frame *frame);

/* Fills in the summary's shaders. */
void gputop_shader_totals_summarize(const struct gputop_shader_totals *totals,
				    struct gputop_stream_summary *summary);

void gputop_shader_totals_free(struct gputop_shader_totals *totals);
