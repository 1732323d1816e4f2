/* The threads' part of a trace: tasks, states, waits and sampled stacks. */
#pragma once

#include "capture/export.h"
#include "capture/export/events.h"

/* A zeroed struct is ready. */
struct gputop_trace_threads {
	struct gputop_open_stack *stacks; /* by thread */
	size_t count;
};

/* Writes what is fresh in the session. */
void gputop_trace_threads_write(struct gputop_trace_threads *threads, struct gputop_events *events,
				const struct gputop_export *export);

/* Ends the slices that later samples could have gone on with. */
void gputop_trace_threads_end(struct gputop_trace_threads *threads, struct gputop_events *events,
			      const struct gputop_cpu *cpu);

void gputop_trace_threads_free(struct gputop_trace_threads *threads);
