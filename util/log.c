#include "util/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void
gputop_log(const char *format, ...)
{
	char line[4096] = "gputop: ";
	size_t size = strlen(line);
	int saved_errno = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line + size, sizeof(line) - size - 1, format, arguments);
	va_end(arguments);

	for (; line[size]; size++) {
		unsigned char byte = (unsigned char)line[size];
		/* U+0080 to U+009F are controls too. */
		if (byte == 0xc2 && ((unsigned char)line[size + 1] & 0xe0) == 0x80)
			line[size] = line[size + 1] = '?';
		else if ((byte < ' ' && byte != '\n') || byte == 0x7f)
			line[size] = '?';
	}
	line[size++] = '\n';

	while (write(STDERR_FILENO, line, size) < 0 && errno == EINTR)
		continue;
	errno = saved_errno;
}
