/* Messages for the user, on standard error. */
#pragma once

#define GPUTOP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/*
 * Writes "gputop: MESSAGE\n" with one system call. It leaves errno and stdio alone, so the probe
 * can use it. Control characters other than newline are shown as '?'.
 */
void gputop_log(const char *format, ...) GPUTOP_PRINTF(1, 2);
