#include "wrapper/vulkan/storage.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

bool
gputop_vk_grow(void *items, uint32_t *capacity, uint32_t needed, size_t item_size)
{
	uint32_t larger = needed > 2 * *capacity ? needed + 3 : 2 * *capacity;
	void *memory;

	memcpy(&memory, items, sizeof(memory));
	memory = reallocarray(memory, larger, item_size);
	if (!memory)
		return false;
	memcpy(items, &memory, sizeof(memory));
	*capacity = larger;
	return true;
}

void *
gputop_vk_pages_new(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return pages == MAP_FAILED ? NULL : pages;
}

void
gputop_vk_pages_free(void *pages, size_t size)
{
	munmap(pages, size);
}
