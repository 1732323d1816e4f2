#include "util/files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *
gputop_print_into(char *text, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, size, format, arguments);
	va_end(arguments);
	return text;
}

static GPUTOP_PRINTF(3, 0) ssize_t
	read_text(char *text, size_t size, const char *format, va_list arguments)
{
	char path[GPUTOP_PATH_BYTES];
	ssize_t length;
	int fd;

	text[0] = '\0';
	if (vsnprintf(path, sizeof(path), format, arguments) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return -errno;
	length = read(fd, text, size - 1);
	if (length < 0)
		length = -errno;
	close(fd);
	while (length > 0 && (!text[length - 1] || isspace((unsigned char)text[length - 1])))
		length--;
	text[length > 0 ? length : 0] = '\0';
	return length;
}

ssize_t
gputop_read_text(char *text, size_t size, const char *format, ...)
{
	va_list arguments;
	ssize_t length;

	va_start(arguments, format);
	length = read_text(text, size, format, arguments);
	va_end(arguments);
	return length;
}

double
gputop_read_number(const char *format, ...)
{
	char text[64], *end;
	va_list arguments;
	ssize_t length;
	double number;

	va_start(arguments, format);
	length = read_text(text, sizeof(text), format, arguments);
	va_end(arguments);
	number = strtod(text, &end);
	if (end != text && !*end && isfinite(number))
		return number;
	errno = length < 0 ? (int)-length : ENODATA;
	return NAN;
}
