/* The tabs that are about frames. tabs.c lists them with the rest. */
#pragma once

#include "tui/tab.h"

extern const struct gputop_tab gputop_overview_tab;
extern const struct gputop_tab gputop_hitches_tab;
extern const struct gputop_tab gputop_passes_tab;
extern const struct gputop_tab gputop_shaders_tab;
extern const struct gputop_tab gputop_calls_tab;
extern const struct gputop_tab gputop_counters_tab;
extern const struct gputop_tab gputop_tune_tab;
extern const struct gputop_tab gputop_log_tab;
extern const struct gputop_tab gputop_output_tab;

/* A tab's digit never changes. Pressing it again goes on to the next tab that shares it. */
struct gputop_tab_entry {
	char digit;
	const struct gputop_tab *tab;
};

/* In the order shown. Each list ends with a zero. */
extern const struct gputop_tab_entry gputop_tabs[];
extern const struct gputop_strip *const gputop_strips[];
