/* The report's account of one stream. */
#pragma once

#include "model/summary.h"

#include <stdio.h>

void gputop_report_stream(const struct gputop_stream_summary *summary, FILE *out);
