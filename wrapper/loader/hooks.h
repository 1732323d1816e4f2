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
