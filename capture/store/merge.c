#include "capture/store/merge.h"

#include "capture/source.h"
#include "util/memory.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#define SLOT_COUNT 4
/* Rows with one time cannot be split between commits, so this bounds what a commit holds. */
#define MAX_ROWS_AT_ONCE 500000

struct gputop_merge {
	struct gputop_cursor *cursors;
	size_t cursor_count;
	struct gputop_merged slots[SLOT_COUNT]; /* used in turn */
	size_t taken;
	sem_t empty, full;
	pthread_t thread;
	bool has_thread;
	atomic_bool stopping;
};

static int64_t
row_time(const struct gputop_cursor *cursor)
{
	return gputop_row_time(cursor->table, cursor->row);
}

/* Returns the cursor with the earliest row, the first listed among equals, or NULL. */
static struct gputop_cursor *
earliest(const struct gputop_merge *merge)
{
	struct gputop_cursor *best = NULL;

	for (size_t i = 0; i < merge->cursor_count; i++) {
		struct gputop_cursor *cursor = &merge->cursors[i];

		if (cursor->row && (!best || row_time(cursor) < row_time(best)))
			best = cursor;
	}
	return best;
}

/* Returns whether more rows follow. */
static bool
fill(const struct gputop_merge *merge, struct gputop_merged *slot)
{
	struct gputop_cursor *cursor;
	int64_t count = 0;

	slot->last_ns = INT64_MIN;
	while (!slot->failure && (cursor = earliest(merge))) {
		if (count >= GPUTOP_ROWS_PER_COMMIT && row_time(cursor) != slot->last_ns)
			return true;
		slot->last_ns = row_time(cursor);
		count -= cursor->row_number;
		slot->failure = gputop_cursor_take(cursor, &slot->rows, &slot->error);
		count += cursor->row_number;
		if (count > MAX_ROWS_AT_ONCE)
			slot->failure =
				gputop_fail(&slot->error, -EBADMSG,
					    "%s is damaged: over %d rows have the same time",
					    cursor->reader->path, MAX_ROWS_AT_ONCE);
	}
	slot->is_last = true;
	return false;
}

static void
wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore) != 0 && errno == EINTR)
		continue;
}

static void *
read_ahead(void *data)
{
	struct gputop_merge *merge = data;
	bool more = true;

	for (size_t filled = 0; more; filled++) {
		wait_for(&merge->empty);
		more = !atomic_load(&merge->stopping) &&
		       fill(merge, &merge->slots[filled % SLOT_COUNT]);
		sem_post(&merge->full);
	}
	return NULL;
}

struct gputop_merge *
gputop_merge_new(struct gputop_cursor *cursors, size_t count)
{
	struct gputop_merge *merge = gputop_alloc(1, sizeof(*merge));

	merge->cursors = cursors;
	merge->cursor_count = count;
	sem_init(&merge->empty, 0, SLOT_COUNT - 1);
	sem_init(&merge->full, 0, 0);
	merge->has_thread = pthread_create(&merge->thread, NULL, read_ahead, merge) == 0;
	return merge;
}

struct gputop_merged *
gputop_merge_next(struct gputop_merge *merge)
{
	struct gputop_merged *slot = &merge->slots[merge->taken++ % SLOT_COUNT];

	if (merge->has_thread) {
		sem_post(&merge->empty);
		wait_for(&merge->full);
	} else {
		fill(merge, slot);
	}
	return slot;
}

void
gputop_merge_free(struct gputop_merge *merge)
{
	if (merge->has_thread) {
		atomic_store(&merge->stopping, true);
		sem_post(&merge->empty);
		pthread_join(merge->thread, NULL);
	}
	for (size_t i = 0; i < SLOT_COUNT; i++)
		gputop_batch_release(&merge->slots[i].rows);
	sem_destroy(&merge->empty);
	sem_destroy(&merge->full);
	free(merge);
}
