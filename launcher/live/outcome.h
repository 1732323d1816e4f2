/* What gputop prints when a live run is over. */
#pragma once

#include "launcher/live/live.h"

/* Prints the run's report on standard output: text, or JSON with --json. */
void gputop_outcome_report(const struct gputop_live *live);

/* Says on standard error what was recorded, and why anything that was asked for is missing. */
void gputop_outcome_recorded(const struct gputop_live *live, const char *path);

/* Does what --dry-run and `gputop env` do: prints the variables that `services` would set. */
int gputop_outcome_environment(const struct gputop_service *const *services,
			       struct gputop_environment environment, struct gputop_error *error);
