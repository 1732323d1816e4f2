#include "util/error.h"

#include <stdio.h>

int
gputop_fail(struct gputop_error *error, int code, const char *format, ...)
{
	struct gputop_error result; /* an argument may be the old message */

	GPUTOP_FORMAT_ARGUMENTS(result.message, format);
	*error = result;
	return code;
}
