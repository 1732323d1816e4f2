/* Where one frame's time went. */
#pragma once

#include "model/frames/hitch.h"
#include "tui/view.h"

/* Keeps the frame's hitch between draws, as finding its stack is costly. It starts zeroed. */
struct gputop_frame_panel {
	int64_t frame;
	uint64_t revision;
	bool is_hitch;
	struct gputop_hitch hitch;
};

/* Draws a frame of the stream in view, in a panel whose title begins with `what`. */
void gputop_draw_frame_panel(struct gputop_frame_panel *breakdown, const struct gputop_view *view,
			     struct gputop_area area, const char *what,
			     const struct gputop_frame *frame);

/* Draws a hitch whose frame has left memory. */
void gputop_draw_past_hitch(const struct gputop_view *view, struct gputop_area area,
			    const struct gputop_hitch *hitch);

void gputop_frame_panel_release(struct gputop_frame_panel *breakdown);
