/* The list of a run's streams. */
#pragma once

#include "tui/view.h"

/* In a view that follows: the time since a stream's last frame if the next is overdue, or 0. */
int64_t gputop_stall_ns(const struct gputop_view *view, const struct gputop_stream *stream);

/* Over the second before the view's end, or the whole view if it is paused. NAN if unknown. */
double gputop_current_fps(const struct gputop_view *view, const struct gputop_stream *stream);

/* If there are several, lists them on rows that it takes off the top of `area`. */
void gputop_draw_streams(const struct gputop_view *view, struct gputop_area *area);
