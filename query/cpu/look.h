/*
 * Looks at another process's thread with no signal, no stop and no privilege: the kernel tells a
 * blocked thread's system call and stack pointer (proc_pid_syscall(5)) to whoever may trace it.
 */
#pragma once

#include "protocol/cpu_events.h"
#include "protocol/cpu_waits.h"

#include <sys/types.h>

struct gputop_looker {
	pid_t pid;
	bool is_main_thread;
	int folder; /* the thread's in /proc */
	int syscall_fd, schedstat_fd;
	int refusal; /* the errno that keeps calls or stacks from us, or 0 */

	/* From schedstat: the counters as last read, and what they gained of late. */
	int64_t read_ns, ran_ns, queued_ns;
	double recent_ran_ns, recent_queued_ns;
	int64_t stuck_since_ns; /* since when it has been ready and has not run; or 0 */
	double owed_starved;
};

/* A text that is not known is NULL. */
struct gputop_sight {
	enum gputop_wait_kind kind; /* by the call alone: the stack can say more */
	const char *call;
	char *target;                         /* to be freed */
	struct gputop_cpu_snapshot *snapshot; /* likewise */
};

/* `tid` is the thread's id in its own PID namespace. Returns a negative errno if it has gone. */
int gputop_looker_open(struct gputop_looker *looker, const char *proc, pid_t pid, pid_t tid);
void gputop_looker_close(struct gputop_looker *looker);

/* Returns false if the thread has gone. Only a `thorough` look notices that it is stopped. */
bool gputop_look(struct gputop_looker *looker, int64_t now_ns, bool thorough,
		 struct gputop_sight *sight);
