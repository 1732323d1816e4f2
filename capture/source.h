/* A file that is being loaded: what the capture's reader and the importers are given. */
#pragma once

#include "capture/load.h"

/* How many rows a loader adds between commits. */
#define GPUTOP_ROWS_PER_COMMIT 4096

struct gputop_source {
	const char *path;
	int fd;
	int64_t size_bytes;
	struct gputop_session *session;
	struct gputop_load_options options;
};

/* Sets session->range. Call once the session has its start, properties and marks, before any
 * commit. */
int gputop_source_set_range(const struct gputop_source *source, struct gputop_error *error);

/* Commits, and shows that `done`, from 0 to 1, of the file has loaded. */
void gputop_source_commit(const struct gputop_source *source, double done);

int gputop_load_capture(struct gputop_source *source, struct gputop_error *error);
int gputop_import(struct gputop_source *source, struct gputop_error *error);
