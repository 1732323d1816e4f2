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

__attribute__((cold)) gputop_function *gputop_real_look_up(unsigned index);

/* Returns NULL until gputop_real() has found it. */
static inline gputop_function *
gputop_known_real(unsigned index)
{
	return atomic_load_explicit(&gputop_reals[index], memory_order_relaxed);
}

/* Returns the real function behind gputop_hooks[index], or NULL. */
static inline gputop_function *
gputop_real(unsigned index)
{
	gputop_function *real = gputop_known_real(index);

	return __builtin_expect(real != NULL, 1) ? real : gputop_real_look_up(index);
}

/* Any real function, with its type, for the rare calls that are not worth keeping it for. */
#define GPUTOP_REAL(name) ((__typeof__(name) *)gputop_loader_real(#name))

/* Returns what GetProcAddress gives the program, when the real one gave `found`. */
gputop_function *gputop_substitute(const char *name, gputop_function *found);
