#include "capture/store/database.h"

#include "capture/section.h"
#include "capture/store/column.h"
#include "capture/store/header.h"
#include "capture/store/pack.h"
#include "capture/store/schema.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECKPOINT_INTERVAL_NS (500 * GPUTOP_NS_PER_MS)
#define READER_PATIENCE_MS 10000
#define CLOSING_PATIENCE_MS 500

struct gputop_insert {
	const struct gputop_stored_table *table;
	sqlite3_stmt *statement;
	char *items; /* room for a pack, if the table has them */
	bool warned;
};

static int
fail(const struct gputop_database *database, struct gputop_error *error)
{
	/* sqlite3_system_errno() misses a failure in a commit. */
	int system_error = errno;
	int code = sqlite3_errcode(database->db);
	const char *reason = sqlite3_errmsg(database->db);

	if (code == SQLITE_FULL)
		reason = "the disk is full, or the capture has reached its limit of 64 GiB";
	else if (code == SQLITE_BUSY)
		reason = "another program has it open";
	else if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_error)
		reason = strerror(system_error);
	return gputop_fail(error, -EIO, "cannot write %s: %s", database->name, reason);
}

/* Runs and frees `sql`. */
static bool
run(const struct gputop_database *database, char *sql)
{
	int result = sqlite3_exec(database->db, sql, NULL, NULL, NULL);

	sqlite3_free(sql);
	return result == SQLITE_OK;
}

static bool
connect_to(struct gputop_database *database, const char *path)
{
	char *uri = gputop_sql_uri(path, "mode=rw");
	int result = sqlite3_open_v2(uri, &database->db,
				     SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
				     NULL);

	sqlite3_free(uri);
	/* A killed process loses nothing without syncs, and a slow one would hold rows back. */
	return result == SQLITE_OK && run(database, sqlite3_mprintf("PRAGMA synchronous = OFF"));
}

static bool
create_tables(const struct gputop_database *database,
	      const struct gputop_stored_table *const *tables)
{
	for (; tables && *tables; tables++) {
		if (!run(database, gputop_sql_create(*tables)))
			return false;
	}
	return true;
}

int
gputop_database_create(struct gputop_database *database, const char *path,
		       struct gputop_error *error)
{
	bool good = connect_to(database, path) &&
		    run(database,
			sqlite3_mprintf("PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE;"
					"PRAGMA journal_mode = MEMORY; BEGIN;"
					"PRAGMA application_id = %d; PRAGMA user_version = %d;"
					"CREATE TABLE checksum (crc32 INTEGER NOT NULL, "
					"changes INTEGER NOT NULL)",
					GPUTOP_PAGE_BYTES, GPUTOP_APPLICATION_ID,
					GPUTOP_FORMAT_VERSION));

	for (size_t i = 0; good && gputop_sections[i]; i++)
		good = create_tables(database, gputop_sections[i]->tables);
	good = good && run(database, sqlite3_mprintf("COMMIT"));

	int result = good ? 0 : fail(database, error);
	gputop_database_close(database);
	return result;
}

int
gputop_database_open(struct gputop_database *database, const char *path, struct gputop_error *error)
{
	if (!connect_to(database, path))
		return fail(database, error);
	sqlite3_busy_timeout(database->db, READER_PATIENCE_MS);
	/* Being killed must not leave the switch's own journal, which readers cannot roll back. */
	if (!run(database, sqlite3_mprintf("PRAGMA journal_mode = OFF; PRAGMA journal_mode = WAL;"
					   "PRAGMA wal_autocheckpoint = 0;"
					   "PRAGMA max_page_count = %lld",
					   (long long)(GPUTOP_MAX_FILE_BYTES / GPUTOP_PAGE_BYTES))))
		return fail(database, error);
	return 0;
}

/* Returns NULL if the statement cannot be prepared. */
static struct gputop_insert *
find_insert(struct gputop_database *database, const struct gputop_stored_table *table)
{
	for (size_t i = 0; i < database->insert_count; i++) {
		if (database->inserts[i].table == table)
			return &database->inserts[i];
	}

	struct gputop_insert insert = { table };
	char *sql = gputop_sql_insert(table);
	sqlite3_prepare_v2(database->db, sql, -1, &insert.statement, NULL);
	sqlite3_free(sql);
	if (!insert.statement)
		return NULL;
	if (table->packed)
		insert.items = gputop_alloc(GPUTOP_PACK_ITEMS + 1, gputop_pack_item_bytes(table));
	*GPUTOP_APPEND(database->inserts, database->insert_count) = insert;
	return &database->inserts[database->insert_count - 1];
}

static void
warn_of_value(struct gputop_insert *insert, const struct gputop_stored_column *column)
{
	if (!insert->warned)
		gputop_log("the capture leaves out a row of %s, whose %s is out of range",
			   insert->table->name, column->name);
	insert->warned = true;
}

