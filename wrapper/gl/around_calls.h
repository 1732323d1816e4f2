/* What has to happen around the program's own GL calls, in the middle of a frame. */
#pragma once

#include "wrapper/gl/probe.h"

enum gputop_work_kind {
	GPUTOP_WORK_OTHER,
	GPUTOP_WORK_DRAW,
	GPUTOP_WORK_DISPATCH,
};

/* Opens the pass, the run and the span that the work belongs in. */
void gputop_probe_prepare(struct gputop_probe *probe, enum gputop_work_kind kind);

/* Call before work that runs none of the program's shaders. */
static inline void
gputop_probe_work(struct gputop_probe *probe)
{
	gputop_probe_end_run(probe);
	if (!probe->is_ready && !(probe->gl.blocked & GPUTOP_GL_ONLY_COMPILING))
		gputop_probe_prepare(probe, GPUTOP_WORK_OTHER);
}

static inline void
gputop_probe_set_viewport(struct gputop_probe *probe, GLsizei width, GLsizei height)
{
	probe->earlier_viewport = gputop_probe_drawn_viewport(probe);
	probe->viewport = (struct gputop_size){ width, height };
	probe->viewport_draws = gputop_probe_draws(probe);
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
