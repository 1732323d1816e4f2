/* Messages for the user, on standard error. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#define GPUTOP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Formats the variable arguments that follow `format` into the array `text`. */
#define GPUTOP_FORMAT_ARGUMENTS(text, format)                                                      \
	do {                                                                                       \
		va_list arguments;                                                                 \
		va_start(arguments, format);                                                       \
		vsnprintf(text, sizeof(text), format, arguments);                                  \
		va_end(arguments);                                                                 \
	} while (0)

/*
 * Writes "gputop: MESSAGE\n" with one system call. It leaves errno and stdio alone, so the probe
 * can use it. Control characters other than newline are shown as '?'.
 */
void gputop_log(const char *format, ...) GPUTOP_PRINTF(1, 2);
