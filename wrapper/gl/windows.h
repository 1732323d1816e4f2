/* The native windows behind GLX and EGL drawables, and what is done at their swaps. */
#pragma once

#include "wrapper/core/overlay_cost.h"
#include "wrapper/core/screen.h"
#include "wrapper/gl/overlay.h"

/* A zeroed struct has none. */
struct gputop_windows {
	bool has_work_at_swap, has_overlay;
	uint32_t next_free;
	struct gputop_known_window {
		struct gputop_screen_window screen;
		uint32_t serial; /* a drawable's handle can be used again */
	} known[16];
	struct gputop_gl_overlay overlay;
	struct gputop_overlay_cost overlay_cost;
};

/* These are for the whole process. */
void gputop_windows_add_egl_display(const void *display, void *native, uint32_t platform);
void gputop_windows_add_egl_surface(const void *display, const void *surface, uintptr_t native,
				    bool is_pointer);
/* NULL stands for any that eglTerminate may have ended. */
void gputop_windows_forget_egl_surface(const void *surface);
void gputop_windows_add_glx_window(uint64_t drawable, uint64_t window);

/* Call after a successful make-current, and at each check-in. */
void gputop_windows_bound(struct gputop_probe *probe);
void gputop_windows_check_in(struct gputop_probe *probe, int64_t now_ns);

/* Call these if `has_work_at_swap`: once the frame's queries have ended, and after a good swap. */
void gputop_windows_before_swap(struct gputop_probe *probe, uint64_t drawable, bool ends_frame);
void gputop_windows_swapped(struct gputop_probe *probe, uint64_t drawable);

void gputop_windows_close(struct gputop_windows *windows);
