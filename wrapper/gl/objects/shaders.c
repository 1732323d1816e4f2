/* What shaders, programs and pipelines are made of, and how long that took. */
#include "util/clock.h"
#include "util/hash.h"
#include "wrapper/core/settings.h"
#include "wrapper/gl/objects/private.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PARTS 64U

_Atomic uint32_t gputop_gl_shader_generation;

/* It outlives its object while it is a part of another, as GL's own does. */
struct build {
	uint32_t users;
	GLuint name;          /* once it is a part */
	GLenum type;          /* of a shader */
	uint64_t source_hash; /* of a shader's source as it is now */
	uint64_t hash;        /* as it was last compiled or linked; 0 before that */
	int64_t ns;           /* a shader's goes to the first program that links it */
	bool is_awaited;
	char *source; /* under --shader-source */
	uint32_t part_count;
	struct build **parts; /* a program's shaders; a pipeline's program or NULL for each stage */
};

static const struct {
	GLenum type;
	GLbitfield bit;
	const char *name;
} stages[] = {
	{ GL_VERTEX_SHADER, GL_VERTEX_SHADER_BIT, "vertex" },
	{ GL_TESS_CONTROL_SHADER, GL_TESS_CONTROL_SHADER_BIT, "tessellation control" },
	{ GL_TESS_EVALUATION_SHADER, GL_TESS_EVALUATION_SHADER_BIT, "tessellation evaluation" },
	{ GL_GEOMETRY_SHADER, GL_GEOMETRY_SHADER_BIT, "geometry" },
	{ GL_TASK_SHADER_NV, GL_TASK_SHADER_BIT_NV, "task" },
	{ GL_MESH_SHADER_NV, GL_MESH_SHADER_BIT_NV, "mesh" },
	{ GL_FRAGMENT_SHADER, GL_FRAGMENT_SHADER_BIT, "fragment" },
	{ GL_COMPUTE_SHADER, GL_COMPUTE_SHADER_BIT, "compute" },
};

static const char *
stage_name(GLenum type)
{
	for (size_t i = 0; i < GPUTOP_COUNT(stages); i++)
		if (stages[i].type == type)
			return stages[i].name;
	return "unknown";
}

static void
release(struct build *build)
{
	if (!build || --build->users > 0)
		return;
	for (uint32_t i = 0; i < build->part_count; i++)
		release(build->parts[i]);
	free(build->parts);
	free(build->source);
	free(build);
}

static struct build *
build_of(struct gputop_object *object)
{
	if (object && !object->data && (object->data = calloc(1, sizeof(struct build))))
		((struct build *)object->data)->users = 1;
	return object ? object->data : NULL;
}

/* Returns NULL if there is no such object, or no memory. */
static struct build *
find(const struct gputop_gl_objects *objects, enum gputop_object_kind kind, GLuint name)
{
	return build_of(gputop_ledger_find(gputop_gl_key(objects, kind, name)));
}

static struct build *
add(const struct gputop_gl_objects *objects, enum gputop_object_kind kind, GLuint name)
{
	return name ? build_of(gputop_ledger_add(gputop_gl_key(objects, kind, name))) : NULL;
}

/* Parts are summed, so that the order of attaching does not count. */
static uint64_t
part_hash(const struct build *part)
{
	return gputop_hash(gputop_hash(GPUTOP_HASH_START, &part->hash, sizeof(part->hash)),
			   &part->type, sizeof(part->type));
}

void
gputop_gl_made_shader(struct gputop_gl_objects *objects, GLuint shader, GLenum type)
{
	gputop_gl_lock(objects);
	struct build *build = add(objects, GPUTOP_OBJECT_SHADER, shader);
	if (build)
		build->type = type;
	gputop_ledger_unlock();
}

static size_t
length_of(const GLchar *const *strings, const GLint *lengths, GLsizei i)
{
	return lengths && lengths[i] >= 0 ? strnlen(strings[i], (size_t)lengths[i])
					  : strlen(strings[i]);
}

static size_t
set_source(struct build *shader, GLsizei count, const GLchar *const *strings, const GLint *lengths)
{
	size_t total = 0;

	shader->source_hash = GPUTOP_HASH_START;
	for (GLsizei i = 0; i < count; i++) {
		if (!strings || !strings[i]) {
			count = i;
			break;
		}

		size_t length = length_of(strings, lengths, i);
		shader->source_hash = gputop_hash(shader->source_hash, strings[i], length);
		total += length;
	}
	free(shader->source);
	shader->source = gputop_settings()->shader_source ? calloc(total + 1, 1) : NULL;

	char *end = shader->source;
	for (GLsizei i = 0; end && i < count; i++)
		end = mempcpy(end, strings[i], length_of(strings, lengths, i));
	return total;
}

