/*
 * The sizes of textures, renderbuffers and buffers. Asking GL whether a call worked would take the
 * program's errors and stall it, so only calls that cannot have worked are left out.
 */
#include "util/clock.h"
#include "wrapper/gl/objects/private.h"

#include <string.h>

#define MAX_LEVELS 16
#define MAX_SIDE (1 << (MAX_LEVELS - 1))
#define MAX_SAMPLES 64
#define ALL_LEVELS UINT16_MAX

enum {
	IS_IMMUTABLE = 1 << 0,
	GETS_MIPMAPS = 1 << 1,
};

/* An object's own words. The sides are those of its largest level, which need not be level 0. */
struct storage {
	uint16_t flags;
	uint16_t target;
	uint16_t format; /* indexes gputop_gl_formats */
	uint16_t levels; /* a bit for each that has an image */
	uint16_t width, height, depth, samples;
};

_Static_assert(sizeof(struct storage) == sizeof(((struct gputop_object *)0)->words), "they fit");

static struct storage
storage_of(const struct gputop_object *object)
{
	struct storage storage;

	memcpy(&storage, object->words, sizeof(storage));
	return storage;
}

static enum gputop_shape_form
form_of(const struct storage *storage)
{
	switch (storage->target) {
	case GL_TEXTURE_3D:
		return GPUTOP_SHAPE_VOLUME;
	case GL_TEXTURE_CUBE_MAP:
	case GL_TEXTURE_CUBE_MAP_ARRAY:
		return GPUTOP_SHAPE_CUBE;
	default:
		return storage->depth > 1 ? GPUTOP_SHAPE_ARRAY : GPUTOP_SHAPE_FLAT;
	}
}

static uint16_t
halve(uint16_t side)
{
	return side > 1 ? side / 2 : side;
}

/* Moves the sides to the next level. Returns false if there is none. */
static bool
shrink(struct storage *storage)
{
	bool is_volume = storage->target == GL_TEXTURE_3D;

	if (storage->width == 1 && storage->height == 1 && (!is_volume || storage->depth == 1))
		return false;
	storage->width = halve(storage->width);
	storage->height = halve(storage->height);
	storage->depth = is_volume ? halve(storage->depth) : storage->depth;
	return true;
}

static int64_t
measure(struct storage storage, struct gputop_shape *shape)
{
	const struct gputop_gl_format *format = &gputop_gl_formats[storage.format];
	int64_t bytes = 0;

	*shape = (struct gputop_shape){ 0 };
	if (!storage.levels)
		return 0;
	*shape = (struct gputop_shape){ .format = format->name,
					.width = storage.width,
					.height = storage.height,
					.depth = storage.depth,
					.form = (uint8_t)form_of(&storage),
					.samples = (uint8_t)storage.samples };
	for (unsigned levels = storage.levels >> __builtin_ctz(storage.levels); levels;
	     levels = shrink(&storage) ? levels >> 1 : 0) {
		if (!(levels & 1))
			continue;
		shape->has_mipmaps = bytes > 0;
		bytes += gputop_gl_format_bytes(format, storage.width, storage.height) *
			 storage.depth * storage.samples;
	}
	return bytes;
}

static void
store(struct gputop_object *object, struct storage storage)
{
	struct gputop_shape shape;
	int64_t bytes = measure(storage, &shape);

	memcpy(object->words, &storage, sizeof(storage));
	gputop_ledger_place(object, &shape, bytes);
}

void
gputop_gl_describe_storage(const struct gputop_object *object, char text[GPUTOP_OBJECT_TEXT_BYTES])
{
	struct gputop_shape shape;

	measure(storage_of(object), &shape);
	gputop_shape_describe(text, object->kind, &shape, object->bytes,
			      gputop_ledger_label(object));
}

static bool
is_possible(const struct gputop_gl_image *image)
{
	return (unsigned)image->width <= MAX_SIDE && (unsigned)image->height <= MAX_SIDE &&
	       (unsigned)image->depth <= MAX_SIDE && (unsigned)image->samples <= MAX_SAMPLES;
}

static bool
is_empty(const struct gputop_gl_image *image)
{
	return !image->width || !image->height || !image->depth;
}

