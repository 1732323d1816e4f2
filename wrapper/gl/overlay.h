/* Copies the viewer's overlay to the window, and leaves the program's state as it was. */
#pragma once

#include "wrapper/gl/drawables.h"

/* X(name without "gl"), beside those of struct gputop_gl. All are in GL 3.0 and ES 3.0. */
#define GPUTOP_OVERLAY_FUNCTIONS(X)                                                                \
	X(ActiveTexture)                                                                           \
	X(AttachShader)                                                                            \
	X(BindBuffer)                                                                              \
	X(BindFramebuffer)                                                                         \
	X(BindSampler)                                                                             \
	X(BindTexture)                                                                             \
	X(BindVertexArray)                                                                         \
	X(BlitFramebuffer)                                                                         \
	X(ColorMask)                                                                               \
	X(CompileShader)                                                                           \
	X(CreateProgram)                                                                           \
	X(CreateShader)                                                                            \
	X(DeleteShader)                                                                            \
	X(DrawArrays)                                                                              \
	X(FramebufferTexture2D)                                                                    \
	X(GenFramebuffers)                                                                         \
	X(GenTextures)                                                                             \
	X(GenVertexArrays)                                                                         \
	X(GetFramebufferAttachmentParameteriv)                                                     \
	X(GetProgramiv)                                                                            \
	X(IsBuffer)                                                                                \
	X(IsTexture)                                                                               \
	X(LinkProgram)                                                                             \
	X(PixelStorei)                                                                             \
	X(ShaderSource)                                                                            \
	X(TexImage2D)                                                                              \
	X(TexParameteri)                                                                           \
	X(TexSubImage2D)                                                                           \
	X(UseProgram)                                                                              \
	X(Viewport)

/* A zeroed struct has made nothing yet. */
struct gputop_gl_overlay {
	bool has_failed;
	bool needs_draw;   /* ES cannot blit into a multisampled window */
	uint64_t drawable; /* that `format` and `needs_draw` are for */
	GLenum format;
	GLuint texture, framebuffer, program, vertex_array;
	uint32_t version, width, height; /* of what the texture holds */
#define GPUTOP_OVERLAY_MEMBER(name) __typeof__(gl##name) *(name);
	/* NULL before ES 3.2. */
	__typeof__(glColorMaski) *ColorMaski;
	__typeof__(glEnablei) *Enablei, *Disablei;
	GPUTOP_OVERLAY_FUNCTIONS(GPUTOP_OVERLAY_MEMBER)
};

/* Does nothing unless a viewer wants the overlay. The drawable is the one that is bound. */
void gputop_gl_overlay_draw(struct gputop_probe *probe, const struct gputop_drawable *drawable);
