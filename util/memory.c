#include "util/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *
or_exit(void *memory)
{
	if (!memory) {
		gputop_log("out of memory");
		exit(2);
	}
	return memory;
}

void *
gputop_alloc(size_t count, size_t size)
{
	return or_exit(calloc(count ? count : 1, size ? size : 1));
}

void *
gputop_realloc(void *memory, size_t count, size_t size)
{
	return or_exit(reallocarray(memory, count ? count : 1, size ? size : 1));
}

char *
gputop_strdup(const char *text)
{
	return or_exit(strdup(text));
}

char *
gputop_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return or_exit(text);
}

void *
gputop_grow(void *items, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it need not be stored. */
	if (!(count & (count - 1)))
		items = gputop_realloc(items, count * 2, size);
	memset((char *)items + count * size, 0, size);
	return items;
}
