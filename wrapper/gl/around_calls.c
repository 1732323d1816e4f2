#include "wrapper/gl/around_calls.h"

#include "wrapper/gl/frame.h"
#include "wrapper/gl/g_hooks.h"
#include "wrapper/gl/groups.h"

enum work_kind {
	WORK_OTHER,
	WORK_DRAW,
	WORK_DISPATCH,
};

static void
doubt_compute_time(struct gputop_probe *probe)
{
	gputop_groups_catch_up(probe);
	gputop_passes_doubt(&probe->passes);
	if (!probe->has_dispatched && probe->timer.works)
		gputop_output_info(&probe->writer.output, GPUTOP_INFO_GPU_TIME_DOUBT,
				   gputop_quirk_consequence(GPUTOP_QUIRK_COMPUTE_UNTIMED));
	probe->has_dispatched = true;
}

static inline __attribute__((always_inline)) void
prepare(struct gputop_probe *probe, enum work_kind kind)
{
	bool is_dispatch = kind == WORK_DISPATCH;

	probe->boundary.has_work_for = UINT8_MAX;
	if (GPUTOP_RARELY(probe->boundary.awaits_work)) {
		probe->boundary.awaits_work = false;
		probe->boundary.piece_begin_ns = gputop_now_ns();
	}
	if (is_dispatch)
		gputop_probe_unready(probe);
	if (!probe->gl.blocked) {
		if (is_dispatch)
			gputop_targets_dispatch(probe);
		else if (probe->targets.is_active)
			gputop_targets_work(probe);
		if (GPUTOP_RARELY(probe->experiments & GPUTOP_EXPERIMENT_SCISSOR))
			gputop_scissor_impose(probe);
	}
	if (is_dispatch && probe->gl.quirks & GPUTOP_QUIRK_COMPUTE_UNTIMED)
		doubt_compute_time(probe);
	if (kind != WORK_OTHER && !probe->shaders.current)
		gputop_shaders_begin_run(probe, is_dispatch);
	if (GPUTOP_RARELY(probe->counters.is_paused))
		gputop_counters_resume(&probe->counters);
	gputop_timer_work(&probe->timer);
	gputop_current.upload_bytes = GPUTOP_SMALL_UPLOAD_BYTES;
	/* A draw after a dispatch begins a new pass. */
	probe->is_ready = !is_dispatch && !probe->gl.blocked;
}

void
gputop_probe_prepare_run(struct gputop_probe *probe, bool is_dispatch)
{
	prepare(probe, is_dispatch ? WORK_DISPATCH : WORK_DRAW);
}

void
gputop_probe_prepare_other(struct gputop_probe *probe)
{
	if (probe->gl.blocked & GPUTOP_GL_ONLY_COMPILING)
		return;
	prepare(probe, WORK_OTHER);
	if (probe->shaders.quick_draws && probe->is_ready)
		gputop_probe_allow_draws(probe, probe->shaders.quick_draws);
}

void
gputop_probe_begin_list(struct gputop_probe *probe, GLuint list, GLenum mode)
{
	if (!probe->gl.has_lists || probe->gl.blocked || list == 0 ||
	    (mode != GL_COMPILE && mode != GL_COMPILE_AND_EXECUTE))
		return;

	/* Until the list closes, it would capture any span or query that we began or ended. */
	if (mode == GL_COMPILE_AND_EXECUTE) {
		gputop_probe_work(probe);
		gputop_counters_interrupt(&probe->counters, UINT32_MAX);
	}
	gputop_scissor_forget(probe);
	gputop_probe_end_run(probe);
	gputop_probe_unready(probe);
	probe->gl.blocked |=
		GPUTOP_GL_IN_LIST | (mode == GL_COMPILE ? GPUTOP_GL_ONLY_COMPILING : 0);
}

void
gputop_probe_end_list(struct gputop_probe *probe)
{
	probe->gl.blocked &= ~(GPUTOP_GL_IN_LIST | GPUTOP_GL_ONLY_COMPILING);
	if (probe->counters.listed_targets)
		gputop_counters_interrupt(&probe->counters, probe->counters.listed_targets);
}

/* Desktop GL's functions are the same for every context. */
static __typeof__(glDeleteQueries) *_Atomic delete_queries;
static __typeof__(glQueryCounter) *_Atomic query_counter;

/*
 * Mesa gathers immediate-mode vertices into one later draw, which a timestamp would overtake
 * (_mesa_QueryCounter() in src/mesa/main/queryobj.c has no FLUSH_VERTICES).
 * Deleting no queries makes it issue that draw, and sends nothing to the GPU.
 */
static void GLAPIENTRY
query_counter_after_vertices(GLuint name, GLenum target)
{
	delete_queries(0, &name);
	query_counter(name, target);
}

/* With the function replaced, other programs' frames pay nothing for this. */
void
gputop_probe_stamp_after_vertices(struct gputop_probe *probe)
{
	probe->uses_immediate_mode = true;
	if (!probe->timer.works)
		return;
	delete_queries = probe->gl.DeleteQueries;
	query_counter = probe->gl.QueryCounter;
	probe->gl.QueryCounter = query_counter_after_vertices;
}

void
gputop_probe_give_name(struct gputop_probe *probe, GLuint name)
{
	uint16_t index = gputop_query_pool_find(&probe->pool, name);

	/* An open list lets us generate and delete a query, but not end one. */
	if (index == GPUTOP_NO_QUERY ||
	    probe->gl.blocked & ~(GPUTOP_GL_IN_LIST | GPUTOP_GL_ONLY_COMPILING) ||
	    (probe->gl.blocked && probe->counters.sampling != GPUTOP_NO_SAMPLE))
		return;
	gputop_counters_give_object(&probe->counters, index);
	gputop_query_pool_move(&probe->pool, index);
}

/* To the program our names are unused, and GL ignores those. */
void
gputop_handle_glDeleteQueries(gputop_glDeleteQueries_fn *real, GLsizei count, const GLuint *names)
{
	struct gputop_probe *probe = gputop_current.probe;
	GLsizei first = 0;

	for (GLsizei i = 0; probe && names && i < count; i++) {
		if (gputop_query_pool_find(&probe->pool, names[i]) == GPUTOP_NO_QUERY)
			continue;
		if (i > first)
			real(i - first, names + first);
		first = i + 1;
	}
	real(count - first, first ? names + first : names);
}

/* A guard took the program's error, and any that came after it would have been ignored. */
GLenum
gputop_handle_glGetError(gputop_glGetError_fn *real)
{
	struct gputop_probe *probe = gputop_current.probe;
	GLenum error = real();

	if (!probe || probe->gl.blocked & GPUTOP_GL_IN_PRIMITIVE)
		return error;
	if (error == GL_CONTEXT_LOST)
		probe->gl.blocked |= GPUTOP_GL_LOST;
	if (probe->gl.kept_error != GL_NO_ERROR)
		error = probe->gl.kept_error;
	probe->gl.kept_error = GL_NO_ERROR;
	gputop_frame_poll_if_due(probe);
	return error;
}
