/* Small files in /sys and /proc. Paths are printf formats. */
#pragma once

#include "query/device/backend.h"

#include <sys/types.h>

#define GPUTOP_PATH_BYTES 512

/* Reads up to `size` - 1 bytes, less trailing space. Returns the length or a negative errno. */
ssize_t gputop_read_text(char *text, size_t size, const char *format, ...) GPUTOP_PRINTF(3, 4);

/* Reads a decimal number. Returns NAN, with errno set, if there is none. */
double gputop_read_number(const char *format, ...) GPUTOP_PRINTF(1, 2);

/* Says why `path` could not be read, and what to do about it. */
void gputop_explain_file(struct gputop_problem *problem, const char *path, int error);

typedef void gputop_file_visitor(const char *path, const char *name, void *data);

/* Visits a folder's entries that match a shell pattern, in natural order. */
void gputop_visit_files(const char *folder, const char *pattern, gputop_file_visitor *visit,
			void *data);

/* As snprintf(), for where cutting the text short is the right thing to do. Returns `text`. */
char *gputop_print_into(char *text, size_t size, const char *format, ...) GPUTOP_PRINTF(3, 4);
#define GPUTOP_PRINT(array, ...) gputop_print_into(array, sizeof(array), __VA_ARGS__)
