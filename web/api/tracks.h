/*
 * Builds the timeline's tracks. Time is cut into bins of a few pixels, and what falls into one bin
 * becomes one entry that keeps the extremes. Items must come in order of time.
 */
#pragma once

#include "web/api/api.h"

struct gputop_timeline {
	const struct gputop_session *session;
	const struct gputop_query *query;
	struct gputop_range range;
	int64_t pixel_ns;
	json_t *tracks;
};

static inline bool
gputop_timeline_wants(const struct gputop_timeline *timeline, enum gputop_tracks group)
{
	return timeline->query->tracks >> group & 1;
}

/* Each adds the tracks that the query wants. */
void gputop_timeline_add_stream(const struct gputop_timeline *timeline,
				const struct gputop_stream *stream);
void gputop_timeline_add_threads(const struct gputop_timeline *timeline);
void gputop_timeline_add_memory(const struct gputop_timeline *timeline);
void gputop_timeline_add_devices(const struct gputop_timeline *timeline);

/* Appends a track and returns it, borrowed. Takes over the object `facts`. */
json_t *gputop_timeline_add(const struct gputop_timeline *timeline, enum gputop_tracks group,
			    const char *name, json_t *facts);

/* A value over time. */
struct gputop_track_plot {
	const struct gputop_timeline *timeline;
	int64_t bin_ns;
	json_t *points;
	bool unwanted;
	/* The open bin. */
	int64_t limit_ns, begin_ns, end_ns, count;
	double min, max, sum;
	const struct gputop_frame *peak; /* the frame that had `max`, for a plot that names it */
};

struct gputop_track_plot gputop_plot_begin(const struct gputop_timeline *timeline,
					   int pixels_per_bin);

/* Returns a plot for a counter, which takes no values unless the query wants that one. */
struct gputop_track_plot gputop_plot_begin_counter(const struct gputop_timeline *timeline,
						   enum gputop_tracks group, const char *name);

/* Closes the open bin, and opens the one that holds `end_ns`. */
void gputop_plot_next_bin(struct gputop_track_plot *plot, int64_t begin_ns, int64_t end_ns);

/* NAN is left out. `frame` is optional. */
static inline void
gputop_plot_add(struct gputop_track_plot *plot, int64_t begin_ns, int64_t end_ns, double value,
		const struct gputop_frame *frame)
{
	if (plot->unwanted || !isfinite(value))
		return;
	if (end_ns >= plot->limit_ns)
		gputop_plot_next_bin(plot, begin_ns, end_ns);
	plot->end_ns = end_ns;
	plot->count++;
	plot->sum += value;
	if (value < plot->min)
		plot->min = value;
	if (value > plot->max) {
		plot->max = value;
		plot->peak = frame;
	}
}

/* Adds the plot as a track, unless it is empty. Takes over the object `facts`. */
void gputop_plot_end(struct gputop_track_plot *plot, enum gputop_tracks group, const char *name,
		     const char *unit, json_t *facts);

#define GPUTOP_LANE_ROWS 16U /* deeper slices are left out */

struct gputop_lane_slice {
	int64_t begin_ns, end_ns;
	int64_t busy_ns;  /* how much of it the work took */
	const char *name; /* must outlive the lane */
};

/* Named stretches of time, in rows. Slices that share a bin merge under the longest one's name. */
struct gputop_lane {
	const struct gputop_timeline *timeline;
	json_t *slices, *names;
	struct gputop_index name_index;
	struct gputop_lane_row {
		struct gputop_lane_slice merged;
		int64_t count, longest_ns;
	} rows[GPUTOP_LANE_ROWS];
};

struct gputop_lane gputop_lane_begin(const struct gputop_timeline *timeline);
void gputop_lane_add(struct gputop_lane *lane, uint32_t row, struct gputop_lane_slice slice);

/* Adds a slice that is busy throughout, unless either time is unknown. */
void gputop_lane_add_span(struct gputop_lane *lane, uint32_t row, const char *name,
			  int64_t begin_ns, int64_t length_ns);

/* As gputop_plot_end(). */
void gputop_lane_end(struct gputop_lane *lane, enum gputop_tracks group, const char *name,
		     json_t *facts);
