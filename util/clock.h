/* The one clock. Every time in gputop is in nanoseconds on CLOCK_MONOTONIC. */
#pragma once

#include <stdint.h>
#include <time.h>

#define GPUTOP_NS_PER_US INT64_C(1000)
#define GPUTOP_NS_PER_MS INT64_C(1000000)
#define GPUTOP_NS_PER_S INT64_C(1000000000)

/* A time or count that was not measured. For a double, NAN says the same. */
#define GPUTOP_UNKNOWN INT64_MIN

#define GPUTOP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* For code that runs at each of the program's draws, where a taken branch shows. */
#define GPUTOP_RARELY(test) __builtin_expect(!!(test), 0)

/* Returns GPUTOP_UNKNOWN if the clock cannot be read. */
static inline int64_t
gputop_clock_ns(clockid_t clock)
{
	struct timespec now;

	if (clock_gettime(clock, &now) != 0)
		return GPUTOP_UNKNOWN;
	return now.tv_sec * GPUTOP_NS_PER_S + now.tv_nsec;
}

static inline int64_t
gputop_now_ns(void)
{
	return gputop_clock_ns(CLOCK_MONOTONIC);
}
