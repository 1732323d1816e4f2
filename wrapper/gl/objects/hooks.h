/* What the clauses of this folder's hooks.txt call. */
#pragma once

#include "wrapper/gl/objects/formats.h"
#include "wrapper/gl/objects/objects.h"

/* Bindings. */

static inline void
gputop_gl_select_unit(struct gputop_gl_objects *objects, GLenum unit)
{
	objects->unit = (unit - GL_TEXTURE0) % GPUTOP_TEXTURE_UNITS;
	objects->units_seen |= objects->unit;
}

static inline void
gputop_gl_bind_texture(struct gputop_gl_objects *objects, GLenum target, GLuint texture)
{
	objects->textures[objects->unit][target % GPUTOP_TEXTURE_TARGET_SLOTS] = texture;
}

static inline void
gputop_gl_bind_buffer(struct gputop_gl_objects *objects, GLenum target, GLuint buffer)
{
	objects->buffers[target % GPUTOP_BUFFER_TARGET_SLOTS] = buffer;
}

static inline struct gputop_element_binding *
gputop_gl_elements_of(struct gputop_gl_objects *objects, GLuint array)
{
	return &objects->elements[array % (sizeof(objects->elements) / sizeof(*objects->elements))];
}

/* The element buffer's binding belongs to the vertex array. */
static inline void
gputop_gl_bind_vertex_array(struct gputop_gl_objects *objects, GLuint array)
{
	GLuint *bound = &objects->buffers[GL_ELEMENT_ARRAY_BUFFER % GPUTOP_BUFFER_TARGET_SLOTS];
	const struct gputop_element_binding *next = gputop_gl_elements_of(objects, array);

	*gputop_gl_elements_of(objects, objects->vertex_array) =
		(struct gputop_element_binding){ objects->vertex_array, *bound };
	*bound = next->vertex_array == array ? next->buffer : GPUTOP_UNKNOWN_BINDING;
	objects->vertex_array = array;
}

static inline void
gputop_gl_set_elements(struct gputop_gl_objects *objects, GLuint array, GLuint buffer)
{
	*gputop_gl_elements_of(objects, array) = (struct gputop_element_binding){ array, buffer };
	if (array == objects->vertex_array)
		gputop_gl_bind_buffer(objects, GL_ELEMENT_ARRAY_BUFFER, buffer);
}

/* For GL_GENERATE_MIPMAP. It is only noted, as a call from here would slow every glTexParameteri.
 */
static inline void
gputop_gl_want_mipmaps(struct gputop_gl_objects *objects, GLenum target)
{
	objects->wants_mipmaps =
		objects->textures[objects->unit][target % GPUTOP_TEXTURE_TARGET_SLOTS];
}

/* Names (objects.c). */

void gputop_gl_made(struct gputop_gl_objects *objects, enum gputop_object_kind kind, GLsizei count,
		    const GLuint *names);
void gputop_gl_deleted(struct gputop_gl_objects *objects, enum gputop_object_kind kind,
		       GLsizei count, const GLuint *names);
void gputop_gl_made_sync(struct gputop_gl_objects *objects, GLsync sync);
void gputop_gl_deleted_sync(struct gputop_gl_objects *objects, GLsync sync);
/* `type` is KHR_debug's or EXT_debug_label's. With a negative `length`, a NUL ends the label. */
void gputop_gl_labelled(struct gputop_gl_objects *objects, GLenum type, GLuint name, GLsizei length,
			const GLchar *label);

/* Storage (storage.c). */

struct gputop_gl_image {
	const struct gputop_gl_format *format;
	GLsizei width, height, depth, samples;
};

/* The rest is the width, height, depth and perhaps the samples. */
#define GPUTOP_GL_IMAGE(internal_format, ...)                                                      \
	((struct gputop_gl_image){ gputop_gl_format((GLenum)(internal_format), 0), __VA_ARGS__ })

/* The same for a call with pixels, in a hook. Desktop drivers keep floats only if told to. */
#define GPUTOP_GL_PIXELS(internal_format, ...)                                                     \
	((struct gputop_gl_image){                                                                 \
		gputop_gl_format((GLenum)(internal_format), probe->gl.es ? type : 0),              \
		__VA_ARGS__ })

void gputop_gl_made_textures(struct gputop_gl_objects *objects, GLenum target, GLsizei count,
			     const GLuint *names);
