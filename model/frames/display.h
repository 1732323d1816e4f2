/* What reached the screen. Frames that are rendered evenly can still be shown unevenly. */
#pragma once

#include "model/summary.h"

/* A property of a context: why nothing is known of this. */
#define GPUTOP_DISPLAY_PROBLEM "display_problem"

/* The frame at `index` was shown at that time, or never for GPUTOP_UNKNOWN. They come in order. */
void gputop_display_report(struct gputop_stream *stream, size_t index, int64_t shown_ns);

/* Sets the display's true rate, which replaces the driver's word for it. */
void gputop_display_set_refresh(struct gputop_context *context, double period_ns);

/* Frames that ended since this time may still be reported. INT64_MAX if none may. */
int64_t gputop_display_hold_ns(const struct gputop_stream *stream);

/* Returns why the summary's display figures are unknown, or NULL if they are known. */
const char *gputop_display_problem(const struct gputop_stream_summary *summary);

/* Turns the serials of an X window's Present events into frame numbers. It starts zeroed. */
struct gputop_serials {
	bool has_swapchains;
	int64_t frames_before_swapchain; /* the newest one */
	int64_t frames_before;
	uint32_t last, retired; /* `retired` is the last of the swapchain before */
};

/* Does `serial` begin a new count? If so, the swapchain must be known before it is taken. */
bool gputop_serials_restart(const struct gputop_serials *serials, uint32_t serial);

/* Returns its frame's number, or GPUTOP_UNKNOWN for a late event of the swapchain before. */
int64_t gputop_serials_take(struct gputop_serials *serials, uint32_t serial);
