#include "util/index.h"

#include "util/hash.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

struct gputop_index_key {
	void *bytes;
	size_t size;
	uint64_t hash;
};

/* Folded so that the low bits, which pick the slot, depend on all the rest. */
static uint64_t
hash_of(const void *key, size_t size)
{
	uint64_t hash = gputop_hash(GPUTOP_HASH_START, key, size);

	return hash ^ hash >> 32;
}

/* Returns the slot that holds the key's number, or the empty one where it belongs. */
static uint32_t *
slot_of(const struct gputop_index *index, const void *key, size_t size, uint64_t hash)
{
	for (uint64_t probe = hash;; probe++) {
		uint32_t *slot = &index->slots[probe & (index->slot_count - 1)];

		if (*slot == GPUTOP_NONE)
			return slot;

		const struct gputop_index_key *known = &index->keys[*slot];
		if (known->hash == hash && known->size == size &&
		    (!size || !memcmp(known->bytes, key, size)))
			return slot;
	}
}

static void
grow_slots(struct gputop_index *index)
{
	index->slot_count = index->slot_count ? index->slot_count * 2 : 8;
	index->slots = gputop_realloc(index->slots, index->slot_count, sizeof(*index->slots));
	memset(index->slots, 0xff, index->slot_count * sizeof(*index->slots));
	for (uint32_t i = 0; i < index->count; i++) {
		const struct gputop_index_key *key = &index->keys[i];

		*slot_of(index, key->bytes, key->size, key->hash) = i;
	}
}

uint32_t
gputop_index_add(struct gputop_index *index, const void *key, size_t size)
{
	if (index->count >= index->slot_count / 2)
		grow_slots(index);

	uint64_t hash = hash_of(key, size);
	uint32_t *slot = slot_of(index, key, size, hash);
	if (*slot == GPUTOP_NONE) {
		*slot = index->count;

		struct gputop_index_key *copy = GPUTOP_APPEND(index->keys, index->count);
		*copy = (struct gputop_index_key){ gputop_alloc(size + 1, 1), size, hash };
		if (size)
			memcpy(copy->bytes, key, size);
	}
	return *slot;
}

uint32_t
gputop_index_find(const struct gputop_index *index, const void *key, size_t size)
{
	return index->count ? *slot_of(index, key, size, hash_of(key, size)) : GPUTOP_NONE;
}

const void *
gputop_index_key(const struct gputop_index *index, uint32_t number)
{
	return index->keys[number].bytes;
}

void
gputop_index_free(struct gputop_index *index)
{
	for (uint32_t i = 0; i < index->count; i++)
		free(index->keys[i].bytes);
	free(index->keys);
	free(index->slots);
	*index = (struct gputop_index){ 0 };
}
