#include "web/api/tracks.h"

/* Without a `stream`, this many of those with frames in the range are drawn. */
#define MAX_STREAMS 16U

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
	gputop_timeline_add_devices(&timeline);
	return 0;
}
