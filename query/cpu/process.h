/* One process's executable memory. */
#pragma once

#include "query/cpu/jit_map.h"
#include "query/cpu/names.h"

#define GPUTOP_MAX_REGIONS 65536U

/* Start with a zeroed struct that has the first two fields set. */
struct gputop_process {
	pid_t pid;
	struct gputop_modules *modules;
	int64_t threads;
	int64_t now_ns;    /* of the sample in hand */
	int64_t mapped_ns; /* when its mappings were last read on demand, and how soon they may be
			      again */
	int64_t map_pause_ns;
	struct gputop_region *regions; /* in order, and apart */
	size_t region_count;
	struct gputop_jit_map jit;
	int64_t jit_read_ns;
};

/* Adds a copy of a mapping, in place of whatever it overlaps. */
void gputop_process_map(struct gputop_process *process, const struct gputop_cpu_mapping *mapping);

/* Gives a forked child its parent's mappings. */
void gputop_process_inherit(struct gputop_process *child, const struct gputop_process *parent);

/* Forgets all mappings and JIT symbols, for an exec or before freeing. */
void gputop_process_clear(struct gputop_process *process);

/* Returns the shared address (see modules.h) of code in a file; any other value is unchanged. */
uint64_t gputop_process_share(struct gputop_process *process, uint64_t value);

/* Names a result of gputop_process_share(). Returns NULL if no code is known to be there. */
struct gputop_cpu_site *gputop_process_site(struct gputop_process *process, uint64_t address,
					    bool with_line);
