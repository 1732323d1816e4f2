/* Named moments of a run, and the lines that the program printed, for the timelines. */
#pragma once

#include "model/range.h"
#include "util/series.h"

#define GPUTOP_MAX_MARK_BYTES 256U /* of a name; a longer one is cut */

struct gputop_session;

/* Captures store these: add values only at the end. */
enum gputop_mark_kind {
	GPUTOP_MARK_USER,    /* `gputop mark`, or a viewer's key */
	GPUTOP_MARK_PROGRAM, /* a KHR_debug marker or a Vulkan label */
	GPUTOP_MARK_TRIGGER, /* why the flight recorder saved */
	GPUTOP_MARK_OUTPUT,  /* a line of output; the kinds before it are the marks proper */
	GPUTOP_MARK_KIND_COUNT,
};

/* "user", "program", "trigger", "output". */
extern const char *const gputop_mark_kind_names[GPUTOP_MARK_KIND_COUNT];

struct gputop_mark {
	int64_t time_ns;
	enum gputop_mark_kind kind;
	char *name;
};

struct gputop_marks {
	struct gputop_session *session;
	/* Of struct gputop_mark. Each kind has its own, so that a flood of one costs no other. */
	struct gputop_series series[GPUTOP_MARK_KIND_COUNT];
	/* When each group of similar names will have its whole allowance back. */
	int64_t rested_ns[64], output_rested_ns;
};

/* For the session. */
struct gputop_marks *gputop_marks_new(struct gputop_session *session);
void gputop_marks_commit(struct gputop_marks *marks);
void gputop_marks_free(struct gputop_marks *marks);

/*
 * Adds a mark, in any order of time. `name` may be any bytes, and ends at a NUL or after `size`.
 * In a live run, a program's markers and lines are thinned past a stated rate, with a notice.
 */
void gputop_marks_add(struct gputop_marks *marks, enum gputop_mark_kind kind, int64_t time_ns,
		      const char *name, size_t size);

/*
 * Returns the marks in `range` in order of time, with the lines of output if asked. Free the
 * array; the names are good until the next commit.
 */
struct gputop_mark *gputop_marks_list(const struct gputop_marks *marks, struct gputop_range range,
				      bool with_output, size_t *count);

/* Returns the time of the first mark of that name after `after_ns`, or GPUTOP_UNKNOWN. */
int64_t gputop_marks_find(const struct gputop_marks *marks, const char *name, int64_t after_ns);
