#include "capture/store/schema.h"

#include "capture/store/column.h"
#include "capture/store/pack.h"

#include <stdarg.h>
#include <string.h>

static void
append_names(sqlite3_str *sql, const struct gputop_stored_table *table, size_t count)
{
	/* Not double quotes: SQLite takes those as text when no column has the name. */
	for (size_t i = 0; i < count; i++)
		sqlite3_str_appendf(sql, "%s[%s]", i ? ", " : "", table->columns[i].name);
}

static void
append_identifier(sqlite3_str *sql, const char *name)
{
	bool keyword = sqlite3_keyword_check(name, (int)strlen(name));

	sqlite3_str_appendf(sql, keyword ? "\"%w\"" : "%s", name);
}

char *
gputop_sql_create(const struct gputop_stored_table *table)
{
	if (table->packed)
		return gputop_pack_sql_create(table);

	sqlite3_str *sql = sqlite3_str_new(NULL);

	sqlite3_str_appendf(sql, "CREATE TABLE %s (", table->name);
	for (size_t i = 0; i < table->column_count; i++) {
		const struct gputop_stored_column *column = &table->columns[i];

		sqlite3_str_appendall(sql, i ? ",\n  " : "\n  ");
		append_identifier(sql, column->name);
		sqlite3_str_appendf(sql, " %s%s", gputop_column_sql_type(column),
				    gputop_column_allows_null(column) ? "" : " NOT NULL");
	}
	for (size_t i = 0; i < table->key_columns; i++) {
		sqlite3_str_appendall(sql, i ? ", " : ",\n  PRIMARY KEY (");
		append_identifier(sql, table->columns[i].name);
	}
	sqlite3_str_appendall(sql, table->key_columns ? ")\n) WITHOUT ROWID" : "\n)");
	return sqlite3_str_finish(sql);
}

char *
gputop_sql_insert(const struct gputop_stored_table *table)
{
	sqlite3_str *sql = sqlite3_str_new(NULL);

	sqlite3_str_appendf(sql, "INSERT OR REPLACE INTO %s%s VALUES (?", table->name,
			    table->packed ? GPUTOP_PACK_SUFFIX : "");
	for (size_t i = 1; i < (table->packed ? table->key_columns + 1 : table->column_count); i++)
		sqlite3_str_appendall(sql, ", ?");
	sqlite3_str_appendall(sql, ")");
	return sqlite3_str_finish(sql);
}

bool
gputop_sql_predates(sqlite3 *db, int since, const char *table, const char *column)
{
	return since > 1 && sqlite3_table_column_metadata(db, NULL, table, column, NULL, NULL, NULL,
							  NULL, NULL) == SQLITE_ERROR;
}

char *
gputop_sql_select(sqlite3 *db, const struct gputop_stored_table *table, bool packed,
		  const char *function)
{
	sqlite3_str *sql = sqlite3_str_new(NULL);

	sqlite3_str_appendf(sql, "SELECT %s(", function);
	for (size_t i = 0; i < (packed ? table->key_columns : table->column_count); i++) {
		const struct gputop_stored_column *column = &table->columns[i];

		sqlite3_str_appendall(sql, i ? ", " : "");
		if (gputop_sql_predates(db, column->since, table->name, column->name))
			sqlite3_str_appendall(sql, gputop_column_sql_absent(column));
		else
			sqlite3_str_appendf(sql, "[%s]", column->name);
	}
	sqlite3_str_appendf(sql, ")%s FROM %s%s ORDER BY %s", packed ? ", [items]" : "",
			    table->name, packed ? GPUTOP_PACK_SUFFIX : "",
			    table->key_columns ? "" : "rowid");
	append_names(sql, table, table->key_columns);
	return sqlite3_str_finish(sql);
}

char *
gputop_sql_uri(const char *path, const char *parameters)
{
	sqlite3_str *uri = sqlite3_str_new(NULL);

	sqlite3_str_appendall(uri, *path == '/' ? "file://" : "file:./");
	for (const unsigned char *next = (const unsigned char *)path; *next; next++)
		sqlite3_str_appendf(uri, *next == '/' ? "%c" : "%%%02x", *next);
	sqlite3_str_appendf(uri, "?%s", parameters);
	return sqlite3_str_finish(uri);
}

int
gputop_sql_integer(sqlite3 *db, int64_t *value, const char *format, ...)
{
	sqlite3_stmt *statement = NULL;
	va_list arguments;

	va_start(arguments, format);
	char *sql = sqlite3_vmprintf(format, arguments);
	va_end(arguments);

	int result = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
	if (result == SQLITE_OK && (result = sqlite3_step(statement)) == SQLITE_ROW) {
		*value = sqlite3_column_int64(statement, 0);
		result = SQLITE_OK;
	}
	sqlite3_finalize(statement);
	sqlite3_free(sql);
	return result;
}
