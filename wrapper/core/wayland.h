/*
 * Wayland's presentation-time protocol, on the program's own connection and through its own copy
 * of libwayland-client. Events go to a private queue, and the socket is never read: the program
 * and its driver do that anyway.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gputop_wayland;

/* `shown_ns` is GPUTOP_UNKNOWN for a frame that was discarded. */
typedef void gputop_wayland_handler(void *data, int64_t asked_ns, int64_t shown_ns,
				    uint32_t refresh_ns);

/* Is this a wl_display? Its first word must be readable. */
bool gputop_wayland_is_display(const void *display);

/* Returns NULL on failure. It needs only free(): its queue is then never dispatched again. */
struct gputop_wayland *gputop_wayland_open(void *display, void *surface);

/* Hands over the answers so far, and asks about the surface's next commit. */
void gputop_wayland_before_commit(struct gputop_wayland *wayland, gputop_wayland_handler *handler,
				  void *data);