int64_t
gputop_gl_shader_source(struct gputop_gl_objects *objects, GLuint shader, GLsizei count,
			const GLchar *const *strings, const GLint *lengths)
{
	gputop_gl_lock(objects);
	struct build *build = find(objects, GPUTOP_OBJECT_SHADER, shader);
	int64_t bytes =
		build ? (int64_t)set_source(build, count, strings, lengths) : GPUTOP_UNKNOWN;
	gputop_ledger_unlock();
	return bytes;
}

/* A binary can be large, so it is read without the lock. */
static uint64_t
hash_binary(struct gputop_gl_objects *objects, enum gputop_object_kind kind, GLuint name,
	    const void *binary, GLsizei length)
{
	gputop_gl_lock(objects);
	bool is_readable = find(objects, kind, name) && binary && length > 0;
	gputop_ledger_unlock();
	return gputop_hash(GPUTOP_HASH_START, binary, is_readable ? (size_t)length : 0);
}

void
gputop_gl_shader_binary(struct gputop_gl_objects *objects, GLsizei count, const GLuint *shaders,
			const void *binary, GLsizei length)
{
	if (!shaders || count < 1)
		return;

	uint64_t hash = hash_binary(objects, GPUTOP_OBJECT_SHADER, shaders[0], binary, length);
	gputop_gl_lock(objects);
	for (GLsizei i = 0; i < count; i++) {
		struct build *build = find(objects, GPUTOP_OBJECT_SHADER, shaders[i]);

		if (!build)
			continue;
		build->hash = build->source_hash = hash;
		free(build->source);
		build->source = NULL;
	}
	gputop_ledger_unlock();
}

static void
built(struct build *build, uint64_t hash, int64_t ns)
{
	build->hash = hash;
	build->ns = ns;
	build->is_awaited = false;
}

void
gputop_gl_shader_compiled(struct gputop_gl_objects *objects, GLuint shader, int64_t ns)
{
	gputop_gl_shader_specialized(objects, shader, NULL, 0, NULL, NULL, ns);
}

void
gputop_gl_shader_specialized(struct gputop_gl_objects *objects, GLuint shader, const GLchar *entry,
			     GLuint count, const GLuint *indexes, const GLuint *values, int64_t ns)
{
	size_t size = indexes && values ? count * sizeof(GLuint) : 0;

	gputop_gl_lock(objects);
	struct build *build = find(objects, GPUTOP_OBJECT_SHADER, shader);
	if (build) {
		uint64_t hash = gputop_hash(build->source_hash, entry, entry ? strlen(entry) : 0);

		built(build, gputop_hash(gputop_hash(hash, indexes, size), values, size), ns);
	}
	gputop_ledger_unlock();
}

/* Returns the count if it is not a part. */
static uint32_t
position_of(const struct build *whole, const struct build *part)
{
	uint32_t i = 0;

	while (i < whole->part_count && whole->parts[i] != part)
		i++;
	return i;
}

static void
attach(struct build *program, struct build *shader)
{
	if (program->part_count == MAX_PARTS || position_of(program, shader) < program->part_count)
		return;

	struct build **parts = realloc(program->parts, (program->part_count + 1) * sizeof(*parts));
	if (!parts)
		return;
	program->parts = parts;
	parts[program->part_count++] = shader;
	shader->users++;
}

void
gputop_gl_shader_attached(struct gputop_gl_objects *objects, GLuint program, GLuint shader)
{
	gputop_gl_lock(objects);
	struct build *whole = find(objects, GPUTOP_OBJECT_PROGRAM, program);
	struct build *part = find(objects, GPUTOP_OBJECT_SHADER, shader);
	if (whole && part) {
		part->name = shader;
		attach(whole, part);
	}
	gputop_ledger_unlock();
}

/* By name, as a deleted shader stays attached, and has left the ledger. */
void
gputop_gl_shader_detached(struct gputop_gl_objects *objects, GLuint program, GLuint shader)
{
	gputop_gl_lock(objects);
	struct build *whole = find(objects, GPUTOP_OBJECT_PROGRAM, program);
	for (uint32_t i = 0; whole && i < whole->part_count; i++) {
		if (whole->parts[i]->name != shader)
			continue;
		release(whole->parts[i]);
		whole->parts[i] = whole->parts[--whole->part_count];
		break;
	}
	gputop_ledger_unlock();
}

