/* How much a call transfers. Each count is GPUTOP_UNKNOWN where it cannot be had safely. */
#pragma once

#include "query/gl/api.h"
#include "util/clock.h"

/* Without the padding of rows. */
int64_t gputop_image_bytes(GLenum format, GLenum type, GLsizei width, GLsizei height,
			   GLsizei depth);

/* Does a glTexImage call bring pixels, or only make room for them? */
static inline bool
gputop_has_pixels(const struct gputop_gl *gl, const void *pixels)
{
	return pixels || (gl->features & GPUTOP_GL_HAS_PIXEL_BUFFER && !gl->blocked &&
			  gputop_gl_integer(gl, GL_PIXEL_UNPACK_BUFFER_BINDING));
}

/* For a buffer that has just been mapped, which proves that it exists. */
int64_t gputop_bound_buffer_bytes(const struct gputop_gl *gl, GLenum target);
int64_t gputop_named_buffer_bytes(const struct gputop_gl *gl, GLuint buffer);

int64_t gputop_bound_texture_bytes(const struct gputop_gl *gl, GLenum target, GLint level,
				   GLenum format, GLenum type);

/* The vertices of a multi-draw. */
int64_t gputop_vertex_total(const GLsizei *counts, GLsizei draws);
