/*
 * Changed bytes mostly end at the checksum, or in SQLite. So the input is a list of edits to a
 * sound capture instead: to its values through SQL, and to its bytes.
 */
#include "capture/section.h"
#include "capture/store/header.h"
#include "capture/writer.h"
#include "tests/capture/exercise.h"
#include "tests/capture/scene.h"
#include "util/memory.h"

#include <assert.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_CAPTURE_BYTES (1 << 20)
#define FIRST_BYTE_EDIT 240 /* of the kinds */
#define FRAMES 12
#define FIRST_FRAME 44 /* so that the scene's first hitch is among them */

struct edit {
	uint8_t table, column, row, kind;
	uint8_t value[8];
};

static uint8_t sound[MAX_CAPTURE_BYTES];
static size_t sound_size;
static const struct gputop_stored_table **tables;
static size_t table_count;

static void
list_tables(const struct gputop_stored_table *const *table)
{
	for (; table && *table; table++)
		*GPUTOP_APPEND(tables, table_count) = *table;
}

static void
make_sound_capture(void)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_live);
	struct scene scene = { .details = true, .cpu = true, .frames = FIRST_FRAME };
	char *path = gputop_format("%s.sound", exercise_file(sound, 0));
	struct gputop_writer *writer;
	struct gputop_error error;

	scene_begin(&scene, session);
	if (gputop_writer_open(session, path, &writer, &error) < 0)
		abort();
	gputop_writer_start(writer);
	while (scene.frames < FIRST_FRAME + FRAMES)
		scene_add_frame(&scene);
	scene_add_the_rest(&scene);
	gputop_session_commit(session);
	gputop_writer_close(writer, &error);
	gputop_session_free(session);

	int fd = open(path, O_RDONLY | O_CLOEXEC);
	sound_size = (size_t)read(fd, sound, sizeof(sound));
	close(fd);
	unlink(path);
	free(path);
	for (size_t i = 0; gputop_sections[i]; i++)
		list_tables(gputop_sections[i]->tables);
}

/* Returns SQL for the column's new value. */
static char *
new_value(const struct edit *edit, const char *column)
{
	long long number;
	double real;

	memcpy(&number, edit->value, sizeof(number));
	memcpy(&real, edit->value, sizeof(real));
	switch (edit->kind % 8) {
	case 0:
		return sqlite3_mprintf("NULL");
	case 1:
		return sqlite3_mprintf("%lld", number);
	case 2:
		return sqlite3_mprintf("%d", edit->value[0]);
	case 3:
		return sqlite3_mprintf("(1 << %d) - %d", edit->value[0] % 64, edit->value[1] % 2);
	case 4:
		return sqlite3_mprintf("[%s] + %d", column, (int)(number % 100000000));
	case 5:
		return sqlite3_mprintf("%!.17g", real);
	case 6:
		return sqlite3_mprintf("'[%!.17g,%d]'", real, edit->value[0]);
	default:
		return sqlite3_mprintf("'%.8q'", edit->value);
	}
}

static void
edit_value(sqlite3 *db, const struct edit *edit)
{
	assert(table_count > 0);

	const struct gputop_stored_table *table = tables[edit->table % table_count];
	const char *column = table->columns[edit->column % table->column_count].name;
	const char *first = table->columns[0].name;
	char *value = new_value(edit, column);
	/* One value of the first column, or for most of `row` all rows. */
	char *sql = sqlite3_mprintf("UPDATE OR REPLACE %s SET [%s] = %s WHERE %d OR [%s] = "
				    "(SELECT [%s] FROM %s LIMIT 1 OFFSET %d)",
				    table->name, column, value, edit->row >= 2 * FRAMES, first,
				    first, table->name, edit->row);

	sqlite3_exec(db, sql, NULL, NULL, NULL);
	sqlite3_free(sql);
	sqlite3_free(value);
}

static void
edit_bytes(int fd, const struct edit *edit)
{
	size_t offset = (size_t)(edit->table << 16 | edit->column << 8 | edit->row) % sound_size;

	if (pwrite(fd, edit->value, 1 + edit->kind % sizeof(edit->value), (off_t)offset) < 0)
		abort();
}

/* As a forger would, so that broken pages get past the checksum. */
static void
reseal(sqlite3 *db, int fd)
{
	struct gputop_header header;
	uint32_t checksum;

	if (gputop_header_read(fd, &header) < 0 || gputop_checksum(fd, &header, &checksum) < 0)
		return;

	char *sql = sqlite3_mprintf("UPDATE checksum SET crc32 = %u", checksum);
	sqlite3_exec(db, sql, NULL, NULL, NULL);
	sqlite3_free(sql);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct edit *edits = (const struct edit *)data;
	size_t count = size / sizeof(*edits);
	sqlite3 *db;

	if (!table_count)
		make_sound_capture();

	const char *path = exercise_file(sound, sound_size);
	int fd = open(path, O_RDWR | O_CLOEXEC);
	sqlite3_open(path, &db);
	sqlite3_exec(db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN", NULL, NULL,
		     NULL);
	for (size_t i = 0; i < count; i++) {
		if (edits[i].kind < FIRST_BYTE_EDIT)
			edit_value(db, &edits[i]);
	}
	sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
	for (size_t i = 0; i < count; i++) {
		if (edits[i].kind >= FIRST_BYTE_EDIT)
			edit_bytes(fd, &edits[i]);
	}
	reseal(db, fd);
	sqlite3_close(db);
	close(fd);
	exercise(path, size);
	return 0;
}
