/* The text of shaders, as --shader-source keeps it. */
#pragma once

#include "util/index.h"

#include <stdbool.h>

#define GPUTOP_MAX_SOURCES_BYTES (64U << 20) /* of a whole run */

struct gputop_shader_source {
	uint64_t hash; /* of the program or pipeline, which has one of these for each stage */
	char *stage;   /* "vertex", "fragment", ... */
	char *text;
};

/* A zeroed struct is empty. */
struct gputop_shader_sources {
	struct gputop_shader_source *items; /* those of one hash are side by side */
	size_t count;
	size_t fresh; /* the first that the session's consumers have not seen */
	size_t bytes;
	struct gputop_index hashes;
	size_t *firsts; /* by the hash's number */
};

/*
 * Copies the texts as valid UTF-8. Returns false past the limit, and for a hash that is known but
 * is not the last one added.
 */
bool gputop_shader_sources_add(struct gputop_shader_sources *sources, uint64_t hash,
			       const char *stage, const char *text);

/* Returns a shader's stages, good until more are added. `count` is 0 if it has none. */
const struct gputop_shader_source *
gputop_shader_sources_find(const struct gputop_shader_sources *sources, uint64_t hash,
			   size_t *count);

void gputop_shader_sources_free(struct gputop_shader_sources *sources);
