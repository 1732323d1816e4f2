/* From registers and a copy of the stack to a list of sites, by the files' unwind tables. */
#pragma once

#include "query/cpu/process.h"

/* Returns NULL on failure. It is the only user of the modules' libdw state. */
struct gputop_unwinder *gputop_unwinder_new(struct gputop_modules *modules);

/* Call it after freeing the modules. */
void gputop_unwinder_free(struct gputop_unwinder *unwinder);

struct gputop_unwinding {
	const struct gputop_cpu_snapshot *snapshot; /* NULL for a thread with no user state */
	int32_t tid; /* 0 unless its samples come close enough together to complete each other */
	bool in_kernel;
	bool with_line;        /* for the leaf */
	bool met_unknown_code; /* set if the stack ended at an address in no known mapping */
};

/* Returns a trace of at least one site, to be freed. */
struct gputop_cpu_trace *gputop_unwind(struct gputop_unwinder *unwinder,
				       struct gputop_process *process,
				       struct gputop_unwinding *unwinding);
