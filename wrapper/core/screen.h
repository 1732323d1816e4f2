/* What any API's probe does about the screen: it names windows, asks Wayland, places the overlay.
 */
#pragma once

#include "protocol/screen.h"
#include "wrapper/core/output.h"

/* A window as its window system knows it. */
struct gputop_native_window {
	enum gputop_window_kind kind;
	void *display;   /* a wl_display */
	uint64_t window; /* an X window, or a wl_surface */
};

/* A zeroed struct has no window. */
struct gputop_screen_window {
	uint64_t drawable;
	struct gputop_output *output;
	struct gputop_wayland *wayland; /* NULL unless frames are to be asked about */
};

/* Tells the viewer of a drawable's window. `screen` must then stay in place until it is closed. */
void gputop_screen_window_open(struct gputop_screen_window *screen, struct gputop_output *output,
			       uint64_t drawable, struct gputop_native_window native);

/* If `wayland` is set, call this before each swap, as the channel's one writer. It never waits. */
void gputop_screen_window_before_swap(struct gputop_screen_window *screen);

/* It makes no call to the window system, whose connection may be gone. */
void gputop_screen_window_close(struct gputop_screen_window *screen);

/* Where the overlay goes, counted from the window's top left, and what it shows. */
struct gputop_overlay_view {
	uint32_t x, y, width, height;
	uint32_t version; /* if it is odd, or has changed after a copy, copy again next time */
	const uint8_t *pixels;
};

/* Does a viewer want it shown? */
bool gputop_overlay_is_wanted(const struct gputop_output *output, int64_t now_ns);

/* Returns false if it is not wanted, or does not fit in a window of that size. */
bool gputop_overlay_place(const struct gputop_output *output, uint32_t width, uint32_t height,
			  struct gputop_overlay_view *view);
