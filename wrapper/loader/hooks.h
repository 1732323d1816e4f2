/* The probe's hooks by name, and the look-ups that both ways of loading it share. */
#pragma once

#include "wrapper/loader/object.h"

struct gputop_loader_hook {
	const char *name;
	void *function;
};

/* Generated, in strcmp order. */
extern const struct gputop_loader_hook gputop_loader_hooks[] GPUTOP_HIDDEN;
extern const struct gputop_loader_hook gputop_loader_hooks_end[] GPUTOP_HIDDEN;

/* Returns NULL for a name that is not hooked. */
const struct gputop_loader_hook *gputop_loader_find_hook(const char *name);

/* Looks for an exported function in `place`. */
typedef void *gputop_loader_search(void *place, const char *name);

/* Asks whichever GetProcAddress `search` finds for a function that is not exported. */
void *gputop_loader_ask_driver(gputop_loader_search *search, void *place, const char *name);

/* The second word size's files are all in one folder under the wrappers. */
#ifdef GPUTOP_SECOND_ABI
#define GPUTOP_PROBE_TO_BIN "../" GPUTOP_WRAPPERS_TO_BIN
#define GPUTOP_PRELOAD_TO_BIN GPUTOP_PROBE_TO_BIN
#else
#define GPUTOP_PROBE_TO_BIN GPUTOP_WRAPPERS_TO_BIN
#define GPUTOP_PRELOAD_TO_BIN GPUTOP_LIB_TO_BIN
#endif

/* gputop_loader_program(), for a probe that is installed `to_bindir` away from the program. */
int gputop_loader_program_from(const char *to_bindir, char *path);
