/*
 * A thread that puts events in order of time, follows the processes' mappings and unwinds the
 * samples. Reading symbols can take seconds, so neither the event loop nor the kernel's rings
 * wait for it.
 */
#pragma once

#include "protocol/cpu_events.h"

/* With more than this waiting, new events other than those of threads and mappings are lost. */
#define GPUTOP_RESOLVER_MAX_BYTES (256U << 20)

/* Returns NULL on failure. A `frugal` one keeps no copies of the files that it reads. */
struct gputop_resolver *gputop_resolver_new(bool frugal);

/* Takes all of `events`, in any order. Any thread may call it. */
void gputop_resolver_submit(struct gputop_resolver *resolver, struct gputop_cpu_events *events);

/* Says that everything up to `time_ns` has been submitted, and sets the thread to work on it. */
void gputop_resolver_advance(struct gputop_resolver *resolver, int64_t time_ns);

/* Waits until the work so far is done. */
void gputop_resolver_wait(struct gputop_resolver *resolver);

/* Appends the finished events, in order, and returns the time up to which they are complete. */
int64_t gputop_resolver_collect(struct gputop_resolver *resolver, struct gputop_cpu_events *events);

/* Frees the sites too. */
void gputop_resolver_free(struct gputop_resolver *resolver);
