/* Which way to sample, and what the program's environment needs for it. */
#pragma once

#include "launcher/program/environment.h"
#include "model/cpu/cpu.h"
#include "util/error.h"

/* What the options ask for, or else the best that this user may use. */
enum gputop_cpu_method gputop_cpu_chosen_method(void);

/* A service's environment(). */
int gputop_cpu_environment(struct gputop_environment *environment, struct gputop_error *error);

/* The reason for a failure of perf_event_open, and the remedy; to be freed. */
char *gputop_cpu_explain_refusal(int code);
