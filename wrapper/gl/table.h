/* The hooked names, and the real function behind each. */
#pragma once

#include "wrapper/core/calls.h"
#include "wrapper/gl/g_hooks.h"
#include "wrapper/loader/real.h"

#include <stdatomic.h>

extern const struct gputop_timed_function gputop_timed_functions[GPUTOP_TIMED_COUNT];
_Static_assert(GPUTOP_TIMED_COUNT <= GPUTOP_MAX_TIMED_FUNCTIONS, "room for their totals");

typedef void gputop_function(void);

/* In strcmp() order. */
extern const struct gputop_hook {
	const char *name;
	gputop_function *function;
} gputop_hooks[GPUTOP_HOOK_COUNT];

extern __attribute__((visibility("hidden")))
gputop_function *_Atomic gputop_reals[GPUTOP_HOOK_COUNT];

/* Finds the real function behind gputop_hooks[index] and keeps it, or returns NULL. */
__attribute__((cold)) gputop_function *gputop_real_look_up(unsigned index);

/* Returns that function, or until it is found one that looks for it. */
static inline gputop_function *
gputop_real(unsigned index)
{
	return atomic_load_explicit(&gputop_reals[index], memory_order_relaxed);
}

/* Any real function, with its type, for the rare calls that are not worth keeping it for. */
#define GPUTOP_REAL(name) ((__typeof__(name) *)gputop_loader_real(#name))

/* Returns what GetProcAddress gives the program, when the real one gave `found`. */
gputop_function *gputop_substitute(const char *name, gputop_function *found);
