/* The tables about a stream that the viewer and the report share. */
#pragma once

#include "model/summary.h"
#include "tui/kit/table.h"

/* Each table points to the summary. */
struct gputop_table gputop_times_table(const struct gputop_stream_summary *summary);
struct gputop_table gputop_passes_table(const struct gputop_stream_summary *summary, int width);
struct gputop_table gputop_calls_table(const struct gputop_stream_summary *summary);
/* A row for each combination that ran, beside the frames that ran with none. */
struct gputop_table gputop_experiments_table(const struct gputop_stream_summary *summary);
