/* What /proc says about a process, as events. Each takes the time, pid and tid from `about`. */
#pragma once

#include "protocol/cpu_events.h"

/* Adds a MAP event if this line of a maps file is executable memory. */
void gputop_proc_add_mapping(struct gputop_cpu_events *events, struct gputop_cpu_event about,
			     const char *line);

/* These two add nothing if the process has gone. */
void gputop_proc_add_mappings(struct gputop_cpu_events *events, struct gputop_cpu_event about);
void gputop_proc_add_name(struct gputop_cpu_events *events, struct gputop_cpu_event about);
