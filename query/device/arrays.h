/* Allocation in the sampler. A process that runs out of memory ends, and is reported as such. */
#pragma once

#include <stdlib.h>
#include <string.h>

static inline void *
gputop_resize(void *items, size_t count, size_t size)
{
	items = reallocarray(items, count ? count : 1, size);
	if (!items)
		abort();
	return items;
}

static inline void *
gputop_zeroed(size_t count, size_t size)
{
	return memset(gputop_resize(NULL, count, size), 0, count * size);
}

/* Doubles an array whenever its count reaches a power of two. */
static inline void *
gputop_room_for(void *items, size_t count, size_t size)
{
	return count & (count - 1) ? items : gputop_resize(items, count ? 2 * count : 1, size);
}

/* Gives the place of a new item, to be assigned, at the end of a plain array. */
#define GPUTOP_PUSH(items, count)                                                                  \
	((items) = gputop_room_for((items), (count), sizeof(*(items))), &(items)[(count)++])
