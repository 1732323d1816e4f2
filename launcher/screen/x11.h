/* An X server's Present events for one window, over a connection of the viewer's own. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gputop_x11_completion {
	uint32_t serial;  /* the drivers count a window's swaps, or a swapchain's, from 1 */
	uint64_t refresh; /* the display's count */
	int64_t shown_ns; /* or GPUTOP_UNKNOWN if it was skipped */
};

/* It connects in the background. */
struct gputop_x11_watch *gputop_x11_watch_open(const char *display, uint32_t window);

/* Returns false if there is no event just now. It never waits. */
bool gputop_x11_watch_next(struct gputop_x11_watch *watch,
			   struct gputop_x11_completion *completion);

/* Why there may have been no event. */
const char *gputop_x11_watch_problem(const struct gputop_x11_watch *watch);

void gputop_x11_watch_close(struct gputop_x11_watch *watch);
