/* cmocka, with the headers that it needs first. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static inline void
check_near(double value, double expected, double tolerance, const char *file, int line)
{
	if (!(fabs(value - expected) <= tolerance))
		fail_msg("%s:%d: %.12g is not within %g of %.12g", file, line, value, tolerance,
			 expected);
}

#define assert_near(value, expected, tolerance)                                                    \
	check_near((double)(value), (double)(expected), tolerance, __FILE__, __LINE__)

/* Declares a test that has no fixture. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

/* A seeded generator (SplitMix64) for property tests. */
static inline uint64_t
next_random(uint64_t *seed)
{
	uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return bits ^ bits >> 31;
}
