/* Share groups, and the making, naming and deleting of objects. */
#include "util/clock.h"
#include "wrapper/gl/objects/private.h"

#include <stdlib.h>

void
gputop_gl_objects_open(struct gputop_gl_objects *objects, struct gputop_gl_objects *share,
		       const struct gputop_gl *gl, const uint64_t *frames)
{
	objects->gl = gl;
	objects->frames = frames;
	objects->owner = gputop_ledger_new_owner();

	gputop_gl_lock(objects);
	objects->shared_owner = share ? share->shared_owner : gputop_ledger_new_owner();
	objects->sharers = share ? share->sharers : calloc(1, sizeof(*objects->sharers));
	if (objects->sharers)
		++*objects->sharers;
	/* A process with no objects says so too. */
	if (!share)
		gputop_ledger_check_in();
	gputop_ledger_unlock();
}

void
gputop_gl_objects_close(struct gputop_gl_objects *objects)
{
	gputop_gl_lock(objects);
	gputop_ledger_remove_owner(objects->owner, gputop_gl_release_build);
	if (objects->sharers && --*objects->sharers == 0) {
		gputop_ledger_remove_owner(objects->shared_owner, gputop_gl_release_build);
		free(objects->sharers);
	}
	gputop_ledger_unlock();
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
