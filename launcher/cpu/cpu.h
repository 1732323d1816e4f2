/* --cpu: stack samples and ITT tasks in a live run, and the options for reporting on them. */
#pragma once

#include "launcher/live/live.h"

/* List it after the service that reads the channels: it finishes with what that has left. */
extern const struct gputop_service gputop_cpu_service;
extern const struct gputop_decoder gputop_cpu_decoder;

extern const struct gputop_option_group gputop_cpu_options;
extern const struct gputop_option_group gputop_cpu_report_options;

bool gputop_cpu_requested(void);

/*
 * Returns NULL if this user can sample with perf_event_open. Otherwise returns why not, with the
 * remedy, to be freed.
 */
char *gputop_cpu_perf_obstacle(void);
