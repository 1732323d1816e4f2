/* What has to happen around the program's own GL calls, in the middle of a frame. */
#pragma once

#include "wrapper/gl/probe.h"

/* A context that ends no frames looks for a viewer after so many draws instead. */
#define GPUTOP_DRAWS_PER_CHECK 1024U
#define GPUTOP_LARGE_UPLOAD_BYTES (256 << 10)

void gputop_probe_prepare(struct gputop_probe *probe);
void gputop_probe_prepare_draw(struct gputop_probe *probe);
void gputop_probe_dispatch(struct gputop_probe *probe);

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
