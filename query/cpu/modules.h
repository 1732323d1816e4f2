/*
 * The ELF files that samples fall in. Each is opened once, however many processes map it, and has
 * a place of its own in one made-up address space, which is the only one that libdw sees.
 */
#pragma once

#include "query/cpu/symbols.h"

#include <elfutils/libdwfl.h>
#include <sys/types.h>

#define GPUTOP_MAX_MODULES 16384U

struct gputop_modules {
	Dwfl *dwfl;
	struct gputop_sites sites;
	struct gputop_module *items[GPUTOP_MAX_MODULES];
	size_t count;
	bool copies_nothing; /* saves memory, but a file that is overwritten loses its names */
	off_t copied_bytes;  /* of the files that are read into memory */
};

/* Returns NULL if libdw cannot start. */
struct gputop_modules *gputop_modules_new(void);
void gputop_modules_free(struct gputop_modules *modules);

/*
 * Opens the file behind a mapping of process `pid`. Returns what to add to the mapping's addresses
 * to get shared ones, or 0 if the file cannot be read.
 */
uint64_t gputop_modules_place(struct gputop_modules *modules, pid_t pid,
			      const struct gputop_cpu_mapping *mapping);

/* Returns what to add to the addresses in a file to get shared ones, or 0 if it cannot be read. */
uint64_t gputop_modules_open(struct gputop_modules *modules, const char *path);

/*
 * If another file has taken the path and the inode of the one at this shared address, as `cp` and
 * linkers bring about, returns when. Otherwise returns 0.
 */
int64_t gputop_modules_rewritten_ns(const struct gputop_modules *modules, uint64_t address,
				    const struct gputop_cpu_mapping *mapping);
