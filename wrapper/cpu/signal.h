/*
 * The timers' signal is the one that glibc keeps for cancelling threads: see nptl(7). It lets no
 * program catch, block or wait for it, so every signal that a program can use stays its own, and
 * threads that block "all" signals are still sampled.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

#define GPUTOP_TIMER_SIGNAL 32

typedef void gputop_signal_handler(const siginfo_t *info, const ucontext_t *context);

/*
 * Sends the signals from timers to `handler`, and the rest to the C library's own. Call it again
 * whenever the library may have installed that.
 */
bool gputop_signal_claim(gputop_signal_handler *handler);

/* For the calling thread, which can have inherited a mask that was set without the C library. */
void gputop_signal_unblock(void);
