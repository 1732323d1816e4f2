#include "capture/store/batch.h"

#include "capture/store/column.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

struct entry {
	const struct gputop_stored_table *table;
	int64_t row[];
};

static size_t
entry_size(const struct gputop_stored_table *table)
{
	size_t words = (table->row_size + sizeof(int64_t) - 1) / sizeof(int64_t);

	return sizeof(struct entry) + words * sizeof(int64_t);
}

void *
gputop_batch_adopt(struct gputop_batch *batch, const struct gputop_stored_table *table,
		   const void *row)
{
	size_t size = entry_size(table);

	if (batch->size + size > batch->capacity) {
		batch->capacity = (batch->size + size) * 3 / 2 + 4096;
		batch->entries = gputop_realloc(batch->entries, batch->capacity, 1);
	}

	struct entry *entry = (struct entry *)(batch->entries + batch->size);
	entry->table = table;
	memcpy(entry->row, row, table->row_size);
	batch->size += size;
	return entry->row;
}

void
gputop_batch_add(struct gputop_batch *batch, const struct gputop_stored_table *table,
		 const void *row)
{
	if (table->timed && gputop_row_time(table, row) < batch->from_ns)
		return;

	void *copy = gputop_batch_adopt(batch, table, row);

	if (!table->packed)
		batch->value_bytes += gputop_row_copy_values(table, copy);
}

void *
gputop_batch_next_row(const struct gputop_batch *batch, size_t *offset,
		      const struct gputop_stored_table **table)
{
	if (*offset == batch->size)
		return NULL;

	struct entry *entry = (struct entry *)(batch->entries + *offset);
	*table = entry->table;
	*offset += entry_size(entry->table);
	return entry->row;
}

void
gputop_batch_release(struct gputop_batch *batch)
{
	const struct gputop_stored_table *table;
	void *row;

	for (size_t offset = 0; (row = gputop_batch_next_row(batch, &offset, &table));) {
		if (!table->packed)
			gputop_row_free_values(table, row);
	}
	free(batch->entries);
}

void
gputop_batch_free(struct gputop_batch *batch)
{
	for (struct gputop_batch *next; batch; batch = next) {
		next = batch->next;
		gputop_batch_release(batch);
		free(batch);
	}
}
