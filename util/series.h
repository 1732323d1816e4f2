/* An array in time order that grows at its end and forgets its start. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct gputop_series {
	void *items;
	size_t item_size;
	size_t count;
	size_t capacity;
	size_t fresh; /* the first item that the session's consumers have not seen */
};

#define GPUTOP_SERIES_OF(type) ((struct gputop_series){ .item_size = sizeof(type) })

/* Loops `item`, a pointer declared by the caller, over all items or over the fresh ones. */
#define GPUTOP_SERIES_EACH(item, series)                                                           \
	for ((item) = (series)->items; (item) != gputop_series_at(series, (series)->count);        \
	     (item)++)
#define GPUTOP_SERIES_EACH_FRESH(item, series)                                                     \
	for ((item) = gputop_series_at(series, (series)->fresh);                                   \
	     (item) != gputop_series_at(series, (series)->count); (item)++)

/* `index` may be the count. Appending and trimming move the items. */
static inline void *
gputop_series_at(const struct gputop_series *series, size_t index)
{
	return index ? (char *)series->items + index * series->item_size : series->items;
}

/* Returns a new zeroed item at the end. */
void *gputop_series_append(struct gputop_series *series) __attribute__((returns_nonnull));

/* Returns the index of the first item whose int64_t at `key_offset` is at least `key`. */
size_t gputop_series_search(const struct gputop_series *series, size_t key_offset, int64_t key);

/* Drops the first `count` items, none of them fresh. `release` is optional. */
void gputop_series_drop(struct gputop_series *series, size_t count, void (*release)(void *item));

/*
 * Drops the oldest items, never fresh ones, once there are a quarter more than `keep`. `release`
 * is optional, and is called for each. Returns how many went.
 */
size_t gputop_series_trim(struct gputop_series *series, size_t keep, void (*release)(void *item));

void gputop_series_free(struct gputop_series *series, void (*release)(void *item));
