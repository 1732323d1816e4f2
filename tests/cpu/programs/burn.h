/* Work of a known CPU time, which stays known however busy the machine is. */
#pragma once

#include <stdint.h>
#include <time.h>

/* A function that keeps its name and its place on the stack. */
#if __has_attribute(noipa)
#define KEPT __attribute__((noipa))
#else
#define KEPT __attribute__((noinline, disable_tail_calls))
#endif
#define NO_TAIL_CALL() __asm__ volatile("")

static inline double
clock_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double
thread_cpu_ms(void)
{
	return clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

/*
 * Is the thread's CPU clock short of `end_ms`? `next_look_ms` starts at 0. Reading that clock lets
 * a busy kernel preempt between ticks, which timers then miss, so this reads it seldom.
 */
static inline int
is_before(double end_ms, double *next_look_ms)
{
	double now_ms = clock_ms(CLOCK_MONOTONIC);

	if (now_ms >= *next_look_ms)
		*next_look_ms = now_ms + (end_ms - thread_cpu_ms());
	return now_ms < *next_look_ms;
}

__attribute__((always_inline)) static inline void
spin(long turns)
{
	uint64_t state = 1;

	for (long i = 0; i < turns; i++) {
		state = state * 6364136223846793005U + 1;
		__asm__ volatile("" : "+r"(state));
	}
}

__attribute__((always_inline)) static inline void
burn(double milliseconds)
{
	for (double end = thread_cpu_ms() + milliseconds, look = 0; is_before(end, &look);)
		spin(200000);
}
