/* The threads that perf events are opened on. Their later threads and children inherit them. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define GPUTOP_TARGET_MAX_THREADS 1024U

struct gputop_target {
	pid_t pid;
	bool held; /* it has not done its exec, at which measuring begins */
	pid_t tids[GPUTOP_TARGET_MAX_THREADS];
	size_t count;
};

/* Lists the process's threads. Returns 0 or a negative errno. */
int gputop_target_init(struct gputop_target *target, pid_t pid, bool held);

/* Returns the event's descriptor or a negative errno. A `cpu` of -1 is any. */
int gputop_perf_event_open(struct perf_event_attr *attributes, pid_t tid, int cpu);
