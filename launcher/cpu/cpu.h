/* --cpu: stack samples and ITT tasks in a live run, and the options for reporting on them. */
#pragma once

#include "launcher/command.h"
#include "launcher/live/live.h"

/* List it after the service that reads the channels: it finishes with what that has left. */
extern const struct gputop_service gputop_cpu_service;
extern const struct gputop_decoder gputop_cpu_decoder;

/* Looks at what the rendering threads wait for, with or without --cpu. */
extern const struct gputop_service gputop_waits_service;

/*
 * Unwinds registers and a stack as in cpu_records.h, of a process that still lives, and waits for
 * that. Returns one of the session's stacks, or GPUTOP_NONE.
 */
uint32_t gputop_cpu_stack_of_snapshot(struct gputop_live *live, pid_t pid,
				      const uint64_t *registers, const void *stack,
				      size_t stack_bytes);

extern const struct gputop_command gputop_symbolize_command;
extern const struct gputop_option_group gputop_cpu_options;
extern const struct gputop_option_group gputop_cpu_report_options;

bool gputop_cpu_requested(void);

/*
 * Returns NULL if this user can sample with perf_event_open. Otherwise returns why not, with the
 * remedy, to be freed.
 */
char *gputop_cpu_perf_obstacle(void);
