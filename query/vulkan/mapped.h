/* A buffer of the layer's own that the host and the GPU both use. */
#pragma once

#include "query/vulkan/api.h"

/* Zeroed, it has none. */
struct gputop_vk_mapped {
	VkBuffer buffer;
	VkDeviceMemory memory;
	void *bytes;
	size_t size;
};

/* It can be copied to and from. Returns false, and leaves it zeroed, if it cannot be made. */
bool gputop_vk_mapped_make(struct gputop_vk_mapped *mapped, const struct gputop_vk_api *api,
			   const VkPhysicalDeviceMemoryProperties *memory, size_t size);
void gputop_vk_mapped_free(struct gputop_vk_mapped *mapped, const struct gputop_vk_api *api);
