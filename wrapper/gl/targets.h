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
	GLuint object;       /* a framebuffer or a program */
	uint32_t attachment; /* stands for the last one made since it was bound */
	uint32_t is_program;
	struct gputop_size viewport;
};

#define GPUTOP_MAX_KEPT_TARGETS 256U

struct gputop_targets {
	bool has_groups; /* for good */
	bool is_active;  /* never with those */
	bool is_open;
	GLuint framebuffer;
	uint32_t attachment;
	struct gputop_render_target current;
	uint32_t draws_before; /* that pass */
	uint32_t kept_count, latest, next_replaced;
	uint64_t kept_objects; /* by a name's low bits: it may be in `kept` */
	struct gputop_kept_target {
		struct gputop_render_target target;
		GLuint image; /* the texture or renderbuffer that it was named after, or 0 */
		uint64_t description; /* a hash of that name */
		uint32_t ordinal;     /* among those of one description, from 1 */
		uint32_t name;
		uint32_t follower; /* the one that came after it last time */
		bool has_drawn;
	} kept[GPUTOP_MAX_KEPT_TARGETS];
};

/*
 * Comes before the real call, and returns whether to call gputop_probe_end_pass() after it. On
 * NVIDIA's GPUs a timestamp costs nothing there, and 0.3 us before.
 */
bool gputop_targets_bind(struct gputop_probe *probe, GLuint framebuffer);
/* These come before the real call. `level` is -1 for a renderbuffer. */
void gputop_targets_attach(struct gputop_probe *probe, GLuint object, GLint level);
void gputop_targets_delete(struct gputop_probe *probe, GLsizei count, const GLuint *framebuffers);
/* Objects of some kind are about to be deleted, or have a new label. */
void gputop_targets_forget(struct gputop_probe *probe, GLenum kind, GLsizei count,
			   const GLuint *objects);

/* Returns the name of the framebuffer that is bound. */
uint32_t gputop_targets_name(struct gputop_probe *probe);

/* These make sure that the right pass is open for what follows. The first needs `is_active`. */
void gputop_targets_work(struct gputop_probe *probe);
void gputop_targets_dispatch(struct gputop_probe *probe);
void gputop_targets_end_pass(struct gputop_probe *probe);
void gputop_targets_yield_to_groups(struct gputop_probe *probe);

/*
 * Describes the bound framebuffer or a program (target_name.c). Returns whether others can have
 * that name too, as it comes from a size and format. `image` is then the attachment, or 0.
 */
bool gputop_target_describe(const struct gputop_gl *gl, const struct gputop_render_target *target,
			    char *name, size_t size, GLuint *image);
