/*
 * The summary tables of version 1, for the scripts that query them. gputop never reads them, and
 * new figures do not go here.
 */
#pragma once

#include "capture/section.h"

extern const struct gputop_section gputop_summaries_section;

/* Once, when the file holds the whole run. */
void gputop_summaries_write(struct gputop_batch *batch, const struct gputop_session *session);