/* A program that is built again and again must not use up the room for source. */
static bool
is_unsent(uint64_t hash)
{
	static uint64_t sent[4096];
	uint64_t *slot = &sent[hash % GPUTOP_COUNT(sent)];

	if (!gputop_settings()->shader_source || *slot == hash)
		return false;
	*slot = hash;
	return true;
}

static void
link_shaders(struct build *program, struct build *const *shaders, uint32_t count, int64_t ns)
{
	uint64_t hash = GPUTOP_HASH_START;

	for (uint32_t i = 0; i < count; i++) {
		hash += part_hash(shaders[i]);
		ns += shaders[i]->ns;
		shaders[i]->ns = 0;
	}
	built(program, hash, ns);
	gputop_gl_shader_generation++;
	if (!is_unsent(hash))
		return;
	for (uint32_t i = 0; i < count; i++)
		if (shaders[i]->source)
			gputop_ledger_send_source(hash, stage_name(shaders[i]->type),
						  shaders[i]->source);
}

void
gputop_gl_program_linked(struct gputop_gl_objects *objects, GLuint program, int64_t ns)
{
	gputop_gl_lock(objects);
	struct build *build = find(objects, GPUTOP_OBJECT_PROGRAM, program);
	if (build)
		link_shaders(build, build->parts, build->part_count, ns);
	gputop_ledger_unlock();
}

void
gputop_gl_program_binary(struct gputop_gl_objects *objects, GLuint program, const void *binary,
			 GLsizei length, int64_t ns)
{
	uint64_t hash = hash_binary(objects, GPUTOP_OBJECT_PROGRAM, program, binary, length);

	gputop_gl_lock(objects);
	struct build *build = find(objects, GPUTOP_OBJECT_PROGRAM, program);
	if (build)
		built(build, hash, ns);
	gputop_gl_shader_generation++;
	gputop_ledger_unlock();
}

void
gputop_gl_made_shader_program(struct gputop_gl_objects *objects, GLuint program, GLenum type,
			      GLsizei count, const GLchar *const *strings, int64_t ns)
{
	gputop_gl_lock(objects);
	struct build *build = add(objects, GPUTOP_OBJECT_PROGRAM, program);
	if (build) {
		struct build shader = { .type = type };

		set_source(&shader, count, strings, NULL);
		shader.hash = shader.source_hash;
		link_shaders(build, &(struct build *){ &shader }, 1, ns);
		free(shader.source);
	}
	gputop_ledger_unlock();
}

void
gputop_gl_build_awaited(struct gputop_gl_objects *objects, GLuint shader_or_program, int64_t ns)
{
	gputop_gl_lock(objects);
	struct build *build = find(objects, GPUTOP_OBJECT_PROGRAM, shader_or_program);
	if (!build)
		build = find(objects, GPUTOP_OBJECT_SHADER, shader_or_program);
	if (build && build->hash && !build->is_awaited) {
		build->ns += ns;
		build->is_awaited = true;
		gputop_gl_shader_generation++;
	}
	gputop_ledger_unlock();
}

void
gputop_gl_pipeline_stages(struct gputop_gl_objects *objects, GLuint pipeline, GLbitfield bits,
			  GLuint program)
{
	gputop_gl_lock(objects);
	struct build *whole = find(objects, GPUTOP_OBJECT_PIPELINE, pipeline);
	struct build *part = find(objects, GPUTOP_OBJECT_PROGRAM, program);
	if (whole && !whole->parts && (whole->parts = calloc(GPUTOP_COUNT(stages), sizeof(part))))
		whole->part_count = GPUTOP_COUNT(stages);
	for (uint32_t i = 0; whole && whole->parts && i < whole->part_count; i++) {
		if (!(bits & stages[i].bit) || whole->parts[i] == part)
			continue;
		release(whole->parts[i]);
		whole->parts[i] = part;
		if (part) {
			part->users++;
			part->name = program;
		}
		gputop_gl_shader_generation++;
	}
	gputop_ledger_unlock();
}

static void
name_identity(struct gputop_shader_identity *identity, const char *label)
{
	identity->is_label = *label;
	if (*label)
		snprintf(identity->name, sizeof(identity->name), "%s", label);
	else
		snprintf(identity->name, sizeof(identity->name), "%08" PRIx32,
			 (uint32_t)(identity->hash >> 32));
}

