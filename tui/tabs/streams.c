#include "tui/tabs/streams.h"

#include "model/viewing.h"
#include "tui/frames.h"
#include "tui/kit/table.h"
#include "tui/phrases.h"
#include "util/memory.h"

#include <stdlib.h>

struct list {
	const struct gputop_view *view;
	const struct gputop_stream **streams;
	size_t count;
};

int64_t
gputop_stall_ns(const struct gputop_view *view, const struct gputop_stream *stream)
{
	return view->paused ? 0 : gputop_stream_silence_ns(stream);
}

double
gputop_current_fps(const struct gputop_view *view, const struct gputop_stream *stream)
{
	struct gputop_range second = { view->session->end_ns - GPUTOP_NS_PER_S, INT64_MAX };
	double fps = gputop_frame_rate(stream, view->paused ? view->range : second);

	if (gputop_stall_ns(view, stream) > 0 || (!view->paused && stream->context->ended))
		return 0;
	/* A program that draws less than once a second. */
	return isnan(fps) ? gputop_frame_rate(stream, view->range) : fps;
}

static void
stream_cell(const void *data, size_t row, size_t column, struct gputop_cell *cell)
{
	const struct list *list = data;
	const struct gputop_stream *stream = list->streams[row];
	const struct gputop_frame *last = gputop_last_frame(stream);

	if (column == 0)
		gputop_cell_text(cell, "%s", gputop_stream_title(stream).text);
	else if (column == 1)
		gputop_cell_text(cell, "%s",
				 gputop_context_info(stream->context, GPUTOP_INFO_RENDERER, ""));
	else if (column == 2 && last && last->width)
		gputop_cell_text(cell, "%ux%u", last->width, last->height);
	else if (column == 3)
		gputop_cell_count(cell, last ? last->number : 0);
	else if (column == 4 && stream->context->ended && !list->view->paused)
		gputop_cell_text(cell, "ended");
	else if (column == 4)
		gputop_cell_value(cell, gputop_current_fps(list->view, stream), "");
}

void
gputop_draw_streams(const struct gputop_view *view, struct gputop_area *area)
{
	static const struct gputop_column columns[] = {
		{ "Context (c: next)", 0 }, { "renderer", 0, false, 110 },
		{ "size", 9, true, 60 },    { "frame", 8, true },
		{ "fps", 7, true },
	};
	const struct gputop_stream *stream = NULL;
	struct gputop_table_state state = { 0 };
	struct list list = { .view = view };
	int most_rows = area->height / 7;

	while ((stream = gputop_session_next_stream(view->session, stream))) {
		if (stream->id == view->stream_id)
			state.position = list.count;
		*GPUTOP_APPEND(list.streams, list.count) = stream;
	}
	if (list.count > 1 && most_rows > 0) {
		struct gputop_table table = { columns, GPUTOP_COUNT(columns), list.count,
					      stream_cell, &list };

		gputop_draw_table(
			gputop_take_top(area, 1 + gputop_clamp((int)list.count, 1, most_rows)),
			&table, &state);
	}
	free(list.streams);
}
