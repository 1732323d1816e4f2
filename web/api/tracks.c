#include "web/api/tracks.h"

#include <string.h>

#define SLICE_PIXELS 3
#define COUNTER_PIXELS 4

json_t *
gputop_timeline_add(const struct gputop_timeline *timeline, enum gputop_tracks group,
		    const char *name, json_t *facts)
{
	json_t *track = json_pack("{ss so}", "group", gputop_tracks_names[group], "name",
				  gputop_json_text(name));

	json_array_append_new(timeline->tracks, gputop_api_merge(track, facts));
	return track;
}

struct gputop_track_plot
gputop_plot_begin(const struct gputop_timeline *timeline, int pixels_per_bin)
{
	return (struct gputop_track_plot){ .timeline = timeline,
					   .bin_ns = timeline->pixel_ns * pixels_per_bin,
					   .points = json_array(),
					   .limit_ns = INT64_MIN };
}

struct gputop_track_plot
gputop_plot_begin_counter(const struct gputop_timeline *timeline, enum gputop_tracks group,
			  const char *name)
{
	const char *only = timeline->query->counter;
	struct gputop_track_plot plot = gputop_plot_begin(timeline, COUNTER_PIXELS);

	plot.unwanted =
		!gputop_timeline_wants(timeline, group) || (*only && strcmp(only, name) != 0);
	return plot;
}

/* A mean has digits without end, and a drawing needs few. */
static double
rounded(double value)
{
	double scale = pow(10, 5 - floor(log10(fabs(value))));

	return isnormal(scale) ? round(value * scale) / scale : value;
}

static void
append_numbers(json_t *array, const double *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, gputop_json_number(numbers[i]));
}

static void
close_bin(struct gputop_track_plot *plot)
{
	const struct gputop_session *session = plot->timeline->session;
	const struct gputop_frame *peak = plot->peak;
	json_t *point;
	double mean;

	if (!plot->count)
		return;
	mean = fmin(fmax(rounded(plot->sum / (double)plot->count), plot->min), plot->max);
	point = json_pack("[oo]", gputop_json_time(session, plot->begin_ns),
			  gputop_json_time(session, plot->end_ns));
	append_numbers(point, (double[]){ plot->min, mean, plot->max }, 3);
	if (peak) {
		json_array_append_new(point, json_integer(peak->number));
		append_numbers(point,
			       (double[]){ gputop_ns_to_ms(peak->cpu_ns),
					   gputop_ns_to_ms(peak->wait_ns),
					   gputop_ns_to_ms(peak->swap_ns) },
			       3);
	}
	json_array_append_new(plot->points, point);
}

void
gputop_plot_next_bin(struct gputop_track_plot *plot, int64_t begin_ns, int64_t end_ns)
{
	close_bin(plot);
	/* Bins keep their places as the range moves, so a live graph does not shimmer. */
	plot->limit_ns = gputop_add_known(end_ns - end_ns % plot->bin_ns, plot->bin_ns);
	plot->begin_ns = begin_ns;
	plot->count = 0;
	plot->sum = 0;
	plot->min = INFINITY;
	plot->max = -INFINITY;
}

void
gputop_plot_end(struct gputop_track_plot *plot, enum gputop_tracks group, const char *name,
		const char *unit, json_t *facts)
{
	close_bin(plot);
	json_object_set_new(facts, "unit", gputop_json_text(unit));
	json_object_set_new(facts, "points", plot->points);
	if (json_array_size(plot->points))
		gputop_timeline_add(plot->timeline, group, name, facts);
	else
		json_decref(facts);
}

struct gputop_lane
gputop_lane_begin(const struct gputop_timeline *timeline)
{
	return (struct gputop_lane){ timeline, json_array(), json_array() };
}

static void
close_row(struct gputop_lane *lane, uint32_t row)
{
	const struct gputop_session *session = lane->timeline->session;
	const struct gputop_lane_slice *slice = &lane->rows[row].merged;
	uint32_t name;

	if (!lane->rows[row].count)
		return;
	name = gputop_index_add(&lane->name_index, slice->name, strlen(slice->name));
	if (name == json_array_size(lane->names))
		json_array_append_new(lane->names, gputop_json_text(slice->name));
	json_array_append_new(lane->slices,
			      json_pack("[ooiiIo]", gputop_json_time(session, slice->begin_ns),
					gputop_json_time(session, slice->end_ns), (int)row,
					(int)name, (json_int_t)lane->rows[row].count,
					gputop_json_number(gputop_ns_to_ms(slice->busy_ns))));
}

void
gputop_lane_add(struct gputop_lane *lane, uint32_t row, struct gputop_lane_slice slice)
{
	const struct gputop_timeline *timeline = lane->timeline;
	int64_t bin_ns = timeline->pixel_ns * SLICE_PIXELS;
	struct gputop_lane_row *open;

	if (row >= GPUTOP_LANE_ROWS || slice.end_ns < timeline->range.begin_ns ||
	    slice.begin_ns >= timeline->range.end_ns)
		return;
	open = &lane->rows[row];
	if (!open->count || slice.end_ns > gputop_add_known(open->merged.begin_ns, bin_ns)) {
		close_row(lane, row);
		*open = (struct gputop_lane_row){ slice, 1, slice.busy_ns };
		return;
	}
	open->count++;
	open->merged.busy_ns = gputop_add_known(open->merged.busy_ns, slice.busy_ns);
	if (slice.begin_ns < open->merged.begin_ns)
		open->merged.begin_ns = slice.begin_ns;
	if (slice.end_ns > open->merged.end_ns)
		open->merged.end_ns = slice.end_ns;
	if (slice.busy_ns > open->longest_ns) {
		open->longest_ns = slice.busy_ns;
		open->merged.name = slice.name;
	}
}

void
gputop_lane_add_span(struct gputop_lane *lane, uint32_t row, const char *name, int64_t begin_ns,
		     int64_t length_ns)
{
	if (begin_ns != GPUTOP_UNKNOWN && length_ns >= 0)
		gputop_lane_add(lane, row,
				(struct gputop_lane_slice){ begin_ns,
							    gputop_add_known(begin_ns, length_ns),
							    length_ns, name });
}

void
gputop_lane_end(struct gputop_lane *lane, enum gputop_tracks group, const char *name, json_t *facts)
{
	for (uint32_t row = 0; row < GPUTOP_LANE_ROWS; row++)
		close_row(lane, row);
	gputop_index_free(&lane->name_index);
	json_object_set_new(facts, "names", lane->names);
	json_object_set_new(facts, "slices", lane->slices);
	if (json_array_size(lane->slices))
		gputop_timeline_add(lane->timeline, group, name, facts);
	else
		json_decref(facts);
}
