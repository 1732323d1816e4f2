/*
 * Answers worked out ahead, for a page with no server: for the whole run, around the worst hitches,
 * and for ever shorter ranges that overlap by half, so that one of them holds any zoom.
 */
#pragma once

#include "web/server.h"

/*
 * Returns JSON, to be freed, on one line and with no text from the run outside base64. It adds no
 * more ranges after `deadline_ns`, or past a few megabytes.
 */
char *gputop_web_snapshot(const struct gputop_web_run *run, int64_t deadline_ns);
