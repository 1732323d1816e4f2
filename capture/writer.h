/* Writes captures. The format is described in docs/capture.md. */
#pragma once

#include "model/session.h"
#include "util/error.h"

struct gputop_writer;

/*
 * Prepares a capture beside `path`, so that a place that cannot take one is found now, and becomes
 * a consumer of the session. A file already at `path` is untouched until gputop_writer_start().
 */
int gputop_writer_open(struct gputop_session *session, const char *path,
		       struct gputop_writer **opened, struct gputop_error *error);

/* Will starting replace a file? */
bool gputop_writer_replaces(const struct gputop_writer *writer);

/*
 * Starts a thread that puts the capture at its path and writes it, so that commits never wait for
 * the disk. Until then rows wait in memory. Later calls do nothing.
 */
void gputop_writer_start(struct gputop_writer *writer);

/* Fails once writing has stopped, as on a full disk. What was written before that is kept, unless
 * the failure is -ENOENT: the file was deleted. */
int gputop_writer_check(struct gputop_writer *writer, struct gputop_error *error);

/* The size of the rows that wait for the disk; 0 once writing has stopped. */
size_t gputop_writer_backlog_bytes(struct gputop_writer *writer);

/* Finishes the file, or removes it if the writer never started, and frees the writer. */
int gputop_writer_close(struct gputop_writer *writer, struct gputop_error *error);

/*
 * Copies what the session holds in memory, and writes it as a closed capture on a thread. The
 * session is free to change, or go, at once.
 */
struct gputop_saving *gputop_saving_begin(const struct gputop_session *session, const char *path);
/* The same, as a run that starts at `from_ns`: earlier rows of timed tables are left out. */
struct gputop_saving *gputop_saving_begin_from(const struct gputop_session *session,
					       const char *path, int64_t from_ns);
bool gputop_saving_is_done(const struct gputop_saving *saving);
/* Waits until it is done, and frees it. */
int gputop_saving_end(struct gputop_saving *saving, struct gputop_error *error);

/* Both of those at once. */
int gputop_write_capture(const struct gputop_session *session, const char *path,
			 struct gputop_error *error);
