#include "tui/tabs/frame_graph.h"

#include "model/distribution.h"
#include "model/format.h"
#include "model/frames/idle.h"
#include "model/viewing.h"
#include "tui/frames.h"
#include "tui/kit/widgets.h"
#include "tui/phrases.h"

#include <stdlib.h>
#include <string.h>

/* The scale ends at this many typical columns, more on a tall graph, so that one stall does not
 * flatten the rest. */
#define MIN_HEADROOM 4
#define MAX_HEADROOM 10

struct graph {
	const struct gputop_stream *stream;
	struct gputop_plot plot;
	double top_ms, typical_ms;
	const struct gputop_frame *frames[GPUTOP_MAX_PLOT_COLUMNS];
};

/* A live graph scrolls by whole columns, so each draw has only a few new ones to search. */
static const struct gputop_frame *
slowest_in_column(struct gputop_view *view, const struct gputop_stream *stream, int columns, int x)
{
	struct gputop_range range = { gputop_column_time(view->range, columns, x),
				      gputop_column_time(view->range, columns, x + 1) };
	uint64_t slot = (uint64_t)(range.begin_ns / gputop_column_ns(view->range, columns));
	struct gputop_slowest *known = &view->slowest[slot % GPUTOP_REMEMBERED_COLUMNS];
	size_t index = known->place - stream->forgotten;

	if (known->stream_id == stream->id && known->range.begin_ns == range.begin_ns &&
	    known->range.end_ns == range.end_ns && index < stream->frames.count &&
	    gputop_stream_frame(stream, index)->number == known->number)
		return gputop_stream_frame(stream, index);

	const struct gputop_frame *frame = gputop_slowest_frame(stream, range);
	if (frame && gputop_frame_begin_ns(gputop_last_frame(stream)) >= range.end_ns)
		*known = (struct gputop_slowest){ stream->id, range, frame->number,
						  stream->forgotten +
							  gputop_frame_index(stream, frame) };
	return frame;
}

const struct gputop_frame *
gputop_slowest_in_view(struct gputop_view *view)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	const struct gputop_frame *slowest = NULL;

	for (int x = 0; x < view->columns; x++) {
		const struct gputop_frame *frame =
			slowest_in_column(view, stream, view->columns, x);

		if (frame && (!slowest || frame->frame_ns > slowest->frame_ns))
			slowest = frame;
	}
	return slowest;
}

/* Returns the top of the scale. */
static double
fill_columns(struct gputop_view *view, struct graph *graph, int rows)
{
	struct gputop_distribution heights = { .exact_limit = GPUTOP_MAX_PLOT_COLUMNS };
	struct gputop_plot *plot = &graph->plot;
	const struct gputop_frame *previous = NULL;
	double top;

	for (int x = 0; x < plot->columns; x++) {
		int64_t begin_ns = gputop_column_time(plot->range, plot->columns, x);
		const struct gputop_frame *frame =
			slowest_in_column(view, graph->stream, plot->columns, x);

		graph->frames[x] = frame;
		if (!frame)
			continue;
		gputop_plot_add(plot, begin_ns, begin_ns, gputop_ns_to_ms(frame->frame_ns),
				GPUTOP_STYLE_PLAIN);
		if (frame != previous)
			gputop_distribution_add(&heights, plot->values[x]);
		previous = frame;
	}
	graph->typical_ms = gputop_distribution_percentile(&heights, 0.5);
	top = fmin(plot->top * 1.1,
		   gputop_clamp(rows / 2, MIN_HEADROOM, MAX_HEADROOM) * graph->typical_ms);
	gputop_distribution_free(&heights);
	return gputop_round_up(top);
}

/* Gives each cell the colour of the part that fills most of it. A clipped bar keeps its
 * proportions. */
