/* The options that say what a live run measures, and for how long. */
#pragma once

#include "launcher/live/live.h"

/* Those that the program gets as variables: --detail, --counters and the like. */
extern const struct gputop_option_group gputop_probe_options;
/* --frames, --duration, --wait. */
extern const struct gputop_option_group gputop_limit_options;
extern const struct gputop_option_group gputop_dry_run_option;

/* Passes the probe's options to the program, and sets the run's limits and warm-up. */
extern const struct gputop_service gputop_run_options_service;

/* Was `--counters list` given? */
bool gputop_run_options_lists_counters(void);
bool gputop_run_options_is_dry_run(void);

/* --duration, or 0. */
int64_t gputop_run_options_duration_ns(void);
