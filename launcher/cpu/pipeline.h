/* The way from a run's CPU sources, through the resolver's thread, into its session. */
#pragma once

#include "launcher/cpu/meters.h"
#include "model/cpu/assembler.h"
#include "query/cpu/perf.h"
#include "util/error.h"

#define GPUTOP_CPU_RECENT_PROCESSES 64U

/* The state of the CPU service. */
struct gputop_cpu_pipeline {
	struct gputop_session *session;  /* NULL until a source has needed the pipeline */
	struct gputop_cpu_events events; /* from the event loop, until the next submit */
	struct gputop_resolver *resolver;
	struct gputop_perf *perf; /* or NULL */
	struct gputop_cpu_assembler *assembler;
	struct gputop_cpu_meters meters;
	/* When mappings were last read. The threads of a process share one reading. */
	struct {
		pid_t pid;
		int64_t time_ns;
	} mapped[GPUTOP_CPU_RECENT_PROCESSES];
};

/* As gputop_resolver_new(), under the options. Call it only once the program has its environment.
 */
struct gputop_resolver *gputop_cpu_start_resolver(bool frugal);

/* Starts it, unless it runs already. Call it only once the program has its environment. */
int gputop_cpu_pipeline_start(struct gputop_cpu_pipeline *pipeline, struct gputop_session *session,
			      struct gputop_error *error);

/* Passes on what has come, and adds to the session what is ready. */
void gputop_cpu_pipeline_tick(struct gputop_cpu_pipeline *pipeline);

/* Adds all that is left to the session, and frees what the pipeline holds. */
void gputop_cpu_pipeline_stop(struct gputop_cpu_pipeline *pipeline);
