/* The report's account of one stream. */
#pragma once

#include "model/summary.h"

#include <stdio.h>

void gputop_report_stream(const struct gputop_stream_summary *summary, FILE *out);

/* Parts of it: the first lines, with the verdict; and the innermost calls of a hitch. */
void gputop_report_answer(const struct gputop_stream_summary *summary, FILE *out);
void gputop_report_stack(const struct gputop_hitch *hitch, FILE *out);
