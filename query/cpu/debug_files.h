/* Finds the files that have the symbols of a build, by its build id. */
#pragma once

#include "query/cpu/modules.h"

struct gputop_build {
	const char *id;   /* in hexadecimal */
	const char *path; /* that its file had when it ran */
	/* The best file so far, to be freed; and how much it has, from 1 for stripped to 3 for
	 * lines. */
	char *found;
	int worth;
};

/* Tries every file under `folder`. Returns a negative errno if that cannot be read. */
int gputop_builds_search(struct gputop_build *builds, size_t count, const char *folder);

/* Tries the build's own path, /usr/lib/debug and, with `asks_servers`, debuginfod. */
void gputop_build_search_system(struct gputop_build *build, bool asks_servers);
