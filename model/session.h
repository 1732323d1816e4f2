/*
 * Everything known about one run, whether it is live, read from a capture or imported.
 *
 * Sources add to a session and then commit. A commit shows the fresh items to the consumers (a
 * capture being written, an exporter), adds them to the run's totals, and forgets the oldest
 * items past the limit. So memory stays flat, and the totals still cover the whole run.
 *
 * One thread uses a session.
 */
#pragma once

#include "model/frames/context.h"
#include "model/range.h"
#include "util/log.h"

/* Keys of the run's properties. */
#define GPUTOP_RUN_COMMAND "command" /* the program's command line, quoted for a shell */
#define GPUTOP_RUN_OPTIONS "options" /* gputop's own that affect the measurement */
#define GPUTOP_RUN_VERSION "gputop_version"
#define GPUTOP_RUN_STARTED "started" /* ISO 8601, UTC */
#define GPUTOP_RUN_OS "os"
#define GPUTOP_RUN_KERNEL "kernel"
#define GPUTOP_RUN_CPU "cpu"
#define GPUTOP_RUN_CPU_COUNT "cpu_count"
#define GPUTOP_RUN_MEMORY_BYTES "memory_bytes"
#define GPUTOP_RUN_ENDING "ending" /* in words: "exited with status 0"; absent until it ends */
#define GPUTOP_RUN_WARMUP_NS "warmup_ns" /* what reports leave out unless told otherwise */

#define GPUTOP_MAX_NOTICES 256U

/* Something that the user should know, usually why a number is missing and how to get it. */
struct gputop_notice {
	enum gputop_topic topic;
	char *text;
};

/* How much stays in memory. */
struct gputop_retention {
	size_t frames;       /* shared among the streams; other series scale with it */
	size_t exact_values; /* for each statistic: see distribution.h */
	size_t contexts;     /* past this, ended ones are forgotten, the least busy first */
	size_t frame_bytes;  /* fewer frames stay if they would take more than this; 0: no limit */
};

/* A live view; one pass over a file (report, export); a file to explore. */
extern const struct gputop_retention gputop_retain_live;
extern const struct gputop_retention gputop_retain_totals;
extern const struct gputop_retention gputop_retain_all;

struct gputop_consumer {
	void (*consume)(const struct gputop_session *session, void *data);
	void *data;
};

struct gputop_session {
	struct gputop_retention retention;
	bool live;
	bool changed;              /* the properties or notices did, since the last commit */
	int64_t start_ns;          /* what times shown to users count from; sources set both */
	int64_t end_ns;            /* the latest time known */
	int64_t read_ns;           /* live: every channel has been read up to this time */
	struct gputop_range range; /* what the run's totals cover: set it before the first commit */
	int64_t held_ns;           /* see gputop_session_hold() */
	struct gputop_properties run;
	struct gputop_notice *notices;
	size_t notice_count;
	struct gputop_series output; /* the program's last lines, as char * */

	struct gputop_context **contexts; /* in order of creation */
	size_t context_count;
	uint64_t forgotten_contexts;
	struct gputop_devices *devices;
	struct gputop_cpu *cpu;
	struct gputop_memory *memory;
	struct gputop_marks *marks;

	struct gputop_consumer *consumers;
	size_t consumer_count;
	uint32_t last_context_id;
	uint32_t last_stream_id;
};

struct gputop_session *gputop_session_new(const struct gputop_retention *retention);
void gputop_session_free(struct gputop_session *session);

void gputop_session_set(struct gputop_session *session, const char *key, const char *value);

/* Adds a notice, unless the session has that text already. */
void gputop_session_notice(struct gputop_session *session, enum gputop_topic topic,
			   const char *format, ...) GPUTOP_PRINTF(3, 4);

/* Adds a line of the program's output, without its newline. */
void gputop_session_add_output(struct gputop_session *session, const char *line, size_t size);

/* A context that has ended can be freed by any commit, so views remember ids, not pointers. */
struct gputop_context *gputop_session_add_context(struct gputop_session *session, int32_t pid,
						  uint32_t number, int64_t created_ns);

/* Returns NULL if there is no such stream, or it has been forgotten. */
struct gputop_stream *gputop_session_find_stream(const struct gputop_session *session, uint32_t id);

/* Returns the stream after `stream`, or the first for NULL; NULL after the last. */
struct gputop_stream *gputop_session_next_stream(const struct gputop_session *session,
						 const struct gputop_stream *stream);

void gputop_session_add_consumer(struct gputop_session *session, struct gputop_consumer consumer);
void gputop_session_remove_consumer(struct gputop_session *session, const void *data);

/* Frames that ended before this time stay in memory, and later ones leave instead. 0 ends that. */
void gputop_session_hold(struct gputop_session *session, int64_t until_ns);

void gputop_session_commit(struct gputop_session *session);
