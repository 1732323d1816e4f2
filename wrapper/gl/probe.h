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
#include "wrapper/gl/current.h"
#include "wrapper/gl/drawables.h"
#include "wrapper/gl/messages.h"
#include "wrapper/gl/objects/objects.h"
#include "wrapper/gl/results.h"
#include "wrapper/gl/scissor.h"
#include "wrapper/gl/shaders.h"
#include "wrapper/gl/windows.h"

struct gputop_probe {
	uint32_t draws;     /* with those that the thread is allowed */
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
	bool refuses_passes; /* their timestamps would change what the GPU does */
	/* The thread that gets allowances. None does if two have had the context at once. */
	struct gputop_current *borrower;
	int32_t lent_uploads; /* to that, for `lent_function` */
	unsigned lent_function;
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

/* The draws of the frame in progress. */
static inline uint32_t
gputop_probe_draws(const struct gputop_probe *probe)
{
	return probe->draws - (uint32_t)gputop_current.draws;
}

/* A run must be in progress. A negative `count` takes draws back. */
static inline void
gputop_probe_allow_draws(struct gputop_probe *probe, int32_t count)
{
	gputop_current.draws += count;
	probe->draws += (uint32_t)count;
	probe->shaders.current->draws += (uint32_t)count;
}

/* The next work has to be prepared for. */
static inline void
gputop_probe_unready(struct gputop_probe *probe)
{
	if (gputop_current.draws > 0)
		gputop_probe_allow_draws(probe, -gputop_current.draws);
	gputop_current.upload_bytes = 0;
	probe->is_ready = false;
}

/* Call before using the timed calls' counts, or the uploads' slice. */
static inline void
gputop_probe_count_uploads(struct gputop_probe *probe)
{
	if (probe->lent_uploads == 0)
		return;

	int32_t left = gputop_current.uploads[0] + gputop_current.uploads[1];
	gputop_calls_count(&probe->calls, probe->lent_function,
			   (uint32_t)(probe->lent_uploads - left), gputop_current.uploaded_bytes);
	probe->budget.uploads.left += left;
	probe->lent_uploads = gputop_current.uploads[0] = gputop_current.uploads[1] = 0;
	gputop_current.uploaded_bytes = 0;
}

static inline void
gputop_probe_end_run(struct gputop_probe *probe)
{
	if (probe->shaders.current)
		gputop_shaders_end_run(probe);
}

/* Call where one run gives way to the next. If neither is timed, they are counted as one. */
static inline void
gputop_probe_next_run(struct gputop_probe *probe)
{
	if (!gputop_spend(&gputop_current.runs) && probe->shaders.has_weight)
		gputop_shaders_next_run(probe);
}

static inline uint16_t
gputop_probe_mark_pass(struct gputop_probe *probe)
{
	return probe->refuses_passes ? GPUTOP_NO_PLACE : gputop_timer_mark(&probe->timer);
}

/* These two are as gputop_passes_push() and gputop_passes_pop(). */
static inline void
gputop_probe_begin_pass(struct gputop_probe *probe, uint32_t depth, uint32_t name)
{
	struct gputop_waiting_pass *record = gputop_passes_push(&probe->passes, depth, name);

	if (record) {
		record->from = gputop_probe_mark_pass(probe);
		record->cpu_begin = gputop_ticks(probe->passes.ticks_are_cycles);
	}
}

static inline void
gputop_probe_end_pass(struct gputop_probe *probe, uint32_t depth)
{
	struct gputop_waiting_pass *record = gputop_passes_pop(&probe->passes, depth);

	if (record) {
		record->cpu_end = gputop_ticks(probe->passes.ticks_are_cycles);
		record->to = gputop_probe_mark_pass(probe);
	}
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
