/* The file format's identity, and the SQL that a table's description stands for. */
#pragma once

#include "capture/table.h"

#include <sqlite3.h>

#define GPUTOP_APPLICATION_ID 0x47505554 /* "GPUT" */
/* The latest that a table or a figure names: a union is as large as its largest member. */
#define GPUTOP_FIGURE_VERSION(id, member, key, label, kind, counted, version) char member[version];
union gputop_versions {
	char tables[2];
	GPUTOP_FIGURES(GPUTOP_FIGURE_VERSION)
};
#define GPUTOP_FORMAT_VERSION ((int)sizeof(union gputop_versions))

#define GPUTOP_PAGE_BYTES 4096

#define GPUTOP_DEFAULT_MAX_ROWS 1000000 /* of a table that is not timed */

/* Each returns text for sqlite3_free(). */
char *gputop_sql_create(const struct gputop_stored_table *table);
char *gputop_sql_insert(const struct gputop_stored_table *table);
/*
 * Gives `function` of each row's columns, with unknown for those that `db` lacks; or, if the table
 * is `packed` there, of each pack's key, and then its items.
 */
char *gputop_sql_select(sqlite3 *db, const struct gputop_stored_table *table, bool packed,
			const char *function);

/* Is a table, or one of its columns, both newer than the first version and absent from `db`? */
bool gputop_sql_predates(sqlite3 *db, int since, const char *table, const char *column);

/* Returns a file: URI for a path, whatever bytes it holds, for sqlite3_free(). */
char *gputop_sql_uri(const char *path, const char *parameters);

/* Runs a query for one integer. Returns an SQLite result code: SQLITE_DONE if there is no row. */
int gputop_sql_integer(sqlite3 *db, int64_t *value, const char *format, ...);
