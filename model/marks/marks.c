#include "model/marks/marks.h"

#include "model/session.h"
#include "model/text.h"
#include "util/hash.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* Of each kind, in a live run. */
#define KEPT 8192U
/* A program gets a burst of this many, and then one for each interval. */
#define BURST 1000
#define MARKER_INTERVAL_NS GPUTOP_NS_PER_S
#define OUTPUT_LINES_PER_S 100

const char *const gputop_mark_kind_names[GPUTOP_MARK_KIND_COUNT] = {
	[GPUTOP_MARK_USER] = "user",
	[GPUTOP_MARK_PROGRAM] = "program",
	[GPUTOP_MARK_TRIGGER] = "trigger",
	[GPUTOP_MARK_OUTPUT] = "output",
};

struct gputop_marks *
gputop_marks_new(struct gputop_session *session)
{
	struct gputop_marks *marks = gputop_alloc(1, sizeof(*marks));

	marks->session = session;
	for (int kind = 0; kind < GPUTOP_MARK_KIND_COUNT; kind++)
		marks->series[kind] = GPUTOP_SERIES_OF(struct gputop_mark);
	return marks;
}

static void
release(void *mark)
{
	free(((struct gputop_mark *)mark)->name);
}

void
gputop_marks_commit(struct gputop_marks *marks)
{
	const struct gputop_session *session = marks->session;
	size_t frames = session->retention.frames;

	for (int kind = 0; kind < GPUTOP_MARK_KIND_COUNT; kind++) {
		struct gputop_series *series = &marks->series[kind];

		series->fresh = series->count;
		/* A file's marks all load before its frames, and its report lists them. */
		if (session->live || kind == GPUTOP_MARK_OUTPUT)
			gputop_series_trim(series, frames / 8 > KEPT ? frames / 8 : KEPT, release);
	}
}

void
gputop_marks_free(struct gputop_marks *marks)
{
	for (int kind = 0; kind < GPUTOP_MARK_KIND_COUNT; kind++)
		gputop_series_free(&marks->series[kind], release);
	free(marks);
}

static bool
take_allowance(int64_t *rested_ns, int64_t time_ns, int64_t interval_ns)
{
	if (*rested_ns > time_ns + (BURST - 1) * interval_ns)
		return false;
	*rested_ns = (*rested_ns > time_ns ? *rested_ns : time_ns) + interval_ns;
	return true;
}

/* "Frame 811" and "Frame 812" share an allowance, and leave "Level loaded" its own. */
static size_t
group_of(const struct gputop_marks *marks, const char *name, size_t size)
{
	uint64_t hash = GPUTOP_HASH_START;

	for (size_t i = 0; i < size && name[i]; i++) {
		if (name[i] < '0' || name[i] > '9')
			hash = gputop_hash(hash, &name[i], 1);
	}
	return hash % GPUTOP_COUNT(marks->rested_ns);
}

static bool
admits(struct gputop_marks *marks, enum gputop_mark_kind kind, int64_t time_ns, const char *name,
       size_t size)
{
	if (kind == GPUTOP_MARK_PROGRAM &&
	    !take_allowance(&marks->rested_ns[group_of(marks, name, size)], time_ns,
			    MARKER_INTERVAL_NS)) {
		gputop_session_notice(marks->session, GPUTOP_TOPIC_RUN,
				      "The program repeats a marker often: after %d like it, one a "
				      "second is kept.",
				      BURST);
		return false;
	}
	if (kind == GPUTOP_MARK_OUTPUT && !take_allowance(&marks->output_rested_ns, time_ns,
							  GPUTOP_NS_PER_S / OUTPUT_LINES_PER_S)) {
		gputop_session_notice(marks->session, GPUTOP_TOPIC_RUN,
				      "The program prints much: after %d lines, the timeline keeps "
				      "%d a second.",
				      BURST, OUTPUT_LINES_PER_S);
		return false;
	}
	return true;
}

void
gputop_marks_add(struct gputop_marks *marks, enum gputop_mark_kind kind, int64_t time_ns,
		 const char *name, size_t size)
{
	struct gputop_series *series = &marks->series[kind];

	size = size < GPUTOP_MAX_MARK_BYTES ? size : GPUTOP_MAX_MARK_BYTES;
	if (marks->session->live && !admits(marks, kind, time_ns, name, size))
		return;
	*(struct gputop_mark *)gputop_series_append(series) =
		(struct gputop_mark){ time_ns, kind, gputop_text_clean(name, size) };
}

/* Marks of one time stay in the order in which they came. */
static int
compare_marks(const void *left, const void *right)
{
	const struct gputop_mark *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a > b) - (a < b);
}

struct gputop_mark *
gputop_marks_list(const struct gputop_marks *marks, struct gputop_range range, bool with_output,
		  size_t *count)
{
	const struct gputop_mark *mark, **found = NULL;

	*count = 0;
	for (int kind = 0; kind < GPUTOP_MARK_OUTPUT + with_output; kind++) {
		GPUTOP_SERIES_EACH(mark, &marks->series[kind]) {
			if (gputop_range_holds(range, mark->time_ns))
				*GPUTOP_APPEND(found, *count) = mark;
		}
	}
	if (found)
		qsort(found, *count, sizeof(void *), compare_marks);

	struct gputop_mark *list = gputop_alloc(*count, sizeof(*list));
	for (size_t i = 0; found && i < *count; i++)
		list[i] = *found[i];
	free(found);
	return list;
}

int64_t
gputop_marks_find(const struct gputop_marks *marks, const char *name, int64_t after_ns)
{
	const struct gputop_mark *mark;
	int64_t first_ns = GPUTOP_UNKNOWN;

	for (int kind = 0; kind < GPUTOP_MARK_OUTPUT; kind++) {
		GPUTOP_SERIES_EACH(mark, &marks->series[kind]) {
			if (mark->time_ns > after_ns && !strcmp(mark->name, name) &&
			    (first_ns == GPUTOP_UNKNOWN || mark->time_ns < first_ns))
				first_ns = mark->time_ns;
		}
	}
	return first_ns;
}
