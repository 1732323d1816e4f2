#include "util/series.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

void *
gputop_series_append(struct gputop_series *series)
{
	if (series->count == series->capacity) {
		series->capacity += series->capacity / 2 + 4;
		series->items = gputop_realloc(series->items, series->capacity, series->item_size);
	}
	return memset(gputop_series_at(series, series->count++), 0, series->item_size);
}

size_t
gputop_series_search(const struct gputop_series *series, size_t key_offset, int64_t key)
{
	size_t low = 0, high = series->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const char *item = gputop_series_at(series, middle);

		if (*(const int64_t *)(item + key_offset) < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void
release_first(struct gputop_series *series, size_t count, void (*release)(void *item))
{
	for (size_t i = 0; release && i < count; i++)
		release(gputop_series_at(series, i));
}

void
gputop_series_drop(struct gputop_series *series, size_t count, void (*release)(void *item))
{
	if (!count)
		return;
	release_first(series, count, release);
	series->count -= count;
	series->fresh -= count;
	memmove(series->items, gputop_series_at(series, count), series->count * series->item_size);

	if (series->capacity / 4 > series->count) {
		series->capacity = series->count * 2;
		series->items = gputop_realloc(series->items, series->capacity, series->item_size);
	}
}

size_t
gputop_series_trim(struct gputop_series *series, size_t keep, void (*release)(void *item))
{
	if (series->count <= keep || series->count - keep <= keep / 4)
		return 0;

	size_t dropped =
		series->count - keep < series->fresh ? series->count - keep : series->fresh;
	gputop_series_drop(series, dropped, release);
	return dropped;
}

void
gputop_series_free(struct gputop_series *series, void (*release)(void *item))
{
	release_first(series, series->count, release);
	free(series->items);
	*series = (struct gputop_series){ .item_size = series->item_size };
}
