/* Reads a capture or another tool's log, recognised by its content, into a session. */
#pragma once

#include "model/compare/source.h"
#include "model/summary.h"
#include "util/error.h"

#define GPUTOP_MAX_FILE_BYTES (INT64_C(64) << 30)

/* Times count from the start of the run. They set session->range: everything still loads. */
struct gputop_load_options {
	int64_t from_ns; /* GPUTOP_UNKNOWN: the end of the warm-up that the capture names */
	int64_t to_ns;   /* GPUTOP_UNKNOWN: the end */
	/* Optional. Called often, with the part done from 0 to 1; last with 1, even on failure. */
	void (*progress)(const char *path, double done);
	/* Optional names of marks. The range starts at the later of from_mark and from_ns. */
	const char *from_mark, *to_mark;
};

#define GPUTOP_LOAD_DEFAULTS ((struct gputop_load_options){ GPUTOP_UNKNOWN, GPUTOP_UNKNOWN, NULL })

/*
 * Fills a new session, in time order and with a commit every few thousand items, so the session's
 * retention decides what stays in memory. `options` may be NULL. What the user should know about
 * the file becomes notices. After a failure the session is only good for freeing.
 */
int gputop_load(struct gputop_session *session, const char *path,
		const struct gputop_load_options *options, struct gputop_error *error);

/* As gputop_load() and then gputop_summarize_run(). */
int gputop_load_summary(struct gputop_session *session, const char *path,
			const struct gputop_load_options *options, struct gputop_summary **summary,
			struct gputop_error *error);
