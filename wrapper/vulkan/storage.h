/* The layer's own memory. Unlike util/memory.h, it never ends the program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Makes room for `needed` items in an array from malloc. Returns false if there is no memory. */
bool gputop_vk_grow(void *items, uint32_t *capacity, uint32_t needed, size_t item_size);
#define GPUTOP_VK_RESERVE(items, capacity, needed)                                                 \
	((needed) <= (capacity) || gputop_vk_grow(&(items), &(capacity), needed, sizeof(*(items))))

/* Zeroed memory for a large structure, which costs only the pages that are touched; or NULL. */
void *gputop_vk_pages_new(size_t size);
void gputop_vk_pages_free(void *pages, size_t size);
