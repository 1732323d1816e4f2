#include "capture/marks/section.h"

#include "capture/json.h"
#include "model/marks/wall_clock.h"

#include <stdlib.h>
#include <string.h>

/* Two days of a program that marks as fast as it may under twenty names. */
#define MAX_STORED_MARKS (1 << 22)
#define MAX_LISTED_MARKS 10000U

struct marks_state {
	int64_t written;
};

static bool
load_mark(struct gputop_loading *loading, const void *data)
{
	const struct gputop_mark *row = data;

	gputop_marks_add(loading->session->marks, row->kind, row->time_ns, row->name, SIZE_MAX);
	return true;
}

static bool
load_line(struct gputop_loading *loading, const void *data)
{
	const struct gputop_mark *row = data;

	gputop_marks_add(loading->session->marks, GPUTOP_MARK_OUTPUT, row->time_ns, row->name,
			 SIZE_MAX);
	gputop_session_add_output(loading->session, row->name, strlen(row->name));
	return true;
}

static const struct gputop_stored_column mark_columns[] = {
	GPUTOP_COLUMN("time_ns", struct gputop_mark, time_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("kind", struct gputop_mark, kind, GPUTOP_AS_BELOW(GPUTOP_MARK_OUTPUT)),
	GPUTOP_COLUMN("name", struct gputop_mark, name),
};

/* Not timed, so that it loads first: a range can begin at a mark. */
static const struct gputop_stored_table mark_table = {
	GPUTOP_TABLE("marks", struct gputop_mark, mark_columns),
	.since = 2,
	.max_rows = MAX_STORED_MARKS,
	.load = load_mark,
};

static const struct gputop_stored_column line_columns[] = {
	GPUTOP_COLUMN("time_ns", struct gputop_mark, time_ns, GPUTOP_AS_TIME),
	GPUTOP_COLUMN("text", struct gputop_mark, name),
};

static const struct gputop_stored_table line_table = {
	GPUTOP_TABLE("output_lines", struct gputop_mark, line_columns),
	.since = 2,
	.timed = true,
	.load = load_line,
};

static void
write_marks(struct gputop_writing *writing)
{
	struct marks_state *state = writing->state;

	for (int kind = 0; kind < GPUTOP_MARK_KIND_COUNT; kind++) {
		const struct gputop_series *series = &writing->session->marks->series[kind];

		for (size_t i = gputop_writing_first(writing, series); i < series->count; i++) {
			const struct gputop_mark *mark = gputop_series_at(series, i);

			if (kind == GPUTOP_MARK_OUTPUT)
				gputop_batch_add(writing->batch, &line_table, mark);
			else if (mark->time_ns >= writing->from_ns &&
				 state->written++ < MAX_STORED_MARKS)
				gputop_batch_add(writing->batch, &mark_table, mark);
		}
	}
}

json_t *
gputop_json_mark(const struct gputop_session *session, const struct gputop_mark *mark)
{
	struct gputop_wall_clock clock = gputop_wall_clock(session, mark->time_ns);

	return json_pack("{s:o, s:o, s:s?, s:s}", "name", gputop_json_text(mark->name), "time_s",
			 gputop_json_time(session, mark->time_ns), "wall_clock",
			 *clock.iso ? clock.iso : NULL, "kind", gputop_mark_kind_names[mark->kind]);
}

static void
add_json(json_t *report, const struct gputop_summary *summary)
{
	size_t count;
	struct gputop_mark *marks =
		gputop_marks_list(summary->session->marks, summary->range, false, &count);
	json_t *list = json_array();

	/* Past the limit, only the program's own are left out. */
	for (size_t i = 0; i < count; i++) {
		if (i < MAX_LISTED_MARKS || marks[i].kind != GPUTOP_MARK_PROGRAM)
			json_array_append_new(list, gputop_json_mark(summary->session, &marks[i]));
	}
	json_object_set_new(report, "marks_left_out",
			    json_integer((json_int_t)(count - json_array_size(list))));
	json_object_set_new(report, "marks", list);
	free(marks);
}

const struct gputop_section gputop_marks_section = {
	.tables = (const struct gputop_stored_table *const[]){ &mark_table, &line_table, NULL },
	.write = write_marks,
	.state_size = sizeof(struct marks_state),
	.add_json = add_json,
};
