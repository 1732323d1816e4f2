/* Sampling by perf_event_open: a ring for each CPU, and a thread that only empties them. */
#pragma once

#include "query/cpu/resolver.h"
#include "query/cpu/target.h"

struct gputop_perf;

/* May this user sample their own programs? Returns 0 or a negative errno. */
int gputop_perf_check(bool with_kernel);

/* Starts feeding `resolver`. Returns 0 or a negative errno. */
int gputop_perf_open(struct gputop_perf **result, const struct gputop_target *target,
		     int64_t interval_ns, bool with_kernel, struct gputop_resolver *resolver);

/* The time up to which everything has been submitted. */
int64_t gputop_perf_progress_ns(const struct gputop_perf *perf);

/* Submits what is left, and stops sampling. */
void gputop_perf_close(struct gputop_perf *perf);
