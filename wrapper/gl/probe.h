/* The probe's state for one GL context. Only the thread on which that is current touches it. */
#pragma once

#include "wrapper/core/calls.h"
#include "wrapper/core/cpu_clock.h"
#include "wrapper/core/passes.h"
#include "wrapper/gl/boundary.h"
#include "wrapper/gl/drawables.h"
#include "wrapper/gl/messages.h"
#include "wrapper/gl/results.h"
#include "wrapper/gl/scissor.h"

/* A context that ends no frames looks for a viewer after so many draws instead. */
#define GPUTOP_DRAWS_PER_CHECK 1024U
#define GPUTOP_LARGE_UPLOAD_BYTES (256 << 10)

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
	uint64_t drawable; /* that it is, or was last, bound to */
	bool has_window;
	bool has_started;
	bool forced_debug;
	bool uses_immediate_mode;
	int64_t refresh_millihertz;
	int64_t created_ns;
	int64_t next_check_in_ns;

	int32_t default_counter_set;
	int32_t counter_set_control, experiments_control; /* as last applied */
	struct gputop_frame_record record;                /* the last frame's, until it is reused */
	struct gputop_waiting_frame closed;

	/* These belong to contexts.c, under its lock. */
	struct gputop_probe *next;
	atomic_bool is_destroyed;
	uint32_t bindings;

	struct gputop_gl gl;
	struct gputop_cpu_clock cpu_clock;
	struct gputop_scissor scissor;
	struct gputop_drawables drawables;
	struct gputop_boundary boundary;
	struct gputop_counters counters;
	struct gputop_calls calls;
	struct gputop_targets targets;
	struct gputop_output output;
	struct gputop_objects objects;
	struct gputop_timer timer;
	struct gputop_passes passes;
	struct gputop_results results;
};

#define GPUTOP_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* This thread's context. NULL also while a window system's call that we wrap is running. */
extern GPUTOP_THREAD_LOCAL
	__attribute__((visibility("hidden"))) struct gputop_probe *gputop_current;

/* Returns NULL, and says why, if it cannot be made. */
struct gputop_probe *gputop_probe_new(const struct gputop_window_system *system, void *display,
				      const void *handle, uint32_t number);
/* Call when the context is first current. Returns false if GL does not answer. */
bool gputop_probe_start(struct gputop_probe *probe);
/* These two make no GL call. The first publishes whatever is still held back. */
void gputop_probe_conclude(struct gputop_probe *probe);
void gputop_probe_free(struct gputop_probe *probe);

/* What is done about once a second, such as looking for a viewer. It makes no GL call. */
void gputop_probe_check_in(struct gputop_probe *probe, int64_t now_ns);
void gputop_probe_check_in_if_due(struct gputop_probe *probe);

/* The rest is for the hooks (around_calls.c). */

void gputop_probe_prepare(struct gputop_probe *probe);
void gputop_probe_prepare_draw(struct gputop_probe *probe);
void gputop_probe_dispatch(struct gputop_probe *probe);
void gputop_probe_split(struct gputop_probe *probe);

static inline void
gputop_probe_work(struct gputop_probe *probe)
{
	if (!probe->is_ready)
		gputop_probe_prepare(probe);
}

static inline void
gputop_probe_draw(struct gputop_probe *probe)
{
	if (__builtin_expect(++probe->draws % GPUTOP_DRAWS_PER_CHECK == 0 || !probe->is_ready, 0))
		gputop_probe_prepare_draw(probe);
}

/* A driver sends a large upload off as it copies, so a span around it would time the copying. */
static inline void
gputop_probe_upload(struct gputop_probe *probe, int64_t bytes)
{
	if (probe->timer.open && (bytes >= GPUTOP_LARGE_UPLOAD_BYTES || !probe->timer.worked))
		gputop_probe_split(probe);
}

/* The viewport of the latest draw. */
static inline struct gputop_size
gputop_probe_drawn_viewport(const struct gputop_probe *probe)
{
	return probe->draws != probe->viewport_draws || probe->draws == 0 ? probe->viewport
									  : probe->earlier_viewport;
}

static inline void
gputop_probe_set_viewport(struct gputop_probe *probe, GLsizei width, GLsizei height)
{
	probe->earlier_viewport = gputop_probe_drawn_viewport(probe);
	probe->viewport = (struct gputop_size){ width, height };
	probe->viewport_draws = probe->draws;
}

void gputop_probe_begin_list(struct gputop_probe *probe, GLuint list, GLenum mode);
void gputop_probe_end_list(struct gputop_probe *probe);

__attribute__((cold)) void gputop_probe_stamp_after_vertices(struct gputop_probe *probe);

/* Call for glBegin and glRect. Returns false if GL does not execute them. */
static inline bool
gputop_probe_immediate_mode(struct gputop_probe *probe)
{
	if (!probe->gl.has_lists || probe->gl.blocked & GPUTOP_GL_ONLY_COMPILING)
		return false;
	if (!probe->uses_immediate_mode)
		gputop_probe_stamp_after_vertices(probe);
	return true;
}

static inline void
gputop_probe_begin_primitive(struct gputop_probe *probe, GLenum mode)
{
	if (mode <= GL_PATCHES && gputop_probe_immediate_mode(probe))
		probe->gl.blocked |= GPUTOP_GL_IN_PRIMITIVE;
}

/* The program is about to use a query's name, which may be one of ours. */
void gputop_probe_give_name(struct gputop_probe *probe, GLuint name);
