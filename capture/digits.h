/*
 * Numbers for files, where printf would take most of the time. Each writes at most
 * GPUTOP_DIGITS_SIZE bytes, a NUL included, and returns where the NUL is.
 */
#pragma once

#include <stdint.h>

#define GPUTOP_DIGITS_SIZE 32

/* Writes `value` / 10^`decimals` exactly, without trailing zeros: (16700000, 6) is "16.7". */
char *gputop_put_fixed(char *to, int64_t value, unsigned decimals);

/* Writes a finite value so that it reads back the same. */
char *gputop_put_double(char *to, double value);
