/* Small files, as in /sys and /proc. Paths are printf formats. */
#pragma once

#include "util/log.h"

#include <sys/types.h>

#define GPUTOP_PATH_BYTES 512

/* Reads up to `size` - 1 bytes, less trailing space. Returns the length or a negative errno. */
ssize_t gputop_read_text(char *text, size_t size, const char *format, ...) GPUTOP_PRINTF(3, 4);

/* Reads a decimal number. Returns NAN, with errno set, if there is none. */
double gputop_read_number(const char *format, ...) GPUTOP_PRINTF(1, 2);

/* As snprintf(), for where cutting the text short is the right thing to do. Returns `text`. */
char *gputop_print_into(char *text, size_t size, const char *format, ...) GPUTOP_PRINTF(3, 4);
#define GPUTOP_PRINT(array, ...) gputop_print_into(array, sizeof(array), __VA_ARGS__)