static bool
bind_columns(struct gputop_insert *insert, const void *row, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct gputop_stored_column *column = &insert->table->columns[i];

		if (!gputop_column_bind(column, row, insert->statement, (int)i + 1)) {
			warn_of_value(insert, column);
			return false;
		}
	}
	return true;
}

/* Takes the rest of the pack that `row` begins from the batch, at `*offset`. */
static bool
bind_pack(struct gputop_insert *insert, const void *row, const struct gputop_batch *batch,
	  size_t *offset)
{
	const struct gputop_stored_table *table = insert->table, *next_table = table;
	char *end = insert->items;

	if (!bind_columns(insert, row, table->key_columns))
		return false;
	for (size_t count = 0, after = *offset;
	     row && next_table == table && count < GPUTOP_PACK_ITEMS &&
	     *gputop_pack_position(table, row) % GPUTOP_PACK_ITEMS == count;
	     count++, row = gputop_batch_next_row(batch, &after, &next_table)) {
		*end++ = count ? ',' : '[';

		const struct gputop_stored_column *bad = gputop_pack_put(table, row, &end);
		if (bad)
			warn_of_value(insert, bad);
		*offset = after;
	}
	*end++ = ']';
	return *insert->items == '[' &&
	       sqlite3_bind_text(insert->statement, (int)table->key_columns + 1, insert->items,
				 (int)(end - insert->items), SQLITE_STATIC) == SQLITE_OK;
}

static bool
insert_batch(struct gputop_database *database, const struct gputop_batch *batch)
{
	struct gputop_insert *insert = NULL;
	const struct gputop_stored_table *table;
	const void *row;

	for (size_t offset = 0; (row = gputop_batch_next_row(batch, &offset, &table));) {
		if (!insert || insert->table != table)
			insert = find_insert(database, table);
		if (!insert)
			return false;
		if (!(table->packed ? bind_pack(insert, row, batch, &offset)
				    : bind_columns(insert, row, table->column_count)))
			continue;
		sqlite3_step(insert->statement);
		if (sqlite3_reset(insert->statement) != SQLITE_OK)
			return false;
	}
	return true;
}

int
gputop_database_write(struct gputop_database *database, const struct gputop_batch *batches,
		      struct gputop_error *error)
{
	bool good = run(database, sqlite3_mprintf("BEGIN"));

	for (; good && batches; batches = batches->next)
		good = insert_batch(database, batches);
	if (!good || !run(database, sqlite3_mprintf("COMMIT"))) {
		int result = fail(database, error);

		run(database, sqlite3_mprintf("ROLLBACK"));
		return result;
	}

	/* Keeps the main file nearly whole. If this fails, the rows are still safe in the log. */
	if (gputop_now_ns() - database->checkpoint_ns >= CHECKPOINT_INTERVAL_NS) {
		sqlite3_wal_checkpoint(database->db, NULL);
		database->checkpoint_ns = gputop_now_ns();
	}
	return 0;
}

/* SQLite does not wait for readers by itself when it leaves WAL mode. */
static bool
leave_log(const struct gputop_database *database)
{
	for (int waited_ms = 0;; waited_ms += sqlite3_sleep(20)) {
		if (run(database, sqlite3_mprintf("PRAGMA journal_mode = MEMORY")))
			return true;
		if (sqlite3_errcode(database->db) != SQLITE_BUSY ||
		    waited_ms >= CLOSING_PATIENCE_MS)
			return false;
	}
}

int
gputop_database_move(struct gputop_database *database, const char *path, struct gputop_error *error)
{
	char *uri = gputop_sql_uri(path, "mode=rw");
	bool copied = run(database, sqlite3_mprintf("VACUUM INTO %Q", uri));

	sqlite3_free(uri);
	if (!copied)
		return fail(database, error);
	gputop_database_close(database);
	return connect_to(database, path) ? 0 : fail(database, error);
}

int
gputop_database_seal(struct gputop_database *database, int fd, struct gputop_error *error)
{
	struct gputop_header header;
	uint32_t checksum = 0;

	if (!leave_log(database)) {
		int result = fail(database, error);

		return sqlite3_errcode(database->db) == SQLITE_BUSY ? -EBUSY : result;
	}

	int result = gputop_header_read(fd, &header);
	if (result == 0)
		result = gputop_checksum(fd, &header, &checksum);
	if (result == 0 && !run(database, sqlite3_mprintf("INSERT INTO checksum VALUES (%u, %u)",
							  checksum, header.changes + 1)))
		return fail(database, error);
	if (result == 0 && fdatasync(fd) != 0)
		result = -errno;
	if (result < 0)
		return gputop_fail(error, result, "cannot write %s: %s", database->name,
				   strerror(-result));
	return 0;
}

void
gputop_database_close(struct gputop_database *database)
{
	for (size_t i = 0; i < database->insert_count; i++) {
		sqlite3_finalize(database->inserts[i].statement);
		free(database->inserts[i].items);
	}
	free(database->inserts);
	sqlite3_close(database->db);
	*database = (struct gputop_database){ .name = database->name };
}
