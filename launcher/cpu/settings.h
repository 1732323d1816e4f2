/* What the options of gputop_cpu_options have set. */
#pragma once

#include "model/cpu/cpu.h"

struct gputop_cpu_settings {
	bool enabled;
	enum gputop_cpu_method method; /* NONE: the best that works */
	int64_t interval_ns;
	bool debuginfod;
};

extern struct gputop_cpu_settings gputop_cpu_settings;
