#include "query/device/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

void
gputop_explain_file(struct gputop_problem *problem, const char *path, int error)
{
	gputop_problem_set(problem, 0, "Cannot read %s: %s. %s", path, strerror(error),
			   error == EACCES || error == EPERM
				   ? GPUTOP_PRIVILEGE_REMEDY
				   : "The kernel's log (dmesg) may say why.");
}

void
gputop_visit_files(const char *folder, const char *pattern, gputop_file_visitor *visit, void *data)
{
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		char path[GPUTOP_PATH_BYTES];

		if (fnmatch(pattern, name, FNM_PERIOD | FNM_EXTMATCH) == 0)
			visit(GPUTOP_PRINT(path, "%s/%s", folder, name), name, data);
		free(entries[i]);
	}
	free(entries);
}
