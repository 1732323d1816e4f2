/* The sampler's handle on one worker. No call here waits for it. */
#pragma once

#include "query/device/report.h"
#include "query/device/worker.h"

#include <sys/types.h>

/* A zeroed struct with a back end, a number and a sysroot in `worker` has not started. */
struct gputop_device_source {
	struct gputop_worker worker; /* with this side's descriptors */
	pid_t pid;                   /* 0: not running */
	bool answered;
	int64_t asked_ns; /* 0: it owes no answer */
	int64_t retry_ns; /* not to be started before */
	struct gputop_report incoming;
	struct gputop_problem problem; /* why it is not running */
};

/* Starts the worker if it is time to. Returns whether it runs. */
bool gputop_source_start(struct gputop_device_source *source);

/* Does nothing while an answer is owed. */
void gputop_source_send(struct gputop_device_source *source, const struct gputop_job *job);

/*
 * Reads what has arrived. Returns true once `incoming` holds a whole answer, for the caller to
 * flush. A worker that failed or crashed is stopped, and leaves its `problem`.
 */
bool gputop_source_receive(struct gputop_device_source *source);

/* Asks the worker to end. */
void gputop_source_hang_up(struct gputop_device_source *source);

/* Ends the worker, by force after `deadline_ns`. */
void gputop_source_stop(struct gputop_device_source *source, int64_t deadline_ns);
