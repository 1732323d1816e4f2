/* The process's contexts, and which thread has which. GLX and EGL report to this alike. */
#pragma once

#include "wrapper/gl/probe.h"

/* How many there have been. The Vulkan layer asks, so as not to count Zink's frames again. */
__attribute__((visibility("default"))) unsigned gputop_gl_context_count(void);

/* These follow a successful call. `handle` is the window system's name for the context. */
void gputop_contexts_created(const struct gputop_window_system *system, void *display,
			     const void *handle, const void *share, bool forced_debug);
/* A NULL `handle` stands for all of the display's. A current one lives on until it is released. */
void gputop_contexts_destroyed(const struct gputop_window_system *system, const void *display,
			       const void *handle);

/* Around one context's destruction, after which another thread's new one can get its handle. */
struct gputop_probe *gputop_contexts_before_destroy(const struct gputop_window_system *system,
						    const void *handle);
void gputop_contexts_after_destroy(struct gputop_probe *probe, bool succeeded);

/*
 * A make-current or a swap. A library may carry one out by calling another through its exported
 * name, or draw an overlay in it, so the probe looks away until the outer call returns.
 */
struct gputop_outer_call {
	struct gputop_probe *probe;
	bool is_outermost;
	bool ends_frame;
	int64_t begin_ns;
};

struct gputop_binding {
	const struct gputop_window_system *system;
	void *display;
	const void *handle; /* NULL releases the context */
	uint64_t drawable;
};

struct gputop_outer_call gputop_contexts_before_bind(const struct gputop_binding *binding);
void gputop_contexts_after_bind(struct gputop_outer_call call, const struct gputop_binding *binding,
				bool succeeded);

struct gputop_outer_call gputop_contexts_before_swap(const struct gputop_window_system *system,
						     uint64_t drawable);
void gputop_contexts_after_swap(const struct gputop_outer_call *call,
				const struct gputop_window_system *system, uint64_t drawable,
				bool succeeded);
