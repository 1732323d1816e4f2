/* A capture that is being read. Nothing in it is trusted. */
#pragma once

#include "capture/store/batch.h"

#include <sqlite3.h>

enum gputop_condition {
	GPUTOP_CAPTURE_INTACT,
	GPUTOP_CAPTURE_EDITED,   /* through SQLite, after it was closed */
	GPUTOP_CAPTURE_OPEN,     /* still being written, or its recorder died */
	GPUTOP_CAPTURE_ORPHANED, /* the same, without its log */
};

struct gputop_reader {
	const char *path;
	sqlite3 *db;
	enum gputop_condition condition;
	struct gputop_cursor *stepping;
};

/* One table's rows, in order. */
struct gputop_cursor {
	struct gputop_reader *reader;
	const struct gputop_stored_table *table;
	struct gputop_loading loading;
	bool has_values; /* text or numbers */
	int64_t loaded;  /* how many of its rows have been */
	sqlite3_stmt *statement;
	/* If it is packed in this file. `row` then has only the key of the next pack. */
	struct gputop_pack_field *fields;
	void *row;          /* the next to take; NULL after the last */
	int64_t row_number; /* from 1 */
	const struct gputop_stored_column *bad_column;
};

/* Checks the file's identity, version and checksum. Close the reader even if this fails. */
int gputop_reader_open(struct gputop_reader *reader, const char *path, int fd,
		       struct gputop_error *error);
void gputop_reader_close(struct gputop_reader *reader);

/* Loads every row of a table. */
int gputop_reader_load(struct gputop_reader *reader, const struct gputop_stored_table *table,
		       struct gputop_loading loading, struct gputop_error *error);

/* Reads the first row. Close the cursor even if this fails. */
int gputop_cursor_open(struct gputop_cursor *cursor, struct gputop_reader *reader,
		       const struct gputop_stored_table *table, struct gputop_loading loading,
		       struct gputop_error *error);

/* Moves the row, or each in its pack, to a batch, and reads the next. */
int gputop_cursor_take(struct gputop_cursor *cursor, struct gputop_batch *batch,
		       struct gputop_error *error);

/*
 * Hands each row that was taken from one of `cursors` to its table's load(), and empties the batch.
 * Another thread may be taking rows meanwhile.
 */
int gputop_reader_load_rows(struct gputop_cursor *cursors, struct gputop_batch *batch,
			    struct gputop_error *error);

void gputop_cursor_close(struct gputop_cursor *cursor);