static void
colour_column(struct gputop_area column, const struct gputop_frame *frame, double top_ms)
{
	double frame_ms = gputop_ns_to_ms(frame->frame_ns);
	double row_ms = fmax(top_ms, frame_ms) / column.height;

	for (int row = 0; row < column.height && row * row_ms < frame_ms; row++) {
		double most_ms = 0;
		double from_ms = 0;

		for (int part = GPUTOP_METRIC_CPU; part <= GPUTOP_METRIC_SWAP; part++) {
			double to_ms = from_ms + gputop_frame_metric(frame, part);
			double inside_ms =
				fmin(to_ms, (row + 1) * row_ms) - fmax(from_ms, row * row_ms);

			if (isnan(to_ms))
				return;
			if (inside_ms > most_ms) {
				most_ms = inside_ms;
				gputop_draw_restyle(
					gputop_area_part(column, 0, column.height - 1 - row, 1, 1),
					gputop_metric_style(part));
			}
			from_ms = to_ms;
		}
	}
}

/* How many cells after `x` in a direction have no label yet. */
static int
room_beside(struct gputop_area row, int x, int direction)
{
	const struct gputop_canvas_cell *cell;
	int room = 0;

	while ((cell = gputop_area_cell(row, x + (room + 1) * direction, 0)) &&
	       cell->style == GPUTOP_STYLE_PLAIN)
		room++;
	return room;
}

/* Marks a column whose frame is a hitch or off the scale, with as many words as fit beside it. */
static void
label_column(const struct graph *graph, struct gputop_area row, int x)
{
	const struct gputop_frame *frame = graph->frames[x];
	size_t index = gputop_frame_index(graph->stream, frame);
	struct gputop_label time = gputop_format_ns(frame->frame_ns);
	struct gputop_hitch hitch;
	/* Looking back for the start of a stretch is too costly to do for every column. */
	bool is_hitch = graph->plot.values[x] > 2 * graph->typical_ms
				? gputop_hitch_holding(graph->stream, index, &hitch)
				: gputop_hitch_find(graph->stream, index, &hitch);
	bool is_rest = gputop_frame_is_rest(graph->stream->context, frame);
	enum gputop_style style = is_hitch && !hitch.loading ? GPUTOP_STYLE_BAD : GPUTOP_STYLE_DIM;
	const char *cause = is_hitch ? gputop_causes[hitch.cause].key : is_rest ? "idle" : "";
	int length = (int)(strlen(time.text) + strlen(cause)) + 2;

	if (!is_hitch && graph->plot.values[x] <= graph->top_ms)
		return;
	gputop_draw_glyph(row, x, 0, style, is_hitch ? GPUTOP_GLYPH_DOWN : GPUTOP_GLYPH_UP);
	if (length <= room_beside(row, x, 1))
		gputop_draw_text(row, x + 1, 0, style, "%s %s ", time.text, cause);
	else if (length <= room_beside(row, x, -1))
		gputop_draw_text(row, x - length, 0, style, " %s %s", time.text, cause);
}

static int
compare_heights(const void *first, const void *second)
{
	const double *a = *(const double *const *)first, *b = *(const double *const *)second;

	return *a != *b ? (*a < *b) - (*a > *b) : (a > b) - (a < b);
}

/* The slowest go first, so that their words are never crowded out. */
static void
label_hitches(const struct graph *graph, struct gputop_area row)
{
	const double *heights[GPUTOP_MAX_PLOT_COLUMNS];
	size_t count = 0;

	for (int x = 0; x < graph->plot.columns && row.height > 0; x++) {
		if (graph->frames[x] && (x == 0 || graph->frames[x - 1] != graph->frames[x]))
			heights[count++] = &graph->plot.values[x];
	}
	qsort(heights, count, sizeof(*heights), compare_heights);
	for (size_t i = 0; i < count; i++) {
		int x = (int)(heights[i] - graph->plot.values);

		if (gputop_area_cell(row, x, 0)->style == GPUTOP_STYLE_PLAIN)
			label_column(graph, row, x);
	}
}

