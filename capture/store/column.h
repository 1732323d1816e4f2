/* Moves one value between a row struct and SQLite. */
#pragma once

#include "capture/table.h"

#include <sqlite3.h>

/* "INTEGER", "REAL" or "TEXT". */
const char *gputop_column_sql_type(const struct gputop_stored_column *column);
bool gputop_column_allows_null(const struct gputop_stored_column *column);
/* What stands for the column in a file that is older than it. */
const char *gputop_column_sql_absent(const struct gputop_stored_column *column);

/* Returns false for a value that a reader would refuse. */
bool gputop_column_bind(const struct gputop_stored_column *column, const void *row,
			sqlite3_stmt *statement, int parameter);

/*
 * Fills a row from the values of its first `count` columns. Returns the first whose value has the
 * wrong type or is out of bounds, or NULL. The row owns its text and numbers, and frees its old
 * ones.
 */
const struct gputop_stored_column *gputop_row_unpack(const struct gputop_stored_table *table,
						     sqlite3_value **values, size_t count,
						     void *row);

/* Do its rows have text or numbers? */
bool gputop_table_has_values(const struct gputop_stored_table *table);

/* Makes the text of an unpacked row valid UTF-8. */
void gputop_row_clean_text(const struct gputop_stored_table *table, void *row);

/* Replaces a row's text and numbers by copies that it owns, and returns their size. */
size_t gputop_row_copy_values(const struct gputop_stored_table *table, void *row);
void gputop_row_free_values(const struct gputop_stored_table *table, void *row);
