/* The database of a capture that is being written. One thread at a time uses it. */
#pragma once

#include "capture/store/batch.h"

#include <sqlite3.h>

struct gputop_database {
	const char *name; /* for messages */
	sqlite3 *db;
	struct gputop_insert *inserts;
	size_t insert_count;
	int64_t checkpoint_ns;
};

/* Gives the empty file at `path` every table, and leaves it closed. */
int gputop_database_create(struct gputop_database *database, const char *path,
			   struct gputop_error *error);

/* Opens it for writing, in a way that lets others read it, and survives being killed. */
int gputop_database_open(struct gputop_database *database, const char *path,
			 struct gputop_error *error);

/* Writes a list of batches, whole or not at all. */
int gputop_database_write(struct gputop_database *database, const struct gputop_batch *batches,
			  struct gputop_error *error);

/* Goes on in a copy, in the empty file at `path`. */
int gputop_database_move(struct gputop_database *database, const char *path,
			 struct gputop_error *error);

/*
 * Makes the capture one file, with its checksum. `fd` is that file, open for reading. Returns
 * -EBUSY while another program has it open.
 */
int gputop_database_seal(struct gputop_database *database, int fd, struct gputop_error *error);

void gputop_database_close(struct gputop_database *database);