void gputop_gl_texture_level(struct gputop_gl_objects *objects, struct gputop_gl_ref texture,
			     GLint level, struct gputop_gl_image image);
/* The target is 0 where the call has none. */
void gputop_gl_texture_storage(struct gputop_gl_objects *objects, struct gputop_gl_ref texture,
			       GLsizei levels, struct gputop_gl_image image);
void gputop_gl_texture_mipmaps(struct gputop_gl_objects *objects, struct gputop_gl_ref texture);
void gputop_gl_renderbuffer_storage(struct gputop_gl_objects *objects, GLuint name,
				    struct gputop_gl_image image);
void gputop_gl_buffer_storage(struct gputop_gl_objects *objects, struct gputop_gl_ref buffer,
			      int64_t bytes, bool is_immutable);

/*
 * Programs stream by giving a buffer new storage of the same size, many times a frame. That is seen
 * with no lock: if another thread is changing the buffer too, either may as well be first.
 */
static inline bool
gputop_gl_buffer_has_size(const struct gputop_gl_objects *objects, GLuint name, int64_t bytes)
{
	const struct gputop_object *object = objects->recent_buffers[name % GPUTOP_RECENT_BUFFERS];

	return object && __atomic_load_n(&object->bytes, __ATOMIC_RELAXED) == bytes &&
	       __atomic_load_n(&object->handle, __ATOMIC_RELAXED) == name &&
	       __atomic_load_n(&object->owner, __ATOMIC_RELAXED) == objects->shared_owner &&
	       __atomic_load_n(&object->kind, __ATOMIC_RELAXED) == GPUTOP_OBJECT_BUFFER;
}

static inline void
gputop_gl_buffer_data(struct gputop_gl_objects *objects, GLenum target, int64_t bytes)
{
	if (objects->must_ask_for_buffers ||
	    !gputop_gl_buffer_has_size(
		    objects, objects->buffers[target % GPUTOP_BUFFER_TARGET_SLOTS], bytes))
		gputop_gl_buffer_storage(objects, GPUTOP_GL_BOUND(BUFFER, target), bytes, false);
}

static inline void
gputop_gl_named_buffer_data(struct gputop_gl_objects *objects, GLuint name, int64_t bytes)
{
	if (!gputop_gl_buffer_has_size(objects, name, bytes))
		gputop_gl_buffer_storage(objects, GPUTOP_GL_NAMED(BUFFER, name), bytes, false);
}

/*
 * Shaders and programs (shaders.c). Each `ns` is how long the call took. GL reads no source or
 * binary for a name that it does not know, so the pointer may be bad, and these do not read it.
 */

void gputop_gl_made_shader(struct gputop_gl_objects *objects, GLuint shader, GLenum type);
/* Returns the source's size, or GPUTOP_UNKNOWN. */
int64_t gputop_gl_shader_source(struct gputop_gl_objects *objects, GLuint shader, GLsizei count,
				const GLchar *const *strings, const GLint *lengths);
void gputop_gl_shader_binary(struct gputop_gl_objects *objects, GLsizei count,
			     const GLuint *shaders, const void *binary, GLsizei length);
void gputop_gl_shader_compiled(struct gputop_gl_objects *objects, GLuint shader, int64_t ns);
void gputop_gl_shader_specialized(struct gputop_gl_objects *objects, GLuint shader,
				  const GLchar *entry, GLuint count, const GLuint *indexes,
				  const GLuint *values, int64_t ns);
void gputop_gl_shader_attached(struct gputop_gl_objects *objects, GLuint program, GLuint shader);
void gputop_gl_shader_detached(struct gputop_gl_objects *objects, GLuint program, GLuint shader);
void gputop_gl_program_linked(struct gputop_gl_objects *objects, GLuint program, int64_t ns);
void gputop_gl_program_binary(struct gputop_gl_objects *objects, GLuint program, const void *binary,
			      GLsizei length, int64_t ns);
void gputop_gl_made_shader_program(struct gputop_gl_objects *objects, GLuint program, GLenum type,
				   GLsizei count, const GLchar *const *strings, int64_t ns);
/* A driver that builds in the background makes the first question about the result wait. */
void gputop_gl_build_awaited(struct gputop_gl_objects *objects, GLuint shader_or_program,
			     int64_t ns);
void gputop_gl_pipeline_stages(struct gputop_gl_objects *objects, GLuint pipeline, GLbitfield bits,
			       GLuint program);
