/* The parameters of a request. docs/web.md lists them. */
#pragma once

#include "model/summary.h"
#include "util/error.h"

#define GPUTOP_MAX_TIMELINE_WIDTH 4096
#define GPUTOP_QUERY_NAME_BYTES 1032U

/* Groups of timeline tracks. */
enum gputop_tracks {
	GPUTOP_TRACKS_FRAMES,
	GPUTOP_TRACKS_METRICS,
	GPUTOP_TRACKS_PASSES,
	GPUTOP_TRACKS_CALLS,
	GPUTOP_TRACKS_THREADS,
	GPUTOP_TRACKS_COUNTERS,
	GPUTOP_TRACKS_DEVICES,
	GPUTOP_TRACKS_DEVICE_COUNTERS,
	GPUTOP_TRACKS_MEMORY,
	GPUTOP_TRACKS_COUNT,
};

extern const char *const gputop_tracks_names[GPUTOP_TRACKS_COUNT];

/* It has no padding, so equal queries are equal bytes. What was not given is GPUTOP_UNKNOWN. */
struct gputop_query {
	int64_t run;
	int64_t from_ns, to_ns; /* since the start of the run */
	int64_t last_ns;
	int64_t stream, frame, device;
	int64_t width;
	int64_t tracks; /* a bit for each of enum gputop_tracks */
	int64_t grouping, top_down, slow;
	int64_t experiments[GPUTOP_EXPERIMENT_COUNT];
	int64_t has_set;
	char set[GPUTOP_QUERY_NAME_BYTES];
	char name[GPUTOP_QUERY_NAME_BYTES];
	char counter[GPUTOP_QUERY_NAME_BYTES]; /* "": all of them */
};

struct gputop_query gputop_query_defaults(void);

/* Applies one decoded parameter, whose `value` may be NULL. Fails with -EINVAL. */
int gputop_query_set(struct gputop_query *query, const char *name, const char *value,
		     struct gputop_error *error);

/* Does it ask for the whole run, and not for a range? */
bool gputop_query_is_whole(const struct gputop_query *query);

/* The time that it asks for, which is finite and never empty. */
struct gputop_range gputop_query_range(const struct gputop_query *query,
				       const struct gputop_session *session);

struct gputop_summary *gputop_query_summarize(const struct gputop_query *query,
					      const struct gputop_session *session);

/* Finds the stream that it names, or fails with -EINVAL or -ENOENT. */
int gputop_query_stream(const struct gputop_query *query, const struct gputop_session *session,
			struct gputop_stream **stream, struct gputop_error *error);
