/* Gives the code in a closed capture better names. */
#pragma once

#include "model/cpu/cpu.h"
#include "util/error.h"

struct gputop_renaming {
	uint32_t location;
	const char *function;
	const char *file; /* or NULL */
	uint32_t line;
};

/* `cpu` is as loaded from `path`. The file is replaced whole, or left as it is. */
int gputop_cpu_rename(const char *path, struct gputop_cpu *cpu,
		      const struct gputop_renaming *renamings, size_t count,
		      struct gputop_error *error);
