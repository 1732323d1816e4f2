/* Share groups, and the making, naming and deleting of objects. */
#include "util/clock.h"
#include "wrapper/gl/objects/private.h"

#include <stdlib.h>

void
gputop_gl_lock(struct gputop_gl_objects *objects)
{
	uint64_t frames = *objects->frames;

	/* The count starts again in a forked child, and when a guessed boundary proves wrong. */
	gputop_ledger_lock(frames > objects->frames_told ? frames - objects->frames_told : 0);
	objects->frames_told = frames;
}

void
gputop_gl_objects_open(struct gputop_gl_objects *objects, struct gputop_gl_objects *share,
		       const struct gputop_gl *gl, const uint64_t *frames)
{
	objects->gl = gl;
	objects->frames = frames;
	objects->owner = gputop_ledger_new_owner();

	gputop_gl_lock(objects);
	objects->share_group = share ? share->share_group : malloc(sizeof(*objects->share_group));
	if (objects->share_group && !share)
		*objects->share_group = (struct gputop_share_group){ gputop_ledger_new_owner() };
	if (objects->share_group)
		objects->share_group->contexts++;
	/* A process with no objects says so too. */
	if (!share)
		gputop_ledger_check_in();
	gputop_ledger_unlock();
}

void
gputop_gl_objects_check_in(struct gputop_gl_objects *objects)
{
	gputop_gl_lock(objects);
	gputop_ledger_check_in();
	gputop_ledger_unlock();
}

void
gputop_gl_objects_close(struct gputop_gl_objects *objects)
{
	gputop_gl_lock(objects);
	gputop_ledger_remove_owner(objects->owner, gputop_gl_release_build);
	if (objects->share_group && --objects->share_group->contexts == 0) {
		gputop_ledger_remove_owner(objects->share_group->owner, gputop_gl_release_build);
		free(objects->share_group);
	}
	gputop_ledger_unlock();
}

