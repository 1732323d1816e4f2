#include "capture/cpu/rename.h"

#include "capture/cpu/symbols.h"
#include "capture/draft.h"
#include "capture/store/database.h"
#include "capture/store/header.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define COPY_BYTES (1 << 30)

/* Stacks refer to locations by number, so each keeps its row. */
static void
add_rows(struct gputop_batch *batch, struct gputop_cpu *cpu,
	 const struct gputop_renaming *renamings, size_t count)
{
	cpu->files.fresh = cpu->files.count;
	cpu->functions.fresh = cpu->functions.count;
	for (const struct gputop_renaming *renaming = renamings; renaming < renamings + count;
	     renaming++) {
		struct gputop_cpu_location location = *gputop_cpu_location(cpu, renaming->location);
		size_t known = cpu->locations.count;

		location.function = gputop_cpu_add_function(
			cpu, renaming->function,
			gputop_cpu_function(cpu, location.function)->module);
		location.file =
			renaming->file ? gputop_cpu_add_file(cpu, renaming->file) : GPUTOP_NONE;
		location.line = renaming->line;
		/* Two equal rows would load as damage. */
		if (gputop_cpu_add_location(cpu, location) == known)
			gputop_cpu_write_location(batch, renaming->location, location);
	}
	cpu->locations.fresh = cpu->locations.count;
	gputop_cpu_write_symbols(
		&(struct gputop_writing){ .session = cpu->session, .batch = batch });
}

static int
copy_into(const struct gputop_draft *draft, const char *path, struct gputop_error *error)
{
	struct gputop_header header = { 0 };
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	int result = fd < 0 ? -errno : gputop_header_read(fd, &header);

	for (ssize_t copied = 1; result == 0 && !header.has_log && copied;) {
		copied = sendfile(draft->fd, fd, NULL, COPY_BYTES);
		result = copied < 0 ? -errno : 0;
	}
	if (fd >= 0)
		close(fd);
	if (result < 0)
		return gputop_fail(error, result, "cannot copy %s: %s", path, strerror(-result));
	if (header.has_log)
		return gputop_fail(error, -EBUSY, "%s is still being recorded, or was never closed",
				   path);
	return 0;
}

static int
amend(const struct gputop_draft *draft, const struct gputop_batch *batch,
      struct gputop_error *error)
{
	struct gputop_database database = { draft->name };
	int result = gputop_database_open(&database, draft->temporary, error);

	if (result == 0) {
		/* The file may come from anyone. */
		sqlite3_db_config(database.db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
		sqlite3_db_config(database.db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
		sqlite3_exec(database.db, "DELETE FROM checksum", NULL, NULL, NULL);
		result = gputop_database_write(&database, batch, error);
	}
	if (result == 0)
		result = gputop_database_seal(&database, draft->fd, error);
	gputop_database_close(&database);
	return result;
}

int
gputop_cpu_rename(const char *path, struct gputop_cpu *cpu, const struct gputop_renaming *renamings,
		  size_t count, struct gputop_error *error)
{
	struct gputop_batch batch = { 0 };
	struct gputop_draft draft;
	int result = gputop_draft_open(&draft, path, error);

	add_rows(&batch, cpu, renamings, count);
	if (result == 0)
		result = copy_into(&draft, path, error);
	if (result == 0)
		result = amend(&draft, &batch, error);
	if (result == 0)
		result = gputop_draft_place(&draft, error);
	gputop_draft_close(&draft);
	gputop_batch_release(&batch);
	return result;
}
