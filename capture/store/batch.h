/* Rows on their way to or from the disk, between one thread and another. */
#pragma once

#include "capture/table.h"

/* A zeroed struct is empty. */
struct gputop_batch {
	char *entries; /* each is a table's address, then a row */
	size_t size;
	size_t capacity;
	size_t value_bytes; /* of the rows' text and numbers */
	int64_t from_ns;    /* gputop_batch_add() drops a timed table's earlier rows */
	struct gputop_batch *next;
};

/* Adds a row and takes over its text and numbers. Returns the copy, good until the next. */
void *gputop_batch_adopt(struct gputop_batch *batch, const struct gputop_stored_table *table,
			 const void *row);

/* Returns the row at `*offset`, which starts at 0, and moves on; NULL after the last. */
void *gputop_batch_next_row(const struct gputop_batch *batch, size_t *offset,
			    const struct gputop_stored_table **table);

/* Frees what a batch holds. */
void gputop_batch_release(struct gputop_batch *batch);

/* Frees a batch and those that follow it. */
void gputop_batch_free(struct gputop_batch *batch);
