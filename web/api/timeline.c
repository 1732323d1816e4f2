#include "capture/marks/section.h"
#include "web/api/tracks.h"

#include <stdlib.h>

/* Without a `stream`, this many of those with frames in the range are drawn. */
#define MAX_STREAMS 16U
#define MARK_PIXELS 4

/* Of each kind, one for every few pixels; "count" says how many it stands for. */
static json_t *
marks_json(const struct gputop_timeline *timeline)
{
	struct {
		json_t *json;
		int64_t until_ns, count;
	} last[GPUTOP_MARK_KIND_COUNT] = { 0 };
	size_t count;
	struct gputop_mark *marks =
		gputop_marks_list(timeline->session->marks, timeline->range, true, &count);
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++) {
		const struct gputop_mark *mark = &marks[i];

		if (!last[mark->kind].json || mark->time_ns >= last[mark->kind].until_ns) {
			last[mark->kind].json = gputop_json_mark(timeline->session, mark);
			last[mark->kind].until_ns =
				gputop_add_known(mark->time_ns, MARK_PIXELS * timeline->pixel_ns);
			last[mark->kind].count = 0;
			json_array_append_new(list, last[mark->kind].json);
		}
		json_object_set_new(last[mark->kind].json, "count",
				    json_integer(++last[mark->kind].count));
	}
	free(marks);
	return list;
}

int
gputop_api_timeline(const struct gputop_question *question, json_t *answer,
		    struct gputop_error *error)
{
	const struct gputop_session *session = question->session;
	const struct gputop_query *query = question->query;
	struct gputop_range range = gputop_query_range(query, session);
	struct gputop_timeline timeline = {
		.session = session,
		.query = query,
		.range = range,
		.pixel_ns = (range.end_ns - range.begin_ns) / query->width + 1,
		.tracks = json_array(),
	};
	struct gputop_stream *stream = NULL;

	json_object_set_new(answer, "tracks", timeline.tracks);
	json_object_set_new(answer, "marks", marks_json(&timeline));
	if (query->stream != GPUTOP_UNKNOWN) {
		int result = gputop_query_stream(query, session, &stream, error);

		if (result < 0)
			return result;
		gputop_timeline_add_stream(&timeline, stream);
	} else {
		size_t count = 0;

		while (count < MAX_STREAMS &&
		       (stream = gputop_session_next_stream(session, stream))) {
			size_t before = json_array_size(timeline.tracks);

			gputop_timeline_add_stream(&timeline, stream);
			count += json_array_size(timeline.tracks) > before;
		}
	}
	gputop_timeline_add_threads(&timeline);
	gputop_timeline_add_memory(&timeline);
	gputop_timeline_add_devices(&timeline);
	return 0;
}
