#include "wrapper/vulkan/map.h"

#include "util/clock.h"

#include <stdlib.h>

/* A node that is being filled in. No handle has this value. */
#define CLAIMED UINT64_MAX

bool
gputop_vk_map_add(struct gputop_vk_map *map, uint64_t key, void *value)
{
	struct gputop_vk_map_node *_Atomic *bucket = &map->buckets[gputop_vk_map_bucket(key)];
	struct gputop_vk_map_node *node;

	for (node = *bucket; node; node = node->next) {
		uint64_t empty = 0;

		if (node->key == 0 && atomic_compare_exchange_strong(&node->key, &empty, CLAIMED)) {
			node->value = value;
			node->key = key;
			return true;
		}
	}

	node = malloc(sizeof(*node));
	if (!node)
		return false;
	atomic_init(&node->key, key);
	node->value = value;
	node->next = *bucket;
	while (!atomic_compare_exchange_weak(bucket, &node->next, node))
		continue;
	return true;
}

void *
gputop_vk_map_remove(struct gputop_vk_map *map, uint64_t key)
{
	for (struct gputop_vk_map_node *node = map->buckets[gputop_vk_map_bucket(key)]; node;
	     node = node->next) {
		uint64_t expected = key;

		if (node->key == key &&
		    atomic_compare_exchange_strong(&node->key, &expected, CLAIMED)) {
			void *value = node->value;

			node->key = 0;
			return value;
		}
	}
	return NULL;
}

void
gputop_vk_map_free(struct gputop_vk_map *map, void (*release)(void *value))
{
	for (size_t i = 0; i < GPUTOP_COUNT(map->buckets); i++) {
		for (struct gputop_vk_map_node *node = map->buckets[i], *next; node; node = next) {
			next = node->next;
			if (node->key && release)
				release(node->value);
			free(node);
		}
	}
}
