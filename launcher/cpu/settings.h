/* What the options of gputop_cpu_options have set. */
#pragma once

#include "model/cpu/cpu.h"
#include "util/error.h"

struct gputop_cpu_settings {
	bool enabled;
	enum gputop_cpu_method method; /* NONE: the best that works */
	int64_t interval_ns;
	bool debuginfod;
};

extern struct gputop_cpu_settings gputop_cpu_settings;

/* Fails if --debuginfod has no server to ask. */
int gputop_cpu_check_servers(struct gputop_error *error);

/* Without --debuginfod, takes the servers out of our own environment. */
void gputop_cpu_limit_servers(void);
