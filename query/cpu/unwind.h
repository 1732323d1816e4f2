/* From registers and a copy of the stack to a list of sites, by the files' unwind tables. */
#pragma once

#include "query/cpu/process.h"

/* Returns NULL on failure. It is the only user of the modules' libdw state. */
struct gputop_unwinder *gputop_unwinder_new(struct gputop_modules *modules);

/* Call it after freeing the modules. */
void gputop_unwinder_free(struct gputop_unwinder *unwinder);

/*
 * Returns a trace of at least one site, to be freed; NULL if memory has run out. The snapshot is
 * NULL for a thread with no user state.
 */
struct gputop_cpu_trace *gputop_unwind(struct gputop_unwinder *unwinder,
				       struct gputop_process *process,
				       const struct gputop_cpu_snapshot *snapshot, bool in_kernel);