/* Drivers make room for a whole cube with its first face. */
static void
set_largest(struct storage *storage, GLenum target, struct gputop_gl_image image)
{
	if (target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
		target = GL_TEXTURE_CUBE_MAP;
	if (target)
		storage->target = (uint16_t)target;
	if (storage->target == GL_TEXTURE_CUBE_MAP)
		image.depth = 6;
	if (storage->target == GL_TEXTURE_1D_ARRAY) {
		image.depth = image.height;
		image.height = 1;
	}
	storage->format = (uint16_t)(image.format - gputop_gl_formats);
	storage->width = (uint16_t)image.width;
	storage->height = (uint16_t)image.height;
	storage->depth = (uint16_t)image.depth;
	storage->samples = (uint16_t)(image.samples ? image.samples : 1);
}

/*
 * Takes the lock, whatever it returns. A compatibility context lets a program use names that it
 * never generated, so this adds the object if need be.
 */
static struct gputop_object *
lock_mutable(struct gputop_gl_objects *objects, enum gputop_object_kind kind, GLuint name)
{
	gputop_gl_lock(objects);
	struct gputop_object *object =
		name ? gputop_ledger_add(gputop_gl_key(objects, kind, name)) : NULL;

	return object && !(storage_of(object).flags & IS_IMMUTABLE) ? object : NULL;
}

void
gputop_gl_made_textures(struct gputop_gl_objects *objects, GLenum target, GLsizei count,
			const GLuint *names)
{
	for (GLsizei i = 0; names && i < count; i++) {
		struct gputop_object *object =
			lock_mutable(objects, GPUTOP_OBJECT_TEXTURE, names[i]);

		if (object && !object->bytes)
			store(object, (struct storage){ .target = (uint16_t)target });
		gputop_ledger_unlock();
	}
}

static void
add_smaller_levels(struct storage *storage)
{
	if (storage->levels)
		storage->levels |= (uint16_t)(ALL_LEVELS << __builtin_ctz(storage->levels));
}

static void
drop_level(struct storage *storage, int level)
{
	unsigned before = storage->levels;

	storage->levels &= (uint16_t) ~(1U << level);
	for (int i = before ? __builtin_ctz(before) : 0;
	     storage->levels && i < __builtin_ctz(storage->levels); i++)
		if (!shrink(storage))
			storage->levels = 0;
}

void
gputop_gl_texture_level(struct gputop_gl_objects *objects, struct gputop_gl_ref texture,
			GLint level, struct gputop_gl_image image)
{
	if ((unsigned)level >= MAX_LEVELS || !is_possible(&image))
		return;

	struct gputop_object *object =
		lock_mutable(objects, GPUTOP_OBJECT_TEXTURE, gputop_gl_resolve(objects, texture));
	if (object) {
		struct storage storage = storage_of(object);

		if (is_empty(&image)) {
			drop_level(&storage, level);
		} else {
			if (!(storage.levels & ((1U << level) - 1)))
				set_largest(&storage, texture.target, image);
			storage.levels |= (uint16_t)(1U << level);
		}
		if (object->handle == objects->wants_mipmaps) {
			storage.flags |= GETS_MIPMAPS;
			objects->wants_mipmaps = 0;
		}
		if (storage.flags & GETS_MIPMAPS)
			add_smaller_levels(&storage);
		store(object, storage);
	}
	gputop_ledger_unlock();
}

void
gputop_gl_texture_storage(struct gputop_gl_objects *objects, struct gputop_gl_ref texture,
			  GLsizei levels, struct gputop_gl_image image)
{
	if (levels < 1 || levels > MAX_LEVELS || !is_possible(&image) || is_empty(&image))
		return;

	struct gputop_object *object =
		lock_mutable(objects, GPUTOP_OBJECT_TEXTURE, gputop_gl_resolve(objects, texture));
	if (object) {
		struct storage storage = { IS_IMMUTABLE, storage_of(object).target,
					   .levels = (uint16_t)((1U << levels) - 1) };

		set_largest(&storage, texture.target, image);
		store(object, storage);
	}
	gputop_ledger_unlock();
}

void
gputop_gl_texture_mipmaps(struct gputop_gl_objects *objects, struct gputop_gl_ref texture)
{
	struct gputop_object *object =
		lock_mutable(objects, GPUTOP_OBJECT_TEXTURE, gputop_gl_resolve(objects, texture));

	if (object) {
		struct storage storage = storage_of(object);

		add_smaller_levels(&storage);
		store(object, storage);
	}
	gputop_ledger_unlock();
}

void
gputop_gl_renderbuffer_storage(struct gputop_gl_objects *objects, GLuint name,
			       struct gputop_gl_image image)
{
	struct gputop_object *object = lock_mutable(objects, GPUTOP_OBJECT_RENDERBUFFER, name);

	if (object && is_possible(&image)) {
		struct storage storage = { .levels = !is_empty(&image) };

		set_largest(&storage, GL_RENDERBUFFER, image);
		store(object, storage);
	}
	gputop_ledger_unlock();
}

void
gputop_gl_buffer_storage(struct gputop_gl_objects *objects, struct gputop_gl_ref buffer,
			 int64_t bytes, bool is_immutable)
{
	GLuint name = gputop_gl_resolve(objects, buffer);
	struct gputop_object *object = lock_mutable(objects, GPUTOP_OBJECT_BUFFER, name);

	if (object && bytes >= 0) {
		memcpy(object->words, &(struct storage){ is_immutable ? IS_IMMUTABLE : 0 },
		       sizeof(object->words));
		gputop_ledger_place(object, &(struct gputop_shape){ 0 }, bytes);
		objects->recent_buffers[name % GPUTOP_RECENT_BUFFERS] = object;
	}
	gputop_ledger_unlock();
}
