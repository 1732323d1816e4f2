/* The probe's state for one GL context. Only the thread on which that is current touches it. */
#pragma once

#include "wrapper/core/calls.h"
#include "wrapper/core/frame_writer.h"
#include "wrapper/core/passes.h"
#include "wrapper/core/program.h"
#include "wrapper/gl/boundary.h"
#include "wrapper/gl/drawables.h"
#include "wrapper/gl/messages.h"
#include "wrapper/gl/objects/objects.h"
#include "wrapper/gl/results.h"
#include "wrapper/gl/scissor.h"

struct gputop_probe {
	bool is_ready; /* work can go ahead with nothing done first */
	uint8_t experiments;
	uint32_t draws;
	uint32_t dispatches;
	struct gputop_size viewport;
	struct gputop_size earlier_viewport; /* the last that was drawn with, before `viewport` */
	uint32_t viewport_draws;             /* `draws` when `viewport` was set */
	int debug_depth, max_debug_depth;
	struct gputop_messages *messages; /* NULL unless the driver's are collected */

	const struct gputop_window_system *system;
	void *display;
	const void *handle;
	uint32_t share_group; /* the number of the first context that has its objects */
	uint64_t drawable;    /* that it is, or was last, bound to */
	bool has_window;
	bool has_started;
	bool forced_debug;
	bool uses_immediate_mode;
	int64_t refresh_millihertz;

	int32_t default_counter_set;
	int32_t counter_set_control, experiments_control; /* as last applied */
	struct gputop_waiting_frame closed;

	/* These belong to contexts.c, under its lock. */
	struct gputop_probe *next;
	atomic_bool is_destroyed;
	uint32_t bindings;

	struct gputop_gl gl;
	struct gputop_scissor scissor;
	struct gputop_drawables drawables;
	struct gputop_boundary boundary;
	struct gputop_counters counters;
	struct gputop_calls calls;
	struct gputop_targets targets;
	struct gputop_frame_writer writer;
	struct gputop_gl_objects tracked;
	struct gputop_query_pool pool;
	struct gputop_timer timer;
	struct gputop_passes passes;
	struct gputop_results results;
};

/* This thread's context. NULL also while a window system's call that we wrap is running. */
extern GPUTOP_THREAD_LOCAL
	__attribute__((visibility("hidden"))) struct gputop_probe *gputop_current;

/* Call before anything that sends the work so far to the GPU. */
static inline void
gputop_probe_split(struct gputop_probe *probe)
{
	probe->is_ready = false;
	probe->boundary.has_flushed = true;
	gputop_timer_split(&probe->timer);
}

/* The viewport of the latest draw. */
static inline struct gputop_size
gputop_probe_drawn_viewport(const struct gputop_probe *probe)
{
	return probe->draws != probe->viewport_draws || probe->draws == 0 ? probe->viewport
									  : probe->earlier_viewport;
}
