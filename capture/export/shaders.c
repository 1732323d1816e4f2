/* The source that --shader-source kept, as a file for each stage of each shader. */
#include "capture/draft.h"
#include "capture/export.h"
#include "model/compare/measure.h"
#include "model/memory/memory.h"
#include "util/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_NAME_BYTES 100

/* As glslang and editors know them. */
static const char *
extension_of(const char *stage)
{
	static const char *const extensions[][2] = {
		{ "vertex", "vert" },   { "tessellation control", "tesc" },
		{ "geometry", "geom" }, { "tessellation evaluation", "tese" },
		{ "fragment", "frag" }, { "compute", "comp" },
		{ "task", "task" },     { "mesh", "mesh" },
	};

	for (size_t i = 0; i < GPUTOP_COUNT(extensions); i++) {
		if (strcmp(stage, extensions[i][0]) == 0)
			return extensions[i][1];
	}
	return "txt";
}

/* Returns the shader's name in the reports, or NULL if no context of the process has it. */
static const char *
find_name(const struct gputop_export *export, uint64_t hash)
{
	for (size_t i = 0; i < export->session->context_count; i++) {
		const struct gputop_context *context = export->session->contexts[i];
		uint32_t index = gputop_index_find(&context->shader_index, &hash, sizeof(hash));

		if (index != GPUTOP_NONE && gputop_process_matches(context, export->process))
			return context->shaders[index].name;
	}
	return NULL;
}

/*
 * Returns "water-1a2b3c4d.frag", to be freed. A label is the program's text, so only its plainest
 * characters reach a path. Names that are `taken` get a number: a stage can be built from several.
 */
static char *
name_file(const char *label, const struct gputop_shader_source *source, struct gputop_index *taken)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
	char *hash = gputop_format("%08" PRIx64, source->hash >> 32);
	char *stem = label && strcmp(label, hash) != 0
			     ? gputop_format("%.*s-", MAX_NAME_BYTES, label)
			     : gputop_strdup("");
	char *name = NULL;

	for (char *next = stem; next[0] && next[1]; next++) {
		if (!strchr(plain, *next))
			*next = '_';
	}
	for (uint32_t copy = 1, count = taken->count; taken->count == count; copy++) {
		const char *extension = extension_of(source->stage);

		free(name);
		name = copy == 1 ? gputop_format("%s%s.%s", stem, hash, extension)
				 : gputop_format("%s%s-%u.%s", stem, hash, copy, extension);
		gputop_index_add(taken, name, strlen(name));
	}
	free(stem);
	free(hash);
	return name;
}

static int
write_file(const char *folder, const char *name, const char *text, struct gputop_error *error)
{
	char *path = gputop_format("%s/%s", folder, name);
	struct gputop_draft draft;
	int result = gputop_draft_open(&draft, path, error);

	if (result == 0 && dprintf(draft.fd, "%s", text) < 0)
		result = gputop_fail(error, -errno, "cannot write %s: %s", path, strerror(errno));
	if (result == 0)
		result = gputop_draft_place(&draft, error);
	gputop_draft_close(&draft);
	free(path);
	return result;
}

static int
end(struct gputop_export *export, struct gputop_error *error)
{
	const struct gputop_shader_sources *sources = &export->session->memory->sources;
	struct gputop_index taken = { 0 };
	int result = 0;

	for (size_t i = 0; result == 0 && i < sources->count; i++) {
		const char *label = find_name(export, sources->items[i].hash);

		if (!label && export->process)
			continue;
		if (!taken.count && mkdir(export->folder, ACCESSPERMS) != 0 && errno != EEXIST)
			return gputop_fail(error, -errno, "cannot make %s: %s", export->folder,
					   strerror(errno));

		char *name = name_file(label, &sources->items[i], &taken);
		result = write_file(export->folder, name, sources->items[i].text, error);
		if (result == 0)
			fprintf(export->out, "%s\n", name);
		free(name);
	}
	if (!taken.count)
		result = gputop_fail(error, -ENODATA, "%s has no shader source%s", export->path,
				     sources->count ? " of that process"
						    : ": record with --shader-source");
	gputop_index_free(&taken);
	return result;
}

const struct gputop_exporter gputop_shaders_exporter = {
	.name = "shaders",
	.to_folder = true,
	.end = end,
};
