/* Numbers distinct keys from 0 in order of arrival. A zeroed struct is an empty index. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define GPUTOP_NONE UINT32_MAX

struct gputop_index {
	struct gputop_index_key *keys;
	uint32_t count;
	uint32_t *slots;
	uint32_t slot_count;
};

/* Returns the key's number, which is the old count if the key is new. The key is copied. */
uint32_t gputop_index_add(struct gputop_index *index, const void *key, size_t size);

/* Returns the key's number, or GPUTOP_NONE. */
uint32_t gputop_index_find(const struct gputop_index *index, const void *key, size_t size);

/* Returns the copy of a key, with a NUL after it. It stays in place until the index is freed. */
const void *gputop_index_key(const struct gputop_index *index, uint32_t number);

void gputop_index_free(struct gputop_index *index);
