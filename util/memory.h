/* Allocation, not for the probes. None of these returns NULL: they exit when memory runs out. */
#pragma once

#include "util/log.h"

#include <stddef.h>

#define GPUTOP_NEVER_NULL __attribute__((returns_nonnull))

/* Returns zeroed memory. */
void *gputop_alloc(size_t count, size_t size) GPUTOP_NEVER_NULL;
void *gputop_realloc(void *memory, size_t count, size_t size) GPUTOP_NEVER_NULL;
char *gputop_strdup(const char *text) GPUTOP_NEVER_NULL;
char *gputop_format(const char *format, ...) GPUTOP_PRINTF(1, 2) GPUTOP_NEVER_NULL;

/* Makes room for item `count` of an array that has only ever grown this way, and zeroes it. */
void *gputop_grow(void *items, size_t count, size_t size) GPUTOP_NEVER_NULL;

/* Adds a zeroed item to a plain array, and gives a pointer to it. */
#define GPUTOP_APPEND(items, count)                                                                \
	((items) = gputop_grow((items), (count), sizeof(*(items))), &(items)[(count)++])
