/* The tables about a stream that the viewer and the report share. */
#pragma once

#include "model/frames/pass_order.h"
#include "tui/kit/table.h"
#include "tui/phrases.h"

/* Is this figure a count that the program makes any of? Draws are told even if there are none. */
bool gputop_is_shown_count(const struct gputop_stream_summary *summary, enum gputop_metric metric);

/* Explains the mark on sampled figures. */
extern const char gputop_sampled_note[];
bool gputop_has_sampled_passes(const struct gputop_pass_order *order);

/* "shadows, scene": the costliest that use it. */
struct gputop_phrase gputop_shader_passes(const struct gputop_context *context,
					  const struct gputop_shader_summary *shader);

/* Each table points to its argument. */
struct gputop_table gputop_times_table(const struct gputop_stream_summary *summary);
struct gputop_table gputop_passes_table(const struct gputop_pass_order *order, int width);
struct gputop_table gputop_shaders_table(const struct gputop_stream_summary *summary);
struct gputop_table gputop_calls_table(const struct gputop_stream_summary *summary);
/* A row for each combination that ran, beside the frames that ran with none. */
struct gputop_table gputop_experiments_table(const struct gputop_stream_summary *summary);
