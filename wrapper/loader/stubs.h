/* A library's exported jump stubs (stubs.inc), and the slots that say where they go. */
#pragma once

#include "wrapper/loader/object.h"

struct gputop_stubs {
	struct gputop_loaded_object object;
	const char *begin, *end;
	void **slots;
};

extern const char gputop_stubs[] GPUTOP_HIDDEN, gputop_stubs_end[] GPUTOP_HIDDEN;
extern void *gputop_slots[] GPUTOP_HIDDEN;

#define GPUTOP_OWN_STUBS                                                                           \
	{                                                                                          \
		GPUTOP_OWN_OBJECT, gputop_stubs, gputop_stubs_end, gputop_slots                    \
	}

/* Each library with stubs defines this. A stub calls it if its slot is not filled yet. */
void gputop_stubs_bind(void);

/* Returns where the stub for `name` should go, or NULL if the library should not have it. */
typedef void *gputop_stub_chooser(void *data, const char *name);

/*
 * Fills every slot. With `rewrites`, the library's symbol table changes too, so that later look-ups
 * find the target itself, or nothing if there is none. Only one thread may be doing that, once.
 */
void gputop_stubs_fill(const struct gputop_stubs *stubs, gputop_stub_chooser *choose, void *data,
		       bool rewrites);

bool gputop_stubs_contain(const struct gputop_stubs *stubs, const void *address);

/* The probe's only export: points a stand-in's stubs at the hooks and at its real library. */
GPUTOP_EXPORT void gputop_probe_bind(const struct gputop_stubs *stubs, bool in_constructor);
