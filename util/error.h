/* A failure that the user will read. Functions fill one in and return a negative errno. */
#pragma once

#include "util/log.h"

struct gputop_error {
	char message[2048];
};

/* Sets the message, which names the cause and, where there is one, the remedy. Returns `code`. */
int gputop_fail(struct gputop_error *error, int code, const char *format, ...) GPUTOP_PRINTF(3, 4);