/* A pipeline with no label of its own is "skin + water", if all of its programs have one. */
static void
identify_pipeline(const struct gputop_gl_objects *objects, GLuint name,
		  struct gputop_shader_identity *identity)
{
	const struct gputop_object *object =
		gputop_ledger_find(gputop_gl_key(objects, GPUTOP_OBJECT_PIPELINE, name));
	const struct build *pipeline = object ? object->data : NULL;
	const struct build *programs[GPUTOP_COUNT(stages)];
	char labels[GPUTOP_OBJECT_LABEL_BYTES] = "";
	size_t count = 0, labelled = 0;
	int64_t build_ns = 0;

	for (uint32_t i = 0; pipeline && i < pipeline->part_count; i++) {
		const struct build *program = pipeline->parts[i];

		if (!program || position_of(pipeline, program) < i)
			continue;

		const struct gputop_object *part = gputop_ledger_find(
			gputop_gl_key(objects, GPUTOP_OBJECT_PROGRAM, program->name));
		const char *label = part && part->data == program ? gputop_ledger_label(part) : "";
		size_t length = strlen(labels);

		if (*label && snprintf(labels + length, sizeof(labels) - length, "%s%s",
				       length ? " + " : "", label) > 0)
			labelled++;
		identity->hash += part_hash(program);
		build_ns += program->ns;
		programs[count++] = program;
	}
	if (count == 0)
		return;
	identity->build_ns = build_ns;
	name_identity(identity, object->label       ? gputop_ledger_label(object)
				: labelled == count ? labels
						    : "");
	for (size_t i = is_unsent(identity->hash) ? 0 : count; i < count; i++)
		gputop_ledger_share_source(identity->hash, programs[i]->hash);
}

static void
identify_built(const struct gputop_object *object, struct gputop_shader_identity *identity)
{
	const struct build *build = object->data;

	identity->hash = build->hash;
	identity->build_ns = build->ns;
	name_identity(identity, gputop_ledger_label(object));
}

/* A program that is deleted while in use goes on drawing, so the last few are remembered. */
static struct deleted_program {
	struct gputop_object_key key;
	struct gputop_shader_identity identity;
} deleted[64];

void
gputop_gl_release_build(struct gputop_object *object)
{
	if (!gputop_gl_is_build(object->kind))
		return;
	if (object->kind == GPUTOP_OBJECT_PROGRAM && object->data) {
		struct deleted_program *slot = &deleted[object->handle % GPUTOP_COUNT(deleted)];

		slot->key = (struct gputop_object_key){ object->handle, object->owner };
		identify_built(object, &slot->identity);
	}
	release(object->data);
	gputop_gl_shader_generation += object->kind != GPUTOP_OBJECT_SHADER;
}

static void
identify_program(struct gputop_object_key key, struct gputop_shader_identity *identity)
{
	const struct gputop_object *object = gputop_ledger_find(key);
	const struct deleted_program *slot = &deleted[key.handle % GPUTOP_COUNT(deleted)];

	if (object && object->data)
		identify_built(object, identity);
	else if (slot->key.handle == key.handle && slot->key.owner == key.owner)
		*identity = slot->identity;
	if (identity->hash)
		return;

	/* It was built unseen, or not at all. */
	*identity = (struct gputop_shader_identity){
		gputop_hash(GPUTOP_HASH_START, &key.handle, sizeof(key.handle)), GPUTOP_UNKNOWN
	};
	snprintf(identity->name, sizeof(identity->name), "program %" PRIu64, key.handle);
}

void
gputop_gl_identify_shader(struct gputop_gl_objects *objects, GLuint program, GLuint pipeline,
			  struct gputop_shader_identity *identity)
{
	*identity = (struct gputop_shader_identity){ 0, GPUTOP_UNKNOWN, "fixed function" };
	if (!program && !pipeline)
		return;

	gputop_gl_lock(objects);
	if (program)
		identify_program(gputop_gl_key(objects, GPUTOP_OBJECT_PROGRAM, program), identity);
	else
		identify_pipeline(objects, pipeline, identity);
	gputop_ledger_unlock();
}

void
gputop_gl_describe_build(const struct gputop_object *object, char text[GPUTOP_OBJECT_TEXT_BYTES])
{
	const struct build *build = object->data;
	struct gputop_shader_identity identity = { .hash = build ? build->hash : 0 };

	if (build && !build->hash)
		identity.hash = build->source_hash;
	name_identity(&identity, gputop_ledger_label(object));
	if (object->kind == GPUTOP_OBJECT_SHADER && build)
		snprintf(text, GPUTOP_OBJECT_TEXT_BYTES, "%s shader %s", stage_name(build->type),
			 identity.name);
	else
		snprintf(text, GPUTOP_OBJECT_TEXT_BYTES, "%s %s", gputop_object_noun(object->kind),
			 identity.name);
}
