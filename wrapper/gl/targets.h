/*
 * Passes for a program that marks out none: a run of work on one framebuffer, or of dispatches of
 * one program. A program that only ever draws to its window has none.
 */
#pragma once

#include "wrapper/gl/khronos.h"

struct gputop_probe;

struct gputop_size {
	GLsizei width, height;
};

/* What decides a pass's name. Asking the driver can make it synchronise, so names are kept. */
struct gputop_render_target {
	uint32_t generation;
	GLuint object;       /* a framebuffer or a program */
	uint32_t attachment; /* stands for the last one made since it was bound */
	uint32_t is_program;
	struct gputop_size viewport;
};

struct gputop_targets {
	bool has_groups; /* for good */
	bool is_active;
	bool is_open;
	GLuint framebuffer;
	uint32_t attachment;
	GLuint program;
	uint32_t generation; /* goes up when a kept name may have become wrong */
	struct gputop_render_target current;
	struct gputop_target_name {
		struct gputop_render_target target;
		uint32_t name;
		bool is_used;
	} names[256];
};

/* These come before the real call. `level` is -1 for a renderbuffer. */
void gputop_targets_bind(struct gputop_probe *probe, GLuint framebuffer);
void gputop_targets_attach(struct gputop_probe *probe, GLuint object, GLint level);
void gputop_targets_delete(struct gputop_probe *probe, GLsizei count, const GLuint *framebuffers);

/* Makes sure that the right pass is open for the work that follows. */
void gputop_targets_work(struct gputop_probe *probe, bool is_dispatch);
void gputop_targets_end_pass(struct gputop_probe *probe);
void gputop_targets_yield_to_groups(struct gputop_probe *probe);

/* Describes the bound framebuffer or a program (target_name.c). */
void gputop_target_describe(const struct gputop_gl *gl, const struct gputop_render_target *target,
			    char *name, size_t size);
