#include "capture/store/reader.h"

#include "capture/store/column.h"
#include "capture/store/header.h"
#include "capture/store/pack.h"
#include "capture/store/schema.h"
#include "util/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNPACK_FUNCTION "gputop_unpack"
#define MAX_ROW_BYTES (8 << 20)
#define MAX_SQL_BYTES (64 << 10)
#define WRITER_PATIENCE_MS 5000

/* The log is copied into the file only in part while there is a reader, or until a kill. */
static const char *
excuse(const struct gputop_reader *reader)
{
	return reader->condition == GPUTOP_CAPTURE_ORPHANED
		       ? ". It was not closed, and its -wal file is missing"
		       : "";
}

static int
damaged(const struct gputop_reader *reader, const char *reason, struct gputop_error *error)
{
	return gputop_fail(error, -EBADMSG, "%s is damaged: %s%s", reader->path, reason,
			   excuse(reader));
}

static int
fail(const struct gputop_reader *reader, struct gputop_error *error)
{
	int code = sqlite3_errcode(reader->db);

	if (code == SQLITE_ERROR || code == SQLITE_CORRUPT || code == SQLITE_NOTADB ||
	    code == SQLITE_TOOBIG)
		return damaged(reader, sqlite3_errmsg(reader->db), error);
	return gputop_fail(
		error, -EIO, "cannot read %s: %s%s", reader->path, sqlite3_errmsg(reader->db),
		reader->condition == GPUTOP_CAPTURE_OPEN
			? ". It was not closed: copy it, with its -wal file, to a folder "
			  "that you can write"
			: "");
}

static int
check_header(struct gputop_reader *reader, int fd, struct gputop_header *header,
	     struct gputop_error *error)
{
	int result = gputop_header_read(fd, header);

	if (result == -ENODATA)
		return gputop_fail(error, result, "%s is truncated: only its first bytes are left",
				   reader->path);
	if (result < 0)
		return gputop_fail(error, result, "cannot read %s: %s", reader->path,
				   strerror(-result));
	if (header->application_id != GPUTOP_APPLICATION_ID)
		return gputop_fail(error, -EINVAL, "%s is an SQLite database, but not a capture",
				   reader->path);
	if (header->version > GPUTOP_FORMAT_VERSION)
		return gputop_fail(error, -ENOTSUP,
				   "%s is a capture of version %u, and this gputop reads up to "
				   "version %d: use a newer gputop",
				   reader->path, header->version, GPUTOP_FORMAT_VERSION);
	if (header->has_log && reader->condition != GPUTOP_CAPTURE_OPEN)
		reader->condition = GPUTOP_CAPTURE_ORPHANED;
	if (header->version == 0)
		return damaged(reader, "it has no format version", error);
	if (!(reader->condition == GPUTOP_CAPTURE_OPEN && header->has_log) &&
	    header->file_bytes < header->database_bytes)
		return gputop_fail(error, -ENODATA,
				   "%s is truncated: it has %" PRId64 " of its %" PRId64 " bytes%s",
				   reader->path, header->file_bytes, header->database_bytes,
				   excuse(reader));
	return 0;
}

/* As an SQL function this gets a whole row in one call, which is faster than asking by column. */
static void
unpack_row(sqlite3_context *call, int count, sqlite3_value **values)
{
	struct gputop_cursor *cursor = ((struct gputop_reader *)sqlite3_user_data(call))->stepping;

	if ((size_t)count <= cursor->table->column_count)
		cursor->bad_column =
			gputop_row_unpack(cursor->table, values, (size_t)count, cursor->row);
}