/* Leaves `area` as the plot's, and returns the axis below it. */
static struct gputop_area
lay_out(struct gputop_area *area, struct gputop_area *scale)
{
	*scale = gputop_take_left(area, area->width >= 30 ? GPUTOP_SCALE_COLUMNS : 0);
	gputop_take_right(area, area->width - GPUTOP_MAX_PLOT_COLUMNS);
	gputop_take_bottom(scale, area->height >= 3);
	return gputop_take_bottom(area, area->height >= 3);
}

void
gputop_draw_frame_graph(struct gputop_view *view, struct gputop_area area)
{
	struct graph graph = { .stream = gputop_view_stream(view) };
	struct gputop_area scale;
	struct gputop_area axis = lay_out(&area, &scale);
	struct gputop_area labels = gputop_take_top(&area, area.height >= 3);

	gputop_take_top(&scale, labels.height);
	gputop_plot_init(&graph.plot, view->range, area.width);
	graph.top_ms = fill_columns(view, &graph, area.height);
	/* A scale that followed every change would make the whole graph jump. */
	if (graph.top_ms < view->frame_top_ms && graph.top_ms > 0.6 * view->frame_top_ms)
		graph.top_ms = view->frame_top_ms;
	view->frame_top_ms = graph.top_ms;
	if (isnan(graph.plot.top)) {
		bool gone = graph.stream->forgotten > 0 &&
			    gputop_stream_search(graph.stream, view->range.end_ns) == 0;

		gputop_draw_text(area, 0, area.height / 2, GPUTOP_STYLE_DIM, "%s",
				 gone ? "These frames have left memory. -o FILE keeps them all."
				      : "No frames here.");
	} else {
		gputop_draw_plot(area, &graph.plot, graph.top_ms);
		gputop_draw_scale(scale, graph.top_ms, "ms");
	}
	for (int x = 0; x < graph.plot.columns; x++) {
		if (graph.frames[x])
			colour_column(gputop_area_part(area, x, 0, 1, area.height), graph.frames[x],
				      graph.top_ms);
	}
	label_hitches(&graph, labels);
	gputop_draw_time_axis(view, area, axis);
}

void
gputop_draw_frame_legend(struct gputop_area area, int used)
{
	static const char all[] = " # CPU # Wait # Swap ";
	int x = area.width - (int)strlen(all) - 2;

	if (x < used || area.canvas->colours == 0)
		return;
	x = gputop_draw_text(area, x, 0, GPUTOP_STYLE_PLAIN, " ");
	for (int part = GPUTOP_METRIC_CPU; part <= GPUTOP_METRIC_SWAP; part++) {
		gputop_draw_glyph(area, x, 0, gputop_metric_style(part), GPUTOP_GLYPH_RISE + 4);
		x = gputop_draw_text(area, x + 1, 0, GPUTOP_STYLE_DIM, " %s ",
				     gputop_metrics[part].label);
	}
}

void
gputop_draw_frame_series(struct gputop_view *view, struct gputop_area area,
			 const struct gputop_frame_series *series)
{
	const struct gputop_stream *stream = gputop_view_stream(view);
	struct gputop_area scale;
	struct gputop_area axis = lay_out(&area, &scale);
	struct gputop_plot plot;

	gputop_plot_init(&plot, view->range, area.width);
	for (size_t i = gputop_stream_search(stream, view->range.begin_ns);
	     i < stream->frames.count; i++) {
		const struct gputop_frame *frame = gputop_stream_frame(stream, i);
		int64_t begin_ns = gputop_frame_begin_ns(frame);

		if (begin_ns >= view->range.end_ns)
			break;
		gputop_plot_add(&plot, begin_ns, frame->end_ns,
				series->value(stream->context, frame, series->which),
				series->style);
	}
	if (isnan(plot.top))
		gputop_draw_text(area, 0, area.height / 2, GPUTOP_STYLE_DIM, "Not measured here.");
	else
		gputop_draw_scale(scale,
				  gputop_draw_plot(area, &plot,
						   series->top >= plot.top
							   ? series->top
							   : gputop_round_up(plot.top * 1.1)),
				  series->unit);
	gputop_draw_time_axis(view, area, axis);
}