/* Objects that hold others are not shared: OpenGL 4.6, chapter 5. */
struct gputop_object_key
gputop_gl_key(const struct gputop_gl_objects *objects, enum gputop_object_kind kind,
	      uint64_t handle)
{
	bool is_shared = objects->share_group && kind != GPUTOP_OBJECT_FRAMEBUFFER &&
			 kind != GPUTOP_OBJECT_VERTEX_ARRAY && kind != GPUTOP_OBJECT_PIPELINE;

	return (struct gputop_object_key){ handle,
					   is_shared ? objects->share_group->owner : objects->owner,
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

void
gputop_gl_made(struct gputop_gl_objects *objects, enum gputop_object_kind kind, GLsizei count,
	       const GLuint *names)
{
	gputop_gl_lock(objects);
	for (GLsizei i = 0; names && i < count; i++)
		if (names[i])
			gputop_ledger_add(gputop_gl_key(objects, kind, names[i]));
	gputop_ledger_unlock();
}

static void
forget_name(GLuint *bindings, size_t count, GLuint name)
{
	for (size_t i = 0; i < count; i++)
		if (bindings[i] == name)
			bindings[i] = 0;
}

/* Deleting an object unbinds it. */
static void
unbind(struct gputop_gl_objects *objects, enum gputop_object_kind kind, GLuint name)
{
	if (kind == GPUTOP_OBJECT_TEXTURE)
		for (uint32_t unit = 0; unit <= objects->units_seen; unit++)
			forget_name(objects->textures[unit], GPUTOP_TEXTURE_TARGET_SLOTS, name);
	else if (kind == GPUTOP_OBJECT_BUFFER)
		forget_name(objects->buffers, GPUTOP_BUFFER_TARGET_SLOTS, name);
	else if (kind == GPUTOP_OBJECT_RENDERBUFFER)
		forget_name(&objects->renderbuffer, 1, name);
	else if (kind == GPUTOP_OBJECT_VERTEX_ARRAY && name == objects->vertex_array)
		gputop_gl_bind_vertex_array(objects, 0);
}

static void
remove_object(struct gputop_object_key key)
{
	struct gputop_object *object = gputop_ledger_find(key);

	if (!object)
		return;
	gputop_gl_release_build(object);
	gputop_ledger_remove(object);
}

void
gputop_gl_deleted(struct gputop_gl_objects *objects, enum gputop_object_kind kind, GLsizei count,
		  const GLuint *names)
{
	gputop_gl_lock(objects);
	for (GLsizei i = 0; names && i < count; i++) {
		if (!names[i])
			continue;
		unbind(objects, kind, names[i]);
		remove_object(gputop_gl_key(objects, kind, names[i]));
	}
	gputop_ledger_unlock();
}

void
gputop_gl_made_sync(struct gputop_gl_objects *objects, GLsync sync)
{
	gputop_gl_lock(objects);
	if (sync)
		gputop_ledger_add(gputop_gl_key(objects, GPUTOP_OBJECT_SYNC, (uintptr_t)sync));
	gputop_ledger_unlock();
}

void
gputop_gl_deleted_sync(struct gputop_gl_objects *objects, GLsync sync)
{
	gputop_gl_lock(objects);
	remove_object(gputop_gl_key(objects, GPUTOP_OBJECT_SYNC, (uintptr_t)sync));
	gputop_ledger_unlock();
}

void
gputop_gl_labelled(struct gputop_gl_objects *objects, GLenum type, GLuint name, GLsizei length,
		   const GLchar *label)
{
	static const GLenum types[][2] = {
		[GPUTOP_OBJECT_TEXTURE] = { GL_TEXTURE },
		[GPUTOP_OBJECT_BUFFER] = { GL_BUFFER, GL_BUFFER_OBJECT_EXT },
		[GPUTOP_OBJECT_RENDERBUFFER] = { GL_RENDERBUFFER },
		[GPUTOP_OBJECT_FRAMEBUFFER] = { GL_FRAMEBUFFER },
		[GPUTOP_OBJECT_PROGRAM] = { GL_PROGRAM, GL_PROGRAM_OBJECT_EXT },
		[GPUTOP_OBJECT_VERTEX_ARRAY] = { GL_VERTEX_ARRAY, GL_VERTEX_ARRAY_OBJECT_EXT },
		[GPUTOP_OBJECT_SHADER] = { GL_SHADER, GL_SHADER_OBJECT_EXT },
		[GPUTOP_OBJECT_PIPELINE] = { GL_PROGRAM_PIPELINE, GL_PROGRAM_PIPELINE_OBJECT_EXT },
	};
	unsigned kind = 0;

	while (kind < GPUTOP_COUNT(types) && type != types[kind][0] && type != types[kind][1])
		kind++;
	if (!type || kind == GPUTOP_COUNT(types))
		return;

	gputop_gl_lock(objects);
	struct gputop_object *object = gputop_ledger_find(gputop_gl_key(objects, kind, name));
	if (object)
		gputop_ledger_set_label(object, label, length < 0 ? SIZE_MAX : (size_t)length);
	if (gputop_gl_is_build(kind))
		gputop_gl_shader_generation++;
	gputop_ledger_unlock();
}

bool
gputop_gl_objects_describe(struct gputop_gl_objects *objects, struct gputop_gl_ref ref,
			   char text[GPUTOP_OBJECT_TEXT_BYTES])
{
	GLuint name = gputop_gl_resolve(objects, ref);

	gputop_gl_lock(objects);
	const struct gputop_object *object =
		gputop_ledger_find(gputop_gl_key(objects, ref.kind, name));
	if (object && gputop_gl_is_build(ref.kind))
		gputop_gl_describe_build(object, text);
	else if (object)
		gputop_gl_describe_storage(object, text);
	gputop_ledger_unlock();
	return object;
}