/* The settings are those of https://www.sqlite.org/security.html. */
static bool
connect_defensively(struct gputop_reader *reader, bool ignores_log)
{
	char *uri = gputop_sql_uri(reader->path, ignores_log ? "immutable=1" : "mode=ro");
	int result =
		sqlite3_open_v2(uri, &reader->db,
				SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
	sqlite3 *db = reader->db;

	sqlite3_free(uri);
	if (result != SQLITE_OK)
		return false;
	sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_drop_modules(db, NULL);
	sqlite3_limit(db, SQLITE_LIMIT_LENGTH, MAX_ROW_BYTES);
	sqlite3_limit(db, SQLITE_LIMIT_SQL_LENGTH, MAX_SQL_BYTES);
	sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
	sqlite3_busy_timeout(db, WRITER_PATIENCE_MS);
	sqlite3_create_function(db, UNPACK_FUNCTION, -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, reader,
				unpack_row, NULL, NULL);
	/* One transaction, so that all tables of a growing capture are from the same moment. */
	return sqlite3_exec(db, "PRAGMA cell_size_check = ON; PRAGMA mmap_size = 0; BEGIN", NULL,
			    NULL, NULL) == SQLITE_OK;
}

/* With no checksum to go by, this at least finds broken pages. */
static int
check_structure(const struct gputop_reader *reader, struct gputop_error *error)
{
	sqlite3_stmt *statement = NULL;
	int result = 0;

	sqlite3_prepare_v2(reader->db, "PRAGMA quick_check(1)", -1, &statement, NULL);
	if (!statement || sqlite3_step(statement) != SQLITE_ROW)
		result = fail(reader, error);
	else if (sqlite3_stricmp((const char *)sqlite3_column_text(statement, 0), "ok") != 0)
		result = damaged(reader, "its pages do not fit together", error);
	sqlite3_finalize(statement);
	return result;
}

static int
check_content(struct gputop_reader *reader, int fd, struct gputop_error *error)
{
	struct gputop_header header;
	int64_t stored = 0, changes = 0;
	uint32_t checksum = 0;
	int found = gputop_sql_integer(reader->db, &stored, "SELECT crc32 FROM checksum");

	if (found == SQLITE_OK)
		found = gputop_sql_integer(reader->db, &changes, "SELECT changes FROM checksum");
	if (found == SQLITE_DONE) {
		if (reader->condition == GPUTOP_CAPTURE_INTACT)
			reader->condition = GPUTOP_CAPTURE_OPEN;
		return check_structure(reader, error);
	}
	if (found != SQLITE_OK)
		return fail(reader, error);

	/* The header again, now that the transaction keeps a closing recorder from changing it. */
	int result = gputop_header_read(fd, &header);
	if (result == 0)
		result = gputop_checksum(fd, &header, &checksum);
	if (result < 0)
		return gputop_fail(error, result, "cannot read %s: %s", reader->path,
				   strerror(-result));
	if (checksum == stored) {
		reader->condition = GPUTOP_CAPTURE_INTACT;
		return 0;
	}
	if (header.changes == changes || !header.changes_agree)
		return damaged(reader, "its checksum does not match its content", error);
	reader->condition = GPUTOP_CAPTURE_EDITED;
	return check_structure(reader, error);
}

static bool
has_log_file(const char *path)
{
	char *real_path = realpath(path, NULL);
	char *log_path = gputop_format("%s-wal", real_path ? real_path : path);
	bool exists = access(log_path, F_OK) == 0;

	free(log_path);
	free(real_path);
	return exists;
}

int
gputop_reader_open(struct gputop_reader *reader, const char *path, int fd,
		   struct gputop_error *error)
{
	struct gputop_header header;

	*reader = (struct gputop_reader){
		.path = path,
		.condition = has_log_file(path) ? GPUTOP_CAPTURE_OPEN : GPUTOP_CAPTURE_INTACT,
	};

	int result = check_header(reader, fd, &header, error);
	if (result < 0)
		return result;

	/* SQLite would put a new log beside a file that has lost its own. */
	bool ignores_log = reader->condition == GPUTOP_CAPTURE_ORPHANED;
	if (!header.has_log && reader->condition == GPUTOP_CAPTURE_OPEN) {
		/*
		 * Unless the recorder has just closed, the log is left from another capture of this
		 * name, and SQLite would lay its pages over this one's, past the checksum.
		 */
		reader->condition = GPUTOP_CAPTURE_INTACT;
		ignores_log = has_log_file(path);
	}
	return connect_defensively(reader, ignores_log) ? check_content(reader, fd, error)
							: fail(reader, error);
}

void
gputop_reader_close(struct gputop_reader *reader)
{
	sqlite3_close(reader->db);
}

static int
bad_row(const struct gputop_cursor *cursor, int64_t number, const char *subject, const char *fault,
	struct gputop_error *error)
{
	return gputop_fail(error, -EBADMSG, "%s is damaged: in row %" PRId64 " of %s, %s %s%s",
			   cursor->reader->path, number, cursor->table->name, subject, fault,
			   excuse(cursor->reader));
}

static void
drop_row(struct gputop_cursor *cursor)
{
	if (cursor->row)
		gputop_row_free_values(cursor->table, cursor->row);
	free(cursor->row);
	cursor->row = NULL;
}

static int
bad_value(const struct gputop_cursor *cursor, struct gputop_error *error)
{
	const struct gputop_stored_column *bad = cursor->bad_column;
	char *fault = bad->min || bad->max
			      ? gputop_format("is not a whole number from %" PRId64 " to %" PRId64,
					      bad->min, bad->max)
			      : gputop_strdup("has an impossible value");
	int result = bad_row(cursor, cursor->row_number, bad->name, fault, error);

	free(fault);
	return result;
}

static int
step(struct gputop_cursor *cursor, struct gputop_error *error)
{
	cursor->reader->stepping = cursor;
	cursor->row_number++;

	int result = sqlite3_step(cursor->statement);
	if (cursor->bad_column)
		return bad_value(cursor, error);
	if (result == SQLITE_DONE)
		drop_row(cursor);
	else if (result != SQLITE_ROW)
		return fail(cursor->reader, error);
	return 0;
}

static int
check_row_count(const struct gputop_reader *reader, const struct gputop_stored_table *table,
		struct gputop_error *error)
{
	int64_t limit = table->max_rows || table->timed ? table->max_rows : GPUTOP_DEFAULT_MAX_ROWS;
	int64_t count = 0;

	if (limit && gputop_sql_integer(reader->db, &count, "SELECT count(*) FROM %s",
					table->name) != SQLITE_OK)
		return fail(reader, error);
	if (count > limit)
		return gputop_fail(error, -EFBIG,
				   "%s has %" PRId64 " rows of %s, and the limit is %" PRId64,
				   reader->path, count, table->name, limit);
	return 0;
}

/* A sort would unpack every row before the first is loaded. */
static bool
is_stored_in_order(const struct gputop_cursor *cursor)
{
	return sqlite3_stmt_status(cursor->statement, SQLITE_STMTSTATUS_SORT, false) == 0;
}

/* Version 1 stored every table plainly. */
static bool
has_packs(const struct gputop_reader *reader, const struct gputop_stored_table *table)
{
	char *name = gputop_format("%s" GPUTOP_PACK_SUFFIX, table->name);
	bool found = !gputop_sql_predates(reader->db, 2, name, NULL);

	free(name);
	return found;
}

int
gputop_cursor_open(struct gputop_cursor *cursor, struct gputop_reader *reader,
		   const struct gputop_stored_table *table, struct gputop_loading loading,
		   struct gputop_error *error)
{
	*cursor = (struct gputop_cursor){ reader, table, loading };
	cursor->has_values = gputop_table_has_values(table);

	bool packed = table->packed && has_packs(reader, table);
	if (!packed && gputop_sql_predates(reader->db, table->since, table->name, NULL))
		return 0;

	int result = check_row_count(reader, table, error);
	if (result < 0)
		return result;

	char *sql = gputop_sql_select(reader->db, table, packed, UNPACK_FUNCTION);
	sqlite3_prepare_v2(reader->db, sql, -1, &cursor->statement, NULL);
	sqlite3_free(sql);
	if (!cursor->statement)
		return fail(reader, error);
	cursor->row = gputop_alloc(1, table->row_size);
	if (packed)
		cursor->fields = gputop_pack_prepare(table, cursor->row);
	result = step(cursor, error);
	if (result == 0 && !is_stored_in_order(cursor))
		return gputop_fail(error, -EBADMSG, "%s is damaged: %s has lost its primary key",
				   reader->path, table->name);
	return result;
}

static int
take_pack(struct gputop_cursor *cursor, struct gputop_batch *batch, struct gputop_error *error)
{
	const struct gputop_stored_table *table = cursor->table;
	int64_t time_ns = gputop_row_time(table, cursor->row);
	const char *next = (const char *)sqlite3_column_text(cursor->statement, 1);
	const char *end = next ? next + sqlite3_column_bytes(cursor->statement, 1) : NULL;

	for (unsigned i = 0; next && i < GPUTOP_PACK_ITEMS && *next++ == (i ? ',' : '['); i++) {
		if (*next == 'n' && strncmp(next, "null", 4) == 0) {
			next += 4;
		} else {
			void *row = gputop_batch_adopt(batch, table, cursor->row);

			*gputop_pack_position(table, row) += i;
			if ((cursor->bad_column =
				     gputop_pack_get(cursor->fields, time_ns, &next, end, row)))
				return bad_value(cursor, error);
		}
		if (*next == ']' && next + 1 == end)
			return 0;
		cursor->row_number++;
	}
	return bad_row(cursor, cursor->row_number, "the pack", "is malformed", error);
}

int
gputop_cursor_take(struct gputop_cursor *cursor, struct gputop_batch *batch,
		   struct gputop_error *error)
{
	if (cursor->fields) {
		int result = take_pack(cursor, batch, error);

		if (result < 0)
			return result;
	} else {
		gputop_batch_adopt(batch, cursor->table, cursor->row);
		if (cursor->has_values)
			memset(cursor->row, 0, cursor->table->row_size);
	}
	return step(cursor, error);
}

int
gputop_reader_load_rows(struct gputop_cursor *cursors, struct gputop_batch *batch,
			struct gputop_error *error)
{
	const struct gputop_stored_table *table;
	size_t offset = 0;
	int result = 0;

	/* A run of one table's rows at a time, to stay off what the other thread is writing. */
	for (void *row = gputop_batch_next_row(batch, &offset, &table); row;) {
		struct gputop_cursor *cursor = cursors;

		while (cursor->table != table)
			cursor++;

		const struct gputop_stored_table *own = table;
		struct gputop_loading loading = cursor->loading;
		bool has_values = cursor->has_values;
		int64_t number = cursor->loaded;

		for (; row && table == own; row = gputop_batch_next_row(batch, &offset, &table)) {
			number++;
			if (has_values)
				gputop_row_clean_text(table, row);
			if (result == 0 && !table->load(&loading, row))
				result = bad_row(cursor, number, "the values",
						 "do not fit the other rows", error);
			if (has_values)
				gputop_row_free_values(table, row);
		}
		cursor->loaded = number;
	}
	batch->size = 0;
	return result;
}

void
gputop_cursor_close(struct gputop_cursor *cursor)
{
	drop_row(cursor);
	sqlite3_finalize(cursor->statement);
	free(cursor->fields);
}

int
gputop_reader_load(struct gputop_reader *reader, const struct gputop_stored_table *table,
		   struct gputop_loading loading, struct gputop_error *error)
{
	struct gputop_batch batch = { 0 };
	struct gputop_cursor cursor;
	int result = gputop_cursor_open(&cursor, reader, table, loading, error);

	while (result == 0 && cursor.row) {
		result = gputop_cursor_take(&cursor, &batch, error);
		if (result == 0)
			result = gputop_reader_load_rows(&cursor, &batch, error);
	}
	gputop_batch_release(&batch);
	gputop_cursor_close(&cursor);
	return result;
}
