/*
 * Reads a table of plain numbers straight from a closed capture's pages. SQLite takes several times
 * as long to hand over a frame's columns, and would be most of the time that a long run takes to
 * load.
 */
#pragma once

#include "capture/table.h"

/* With no more than these, a row is never split between pages. */
#define GPUTOP_PAGES_MAX_COLUMNS 100

/* `root` is the first page of a table WITHOUT ROWID whose columns are exactly those described. */
struct gputop_pages *gputop_pages_new(int fd, int64_t file_bytes, uint32_t root);

/*
 * Fills `row` with the next one in key order, and returns as sqlite3_step() does. A value that its
 * column cannot hold also sets `bad`.
 */
int gputop_pages_next(struct gputop_pages *pages, const struct gputop_stored_table *table,
		      void *row, const struct gputop_stored_column **bad);
