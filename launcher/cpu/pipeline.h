/* The way from a run's CPU sources, through the resolver's thread, into its session. */
#pragma once

#include "launcher/cpu/meters.h"
#include "model/cpu/assembler.h"
#include "query/cpu/perf.h"
#include "util/error.h"

struct gputop_cpu_pipeline {
	struct gputop_session *session;
	struct gputop_cpu_events events; /* from the event loop, until the next submit */
	struct gputop_resolver *resolver;
	struct gputop_perf *perf; /* or NULL */
	struct gputop_cpu_assembler *assembler;
	struct gputop_cpu_meters meters;
};

/* The run's pipeline: NULL until a source has needed it. */
extern struct gputop_cpu_pipeline *gputop_cpu_pipeline;

/* Starts it, unless it runs already. Call it only once the program has its environment. */
int gputop_cpu_pipeline_start(struct gputop_session *session, struct gputop_error *error);

/* Passes on what has come, and adds to the session what is ready. */
void gputop_cpu_pipeline_tick(void);

/* Adds all that is left to the session, and frees the pipeline. */
void gputop_cpu_pipeline_stop(void);
