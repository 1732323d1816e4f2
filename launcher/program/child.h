/* Starts the program in two steps, so that a profiler can attach to it in between. */
#pragma once

#include "launcher/program/environment.h"
#include "util/error.h"

#include <sys/types.h>

struct gputop_child {
	pid_t pid;
	int gate; /* while it is held */
};

/* Forks a process and holds it before its exec. A stream of -1 is inherited. */
int gputop_child_fork(struct gputop_child *child, char **program,
		      const struct gputop_environment *environment, const int streams[3],
		      struct gputop_error *error);

/* Lets it exec. Returns 0, or a shell's 126 or 127 with `error` set and the process gone. */
int gputop_child_release(struct gputop_child *child, const char *name, struct gputop_error *error);

/* Ends a process that is still held. */
void gputop_child_abandon(struct gputop_child *child);

/* Returns "exited with status 3" or "killed by SIGSEGV" for a wait status, to be freed. */
char *gputop_child_describe_ending(int wait_status);

/* Is a wait status that of a fault or an abort, as the process had it or as its shell reports it?
 */
bool gputop_child_has_crashed(int wait_status);
