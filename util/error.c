#include "util/error.h"

#include <stdarg.h>
#include <stdio.h>

int
gputop_fail(struct gputop_error *error, int code, const char *format, ...)
{
	struct gputop_error result; /* an argument may be the old message */
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(result.message, sizeof(result.message), format, arguments);
	va_end(arguments);
	*error = result;
	return code;
}
