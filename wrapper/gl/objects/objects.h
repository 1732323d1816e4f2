/*
 * A context's part in the ledger of objects (wrapper/core/objects.h). It follows the program's
 * bindings instead of asking for them, as each question makes a threaded driver wait.
 */
#pragma once

#include "query/gl/api.h"
#include "wrapper/core/objects.h"

#define GPUTOP_TEXTURE_UNITS 256U
/* No two targets leave the same remainder, so that makes an index with no branch. */
#define GPUTOP_TEXTURE_TARGET_SLOTS 64U
#define GPUTOP_BUFFER_TARGET_SLOTS 43U
#define GPUTOP_RECENT_BUFFERS 64U
#define GPUTOP_UNKNOWN_BINDING UINT32_MAX

/* It starts zeroed. */
struct gputop_gl_objects {
	uint32_t unit, units_seen; /* the second has the bits of every unit so far */
	GLuint renderbuffer, vertex_array;
	GLuint wants_mipmaps; /* a texture that is to get them with its next image */
	/* The program can change these bindings in a way that is not followed. */
	bool must_ask_for_textures, must_ask_for_buffers;
	GLuint buffers[GPUTOP_BUFFER_TARGET_SLOTS];

	const struct gputop_gl *gl;
	const uint64_t *frames; /* that the context has ended */
	uint64_t frames_told;
	uint32_t owner; /* of what contexts do not share */
	uint32_t shared_owner;
	uint32_t *sharers; /* how many contexts have that, under the ledger's lock; or NULL */

	const struct gputop_object
		*recent_buffers[GPUTOP_RECENT_BUFFERS]; /* by name; each may be stale */
	struct gputop_element_binding {
		GLuint vertex_array, buffer;
	} elements[1024];
	GLuint textures[GPUTOP_TEXTURE_UNITS][GPUTOP_TEXTURE_TARGET_SLOTS];
};

/* `share` is the context whose objects it shares, or NULL. `gl` and `frames` must last. */
void gputop_gl_objects_open(struct gputop_gl_objects *objects, struct gputop_gl_objects *share,
			    const struct gputop_gl *gl, const uint64_t *frames);
/* Call about once a second, and when the context's life is over. It makes no GL call. */
void gputop_gl_objects_check_in(struct gputop_gl_objects *objects);
void gputop_gl_objects_close(struct gputop_gl_objects *objects);

/* An object as a call names it: by its name, or as the one that is bound to a target. */
struct gputop_gl_ref {
	enum gputop_object_kind kind;
	GLuint name; /* or GPUTOP_UNKNOWN_BINDING */
	GLenum target;
};

#define GPUTOP_GL_NAMED(kind, name) ((struct gputop_gl_ref){ GPUTOP_OBJECT_##kind, name })
#define GPUTOP_GL_BOUND(kind, target)                                                              \
	((struct gputop_gl_ref){ GPUTOP_OBJECT_##kind, GPUTOP_UNKNOWN_BINDING, target })
#define GPUTOP_GL_TEXTURE(name, target)                                                            \
	((struct gputop_gl_ref){ GPUTOP_OBJECT_TEXTURE, name, target })

/* Writes "program water" or "4096x2048 RGBA8 'terrain'". Returns false if nothing is known. */
bool gputop_gl_objects_describe(struct gputop_gl_objects *objects, struct gputop_gl_ref ref,
				char text[GPUTOP_OBJECT_TEXT_BYTES]);

struct gputop_shader_identity {
	/* Of its sources, binary or SPIR-V, so the next run has it too. 0 is fixed function. */
	uint64_t hash;
	int64_t build_ns; /* compiling, linking and waiting for those; or GPUTOP_UNKNOWN */
	char name[GPUTOP_OBJECT_LABEL_BYTES]; /* its label, or else 8 digits of the hash */
	bool is_label;
};

/* It changes whenever gputop_gl_identify_shader() may have a new answer. */
extern __attribute__((visibility("hidden"))) _Atomic uint32_t gputop_gl_shader_generation;

/* What draws with these two bindings, either of which can be 0. It takes a lock. */
void gputop_gl_identify_shader(struct gputop_gl_objects *objects, GLuint program, GLuint pipeline,
			       struct gputop_shader_identity *identity);
