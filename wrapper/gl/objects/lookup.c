/* From a context, and a name or a binding in it, to the ledger. */
#include "wrapper/gl/objects/private.h"

/* The count starts again in a forked child, and when a guessed boundary proves wrong. */
static uint64_t
new_frames(const struct gputop_gl_objects *objects)
{
	return *objects->frames > objects->frames_told ? *objects->frames - objects->frames_told
						       : 0;
}

void
gputop_gl_lock(struct gputop_gl_objects *objects)
{
	gputop_ledger_lock(new_frames(objects));
	objects->frames_told = *objects->frames;
}

void
gputop_gl_objects_check_in(struct gputop_gl_objects *objects)
{
	if (!gputop_ledger_try_lock(new_frames(objects)))
		return;
	objects->frames_told = *objects->frames;
	gputop_ledger_check_in();
	gputop_ledger_unlock();
}

/* Objects that hold others are not shared: OpenGL 4.6, chapter 5. */
struct gputop_object_key
gputop_gl_key(const struct gputop_gl_objects *objects, enum gputop_object_kind kind,
	      uint64_t handle)
{
	bool is_shared = kind != GPUTOP_OBJECT_FRAMEBUFFER && kind != GPUTOP_OBJECT_VERTEX_ARRAY &&
			 kind != GPUTOP_OBJECT_PIPELINE;

	return (struct gputop_object_key){ handle,
					   is_shared ? objects->shared_owner : objects->owner,
					   kind };
}

struct target {
	GLenum target, binding;
};

static const struct target texture_targets[] = {
	{ GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D },
	{ GL_TEXTURE_1D, GL_TEXTURE_BINDING_1D },
	{ GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D },
	{ GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP },
	{ GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE },
	{ GL_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY },
	{ GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY },
	{ GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY },
	{ GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE },
	{ GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY },
	{ 0 },
};

static const struct target buffer_targets[] = {
	{ GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING },
	{ GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING },
	{ GL_ELEMENT_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER_BINDING },
	{ GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING },
	{ GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING },
	{ GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING },
	{ GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING },
	{ GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING },
	{ GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER_BINDING },
	{ GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING },
	{ GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING },
	{ GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING },
	{ GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING },
	{ GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING },
	{ GL_PARAMETER_BUFFER, GL_PARAMETER_BUFFER_BINDING },
	{ 0 },
};

/* Proxy targets, which make no storage, are not in the lists. */
static GLuint
bound_name(const struct gputop_gl *gl, const struct target *targets, GLenum target,
	   GLuint *followed, bool must_ask)
{
	while (targets->target && targets->target != target)
		targets++;
	if (!targets->target)
		return 0;
	if (must_ask || *followed == GPUTOP_UNKNOWN_BINDING) {
		if (gl->blocked & ~GPUTOP_GL_IN_LIST)
			return 0;
		*followed = (GLuint)gputop_gl_integer(gl, targets->binding);
	}
	return *followed;
}

GLuint
gputop_gl_resolve(struct gputop_gl_objects *objects, struct gputop_gl_ref ref)
{
	GLenum target = ref.target;

	if (ref.name != GPUTOP_UNKNOWN_BINDING)
		return ref.name;
	if (ref.kind == GPUTOP_OBJECT_BUFFER)
		return bound_name(objects->gl, buffer_targets, target,
				  &objects->buffers[target % GPUTOP_BUFFER_TARGET_SLOTS],
				  objects->must_ask_for_buffers);
	if (target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
		target = GL_TEXTURE_CUBE_MAP;
	return bound_name(objects->gl, texture_targets, target,
			  &objects->textures[objects->unit][target % GPUTOP_TEXTURE_TARGET_SLOTS],
			  objects->must_ask_for_textures);
}
