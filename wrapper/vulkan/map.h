/*
 * Finds the layer's state for a handle, without a lock. Vulkan forbids destroying an object that
 * another thread uses, so only the map's own nodes need care: they are emptied and used again,
 * but never unlinked.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPUTOP_VK_MAP_BITS 13

struct gputop_vk_map_node {
	_Alignas(8) _Atomic uint64_t key; /* 0: empty */
	void *value;
	struct gputop_vk_map_node *next;
};

/* Zeroed, it is empty. */
struct gputop_vk_map {
	struct gputop_vk_map_node *_Atomic buckets[1U << GPUTOP_VK_MAP_BITS];
};

static inline size_t
gputop_vk_map_bucket(uint64_t key)
{
	return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - GPUTOP_VK_MAP_BITS));
}

/* Returns NULL if there is none. A key is never 0. */
static inline void *
gputop_vk_map_find(struct gputop_vk_map *map, uint64_t key)
{
	struct gputop_vk_map_node *node = atomic_load_explicit(
		&map->buckets[gputop_vk_map_bucket(key)], memory_order_acquire);

	for (; __builtin_expect(node != NULL, 1); node = node->next) {
		if (__builtin_expect(atomic_load_explicit(&node->key, memory_order_acquire) == key,
				     1))
			return node->value;
	}
	return NULL;
}

/* Returns false if there is no memory. Any thread may add and remove. */
bool gputop_vk_map_add(struct gputop_vk_map *map, uint64_t key, void *value);

/* Returns the value that the key had, or NULL. */
void *gputop_vk_map_remove(struct gputop_vk_map *map, uint64_t key);

/* `release` is optional. */
void gputop_vk_map_free(struct gputop_vk_map *map, void (*release)(void *value));
