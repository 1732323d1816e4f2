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
thread_cpu_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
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
	for (double end = thread_cpu_ms() + milliseconds; thread_cpu_ms() < end;)
		spin(200000);
}
