/* The probe's state for one GL context. Only the thread on which that is current touches it. */
#pragma once

#include "wrapper/core/budget.h"
#include "wrapper/core/calls.h"
#include "wrapper/core/frame_writer.h"
#include "wrapper/core/group_names.h"
#include "wrapper/core/marks.h"
#include "wrapper/core/passes.h"
#include "wrapper/core/program.h"
#include "wrapper/core/spin.h"
#include "wrapper/gl/boundary.h"
#include "wrapper/gl/drawables.h"
#include "wrapper/gl/messages.h"
#include "wrapper/gl/objects/objects.h"
#include "wrapper/gl/results.h"
#include "wrapper/gl/scissor.h"
#include "wrapper/gl/shaders.h"
#include "wrapper/gl/windows.h"

struct gputop_probe {
	/* So many more draws need only be counted. `draws` includes them until they are taken back.
	 */
	int32_t quick_draws;
	uint32_t draws;
	bool is_ready;      /* work can go ahead with nothing done first */
	bool is_first_draw; /* the latest was among the first with its shader */
	uint8_t experiments;
	uint32_t counts[GPUTOP_COUNTED_COUNT]; /* but for the draws */
	struct gputop_stopwatch stopwatch;
	uint64_t frame_count; /* without pieces of work, which also take numbers */
	struct gputop_size viewport;
	struct gputop_size earlier_viewport; /* the last that was drawn with, before `viewport` */
	uint32_t viewport_draws;             /* `draws` when `viewport` was set */
	int debug_depth, max_debug_depth;
	/* Untimed debug groups that neither that nor `passes` counts yet, and how many there may
	 * be. */
	int quick_groups, max_quick_groups;
	int32_t quick_skips; /* borrowed from their slice, which is far from here in memory */
	struct gputop_messages *messages; /* NULL unless the driver's are collected */

	const struct gputop_window_system *system;
	void *display;
	const void *handle;
	uint64_t drawable; /* that it is, or was last, bound to */
	bool has_window;
	bool has_started;
	bool forced_debug;
	bool uses_immediate_mode;
	bool has_dispatched;
	int64_t refresh_millihertz;

	int32_t default_counter_set;
	int32_t counter_set_control, experiments_control; /* as last applied */
	uint32_t draw_requests;                           /* likewise */
	struct gputop_waiting_frame closed;
	int64_t close_begin_ns;

	/* These belong to contexts.c, under its lock. */
	struct gputop_probe *next;
	atomic_bool is_destroyed;
	uint32_t bindings;

	struct gputop_gl gl;
	struct gputop_scissor scissor;
	struct gputop_drawables drawables;
	struct gputop_windows windows;
	struct gputop_budget budget;
	struct gputop_spin spin;
	struct gputop_mark_allowance marks;
	struct gputop_counters counters;
	struct gputop_calls calls;
	struct gputop_targets targets;
	struct gputop_frame_writer writer;
	struct gputop_gl_objects tracked;
	struct gputop_query_pool pool;
	struct gputop_timer timer;
	struct gputop_passes passes;
	struct gputop_results results;
	struct gputop_boundary boundary;
	struct gputop_group_names group_names;
	struct gputop_shaders shaders;
};

/* This thread's context. NULL also while a window system's call that we wrap is running. */
extern GPUTOP_THREAD_LOCAL
	__attribute__((visibility("hidden"))) struct gputop_probe *gputop_current;

/* The draws of the frame in progress. */
static inline uint32_t
gputop_probe_draws(const struct gputop_probe *probe)
{
	return probe->draws - (uint32_t)probe->quick_draws;
}

/* The next work has to be prepared for. */
static inline void
gputop_probe_unready(struct gputop_probe *probe)
{
	probe->draws = gputop_probe_draws(probe);
	probe->quick_draws = 0;
	probe->is_ready = false;
}

static inline void
gputop_probe_end_run(struct gputop_probe *probe)
{
	if (probe->shaders.current)
		gputop_shaders_end_run(probe);
}

/* Call before anything that sends the work so far to the GPU. */
static inline void
gputop_probe_split(struct gputop_probe *probe)
{
	gputop_probe_unready(probe);
	probe->boundary.has_flushed = true;
	gputop_timer_split(&probe->timer);
}

/* The same for a call that only may, unless the timestamp itself would. */
static inline void
gputop_probe_split_if_free(struct gputop_probe *probe)
{
	if (!(probe->gl.quirks & GPUTOP_QUIRK_STAMP_SUBMITS))
		gputop_probe_split(probe);
}

/* The viewport of the latest draw. */
static inline struct gputop_size
gputop_probe_drawn_viewport(const struct gputop_probe *probe)
{
	uint32_t draws = gputop_probe_draws(probe);

	return draws != probe->viewport_draws || draws == 0 ? probe->viewport
							    : probe->earlier_viewport;
}
