#include "model/memory/sources.h"

#include "model/text.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define MAX_STAGE_BYTES 64U
#define BYTES_PER_ITEM 256U /* so that empty texts reach the limit too */

bool
gputop_shader_sources_add(struct gputop_shader_sources *sources, uint64_t hash, const char *stage,
			  const char *text)
{
	size_t length = strlen(text), known = sources->hashes.count;

	if (length + BYTES_PER_ITEM > GPUTOP_MAX_SOURCES_BYTES - sources->bytes)
		return false;
	if (gputop_index_add(&sources->hashes, &hash, sizeof(hash)) == known)
		*GPUTOP_APPEND(sources->firsts, known) = sources->count;
	else if (sources->items[sources->count - 1].hash != hash)
		return false;
	sources->bytes += length + BYTES_PER_ITEM;
	*GPUTOP_APPEND(sources->items, sources->count) =
		(struct gputop_shader_source){ hash, gputop_text_clean(stage, MAX_STAGE_BYTES),
					       gputop_text_clean(text, length) };
	return true;
}

const struct gputop_shader_source *
gputop_shader_sources_find(const struct gputop_shader_sources *sources, uint64_t hash,
			   size_t *count)
{
	uint32_t number = gputop_index_find(&sources->hashes, &hash, sizeof(hash));

	*count = 0;
	if (number == GPUTOP_NONE)
		return NULL;
	*count = (number + 1 < sources->hashes.count ? sources->firsts[number + 1]
						     : sources->count) -
		 sources->firsts[number];
	return &sources->items[sources->firsts[number]];
}

void
gputop_shader_sources_free(struct gputop_shader_sources *sources)
{
	for (size_t i = 0; i < sources->count; i++) {
		free(sources->items[i].stage);
		free(sources->items[i].text);
	}
	free(sources->items);
	free(sources->firsts);
	gputop_index_free(&sources->hashes);
}
