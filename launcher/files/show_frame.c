#include "launcher/files/show_frame.h"

#include "tui/report/report.h"
#include "web/api/api.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static const struct gputop_frame *
find_frame(const struct gputop_stream *stream, int64_t number)
{
	size_t index = gputop_series_search(&stream->frames, offsetof(struct gputop_frame, number),
					    number);

	return index < stream->frames.count && gputop_stream_frame(stream, index)->number == number
		       ? gputop_stream_frame(stream, index)
		       : NULL;
}

static int
explain_absence(const struct gputop_summary *summary, const char *path, int64_t number,
		struct gputop_error *error)
{
	int64_t first = INT64_MAX, last = 0;

	for (size_t i = 0; i < summary->stream_count; i++) {
		const struct gputop_stream *stream = summary->streams[i].stream;

		if (!stream->frames.count)
			continue;
		if (gputop_stream_frame(stream, 0)->number < first)
			first = gputop_stream_frame(stream, 0)->number;
		if (gputop_stream_frame(stream, stream->frames.count - 1)->number > last)
			last = gputop_stream_frame(stream, stream->frames.count - 1)->number;
	}
	if (!last)
		return gputop_fail(error, -ENOENT, "%s has no frames", path);
	if (number > first && number < last)
		return gputop_fail(error, -ENOENT, "frame %" PRId64 " of %s was lost", number,
				   path);
	return gputop_fail(error, -ENOENT,
			   "%s has no frame %" PRId64 ": it has frames %" PRId64 " to %" PRId64,
			   path, number, first, last);
}

/* What the page gets for a frame. */
static int
print_json(const struct gputop_stream *stream, const char *path, int64_t number, FILE *out,
	   struct gputop_error *error)
{
	struct gputop_web_run run = { stream->context->session, path };
	struct gputop_query query = gputop_query_defaults();
	char *text;

	query.stream = stream->id;
	query.frame = number;

	int result = gputop_api_answer(gputop_api_find("frame"), &run, 1, &query, &text, error);
	if (result == 0) {
		fprintf(out, "%s\n", text);
		free(text);
	}
	return result;
}

int
gputop_show_frame(const struct gputop_summary *summary, const char *path, int64_t number, bool json,
		  FILE *out, struct gputop_error *error)
{
	const struct gputop_stream *best = NULL;
	size_t count = 0;

	for (size_t i = 0; i < summary->stream_count; i++) {
		const struct gputop_stream *stream = summary->streams[i].stream;

		if (!find_frame(stream, number))
			continue;
		count++;
		if (!best || stream->frames.count > best->frames.count)
			best = stream;
	}
	if (!best)
		return explain_absence(summary, path, number, error);
	if (json && count > 1)
		gputop_log("%zu contexts have that frame, and this is the busiest one's; --process "
			   "picks another program",
			   count);
	if (json)
		return print_json(best, path, number, out, error);
	for (size_t i = 0; i < summary->stream_count; i++) {
		const struct gputop_stream *stream = summary->streams[i].stream;

		if (find_frame(stream, number))
			gputop_report_frame(stream, find_frame(stream, number), out);
	}
	return 0;
}
