#include "query/vulkan/mapped.h"

/* Vulkan promises a coherent type for every buffer. A cached one is faster to read. */
static uint32_t
choose_memory_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed)
{
	const VkMemoryPropertyFlags needed =
		VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
	uint32_t chosen = UINT32_MAX;

	for (uint32_t type = 0; type < memory->memoryTypeCount; type++) {
		VkMemoryPropertyFlags flags = memory->memoryTypes[type].propertyFlags;

		if (!(allowed & 1U << type) || (flags & needed) != needed ||
		    flags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD)
			continue;
		if (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
			return type;
		if (chosen == UINT32_MAX)
			chosen = type;
	}
	return chosen;
}

bool
gputop_vk_mapped_make(struct gputop_vk_mapped *mapped, const struct gputop_vk_api *api,
		      const VkPhysicalDeviceMemoryProperties *memory, size_t size)
{
	const VkBufferCreateInfo info = { GPUTOP_VK_TYPE(BUFFER_CREATE_INFO), .size = size,
					  .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
						   VK_BUFFER_USAGE_TRANSFER_DST_BIT };
	VkMemoryRequirements needs;
	VkDeviceMemory allocated;
	VkBuffer buffer;

	if (api->CreateBuffer(api->device, &info, NULL, &buffer) != VK_SUCCESS)
		return false;
	*mapped = (struct gputop_vk_mapped){ buffer, .size = size };
	api->GetBufferMemoryRequirements(api->device, buffer, &needs);

	const VkMemoryAllocateInfo allocation = {
		GPUTOP_VK_TYPE(MEMORY_ALLOCATE_INFO),
		.allocationSize = needs.size,
		.memoryTypeIndex = choose_memory_type(memory, needs.memoryTypeBits),
	};
	if (allocation.memoryTypeIndex != UINT32_MAX &&
	    api->AllocateMemory(api->device, &allocation, NULL, &allocated) == VK_SUCCESS) {
		mapped->memory = allocated;
		if (api->BindBufferMemory(api->device, buffer, allocated, 0) == VK_SUCCESS &&
		    api->MapMemory(api->device, allocated, 0, VK_WHOLE_SIZE, 0, &mapped->bytes) ==
			    VK_SUCCESS)
			return true;
	}
	gputop_vk_mapped_free(mapped, api);
	return false;
}

void
gputop_vk_mapped_free(struct gputop_vk_mapped *mapped, const struct gputop_vk_api *api)
{
	api->DestroyBuffer(api->device, mapped->buffer, NULL);
	api->FreeMemory(api->device, mapped->memory, NULL);
	*mapped = (struct gputop_vk_mapped){ 0 };
}
