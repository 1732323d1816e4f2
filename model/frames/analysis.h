/* Adds up one stream's frames as they pass, in bounded memory. Views use summary.h instead. */
#pragma once

#include "model/summary.h"

/* Adds the stream's fresh frames to the run's totals. */
void gputop_analysis_commit(struct gputop_stream *stream);

void gputop_analysis_free(struct gputop_analysis *analysis);

/* Gives the summary's hitches their stacks, where there are CPU samples. */
void gputop_analysis_explain_hitches(struct gputop_stream_summary *summary);
