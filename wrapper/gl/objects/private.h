/* Shared by this folder's files. */
#pragma once

#include "wrapper/gl/objects/hooks.h"

/* Takes the ledger's lock, and tells it of the context's frames. */
void gputop_gl_lock(struct gputop_gl_objects *objects);

/* Returns the object's name, or 0 if there is none. It may ask GL, so call it without the lock. */
GLuint gputop_gl_resolve(struct gputop_gl_objects *objects, struct gputop_gl_ref ref);

struct gputop_object_key gputop_gl_key(const struct gputop_gl_objects *objects,
				       enum gputop_object_kind kind, uint64_t handle);

static inline bool
gputop_gl_is_build(enum gputop_object_kind kind)
{
	return kind == GPUTOP_OBJECT_PROGRAM || kind == GPUTOP_OBJECT_SHADER ||
	       kind == GPUTOP_OBJECT_PIPELINE;
}

/* These need the lock. */

/* Frees what a shader, program or pipeline has, before its removal. It ignores other kinds. */
void gputop_gl_release_build(struct gputop_object *object);
void gputop_gl_describe_build(const struct gputop_object *object,
			      char text[GPUTOP_OBJECT_TEXT_BYTES]);
void gputop_gl_describe_storage(const struct gputop_object *object,
				char text[GPUTOP_OBJECT_TEXT_BYTES]);
