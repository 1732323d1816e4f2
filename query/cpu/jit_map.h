/* A JIT compiler's /tmp/perf-PID.map: lines of "START SIZE NAME", the numbers in hexadecimal. */
#pragma once

#include "query/cpu/symbols.h"

#include <stdio.h>
#include <sys/types.h>

#define GPUTOP_JIT_MAP_MAX_BYTES (256 << 20)
#define GPUTOP_JIT_MAP_MAX_SYMBOLS (1U << 20)

/* A zeroed struct is empty. */
struct gputop_jit_map {
	struct gputop_symbols symbols; /* a later line replaces an earlier one at its address */
	off_t read_bytes;
};

/* Adds the whole lines that `file` has gained since the last call, and skips those that are bad. */
void gputop_jit_map_read(struct gputop_jit_map *map, FILE *file);

/* The same, from a process's own file if it has one. */
void gputop_jit_map_update(struct gputop_jit_map *map, pid_t pid);

void gputop_jit_map_free(struct gputop_jit_map *map);
