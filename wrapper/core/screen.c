#include "wrapper/core/screen.h"

#include "wrapper/core/wayland.h"

#include <stdio.h>
#include <stdlib.h>

#define MARGIN 8U

void
gputop_screen_window_open(struct gputop_screen_window *screen, struct gputop_output *output,
			  uint64_t drawable, struct gputop_native_window native)
{
	struct gputop_window_record record = {
		{ GPUTOP_RECORD_WINDOW, sizeof(record), native.kind }, drawable
	};
	const char *display = getenv("DISPLAY");

	gputop_screen_window_close(screen);
	screen->drawable = drawable;
	screen->output = output;
	if (native.kind == GPUTOP_WINDOW_WAYLAND) {
		screen->wayland =
			gputop_wayland_open(native.display, (void *)(uintptr_t)native.window);
	} else {
		record.x11_window = (uint32_t)native.window;
		snprintf(record.x11_display, sizeof(record.x11_display), "%s",
			 display ? display : "");
	}
	gputop_output_describe(output, &record.header);
}

static void
publish(void *data, int64_t asked_ns, int64_t shown_ns, uint32_t refresh_ns)
{
	const struct gputop_screen_window *screen = data;
	struct gputop_shown_record record = { { GPUTOP_RECORD_SHOWN, sizeof(record), refresh_ns },
					      screen->drawable,
					      asked_ns,
					      shown_ns };

	gputop_output_write(screen->output, &record.header);
}

void
gputop_screen_window_before_swap(struct gputop_screen_window *screen)
{
	gputop_wayland_before_commit(screen->wayland, publish, screen);
}

void
gputop_screen_window_close(struct gputop_screen_window *screen)
{
	free(screen->wayland);
	*screen = (struct gputop_screen_window){ 0 };
}

bool
gputop_overlay_is_wanted(const struct gputop_output *output, int64_t now_ns)
{
	const struct gputop_channel *channel = &output->channel;
	const struct gputop_overlay *overlay =
		output->inherited ? NULL : gputop_channel_overlay(channel);
	int64_t drawn_ns =
		overlay ? atomic_load_explicit(&overlay->drawn_ns, memory_order_relaxed) : 0;

	return drawn_ns > 0 && drawn_ns > now_ns - GPUTOP_OVERLAY_LIFE_NS;
}

bool
gputop_overlay_place(const struct gputop_output *output, uint32_t width, uint32_t height,
		     struct gputop_overlay_view *view)
{
	if (!gputop_overlay_is_wanted(output, gputop_now_ns()))
		return false;

	const struct gputop_overlay *overlay = gputop_channel_overlay(&output->channel);
	uint32_t corner = overlay->corner;
	*view = (struct gputop_overlay_view){
		.version = atomic_load_explicit(&overlay->version, memory_order_acquire),
		.width = overlay->width,
		.height = overlay->height,
		.pixels = overlay->pixels,
	};
	if (!view->width || view->width % 2 || view->width > GPUTOP_OVERLAY_MAX_WIDTH ||
	    !view->height || view->height > GPUTOP_OVERLAY_MAX_HEIGHT ||
	    view->width + MARGIN > width || view->height + MARGIN > height)
		return false;
	view->x = corner & GPUTOP_OVERLAY_RIGHT ? width - view->width - MARGIN : MARGIN;
	view->y = corner & GPUTOP_OVERLAY_BOTTOM ? height - view->height - MARGIN : MARGIN;
	return true;
}
