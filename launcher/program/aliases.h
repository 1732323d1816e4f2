/* With no audit module, the launcher tells the stand-in libraries where the real ones are. */
#pragma once

#include "launcher/program/environment.h"
#include "protocol/libraries.h"
#include "util/error.h"

/*
 * Finds the libraries that the program would load without gputop. If one is not where the
 * installed aliases lead, makes a folder of links in the user's cache and adds it to
 * LD_LIBRARY_PATH. The folder stays, because `gputop env` output outlives gputop. An entry of
 * `overrides` is used where the system has no such library. Returns 0 or a negative errno.
 */
int gputop_aliases_provide(struct gputop_environment *environment,
			   char *const overrides[GPUTOP_LIBRARY_COUNT], struct gputop_error *error);
