/* The graph of the frames in view. */
#pragma once

#include "model/frames/hitch.h"
#include "tui/view.h"

/*
 * Each column is its slowest frame, coloured by where the time went, with hitches labelled above
 * and the time axis below.
 */
void gputop_draw_frame_graph(struct gputop_view *view, struct gputop_area area);

/* The tallest of its columns, or NULL. */
const struct gputop_frame *gputop_slowest_in_view(struct gputop_view *view);

/* Explains the colours, at the right of the area's first row if `used` columns leave room. */
void gputop_draw_frame_legend(struct gputop_area area, int used);

/* A graph of any per-frame number, with its scale and time axis. */
struct gputop_frame_series {
	double (*value)(const struct gputop_context *context, const struct gputop_frame *frame,
			uint32_t which);
	uint32_t which;
	const char *unit;
	double top; /* or NAN */
	enum gputop_style style;
};

void gputop_draw_frame_series(struct gputop_view *view, struct gputop_area area,
			      const struct gputop_frame_series *series);
