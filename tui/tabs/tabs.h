/* The tabs that are about frames. tabs.c lists them with the rest. */
#pragma once

#include "tui/tab.h"

extern const struct gputop_tab gputop_overview_tab;
extern const struct gputop_tab gputop_hitches_tab;
extern const struct gputop_tab gputop_passes_tab;
extern const struct gputop_tab gputop_calls_tab;
extern const struct gputop_tab gputop_counters_tab;
extern const struct gputop_tab gputop_tune_tab;
extern const struct gputop_tab gputop_log_tab;
extern const struct gputop_tab gputop_output_tab;

/* In the order shown. Each list ends with NULL. */
extern const struct gputop_tab *const gputop_tabs[];
extern const struct gputop_strip *const gputop_strips[];
