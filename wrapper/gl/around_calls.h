/* What has to happen around the program's own GL calls, in the middle of a frame. */
#pragma once

#include "wrapper/gl/probe.h"

/* A larger upload takes long enough to hide its two clock reads. */
#define GPUTOP_SMALL_UPLOAD_BYTES (32 << 10)

/* These open the pass, the run and the span that a draw, a dispatch or other work belongs in. */
void gputop_probe_prepare_run(struct gputop_probe *probe, bool is_dispatch);
void gputop_probe_prepare_other(struct gputop_probe *probe);

/* Call before work that runs none of the program's shaders. */
static inline void
gputop_probe_work(struct gputop_probe *probe)
{
	gputop_probe_next_run(probe);
	if (!probe->is_ready)
		gputop_probe_prepare_other(probe);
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
