/* Other processes, through /proc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct gputop_process_status {
	pid_t pid, parent;
	char name[16];
	char state;    /* as ps shows it */
	bool is_alive; /* false once it has exited, even if nobody has reaped it */
	int64_t cpu_ns;
	uint64_t start_ticks; /* tells it from a later process of the same number */
};

/* Returns false if there is no such process. */
bool gputop_process_status(pid_t pid, struct gputop_process_status *status);

bool gputop_process_is_alive(pid_t pid);

/* Was it started with a variable whose value begins with `start`? */
bool gputop_process_has_setting(pid_t pid, const char *name, const char *start);

/* Has it mapped a file whose path holds one of these texts? The list ends with NULL. */
bool gputop_process_maps_any(pid_t pid, const char *const *texts);

/* How long a sleep its first thread is in, or GPUTOP_UNKNOWN if that is in none. */
int64_t gputop_process_sleep_ns(pid_t pid);
