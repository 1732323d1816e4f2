#include "wrapper/vulkan/chain.h"

#include <string.h>

static size_t
size_of(VkStructureType type)
{
	switch (type) {
	case VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO:
		return sizeof(VkLayerDeviceCreateInfo);
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
		return sizeof(VkPhysicalDeviceFeatures2);
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
		return sizeof(VkPhysicalDeviceVulkan11Features);
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
		return sizeof(VkPhysicalDeviceVulkan12Features);
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES:
		return sizeof(VkPhysicalDeviceVulkan13Features);
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES:
		return sizeof(VkPhysicalDeviceHostQueryResetFeatures);
	case VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR:
		return sizeof(VkPresentRegionsKHR);
	case VK_STRUCTURE_TYPE_PRESENT_ID_KHR:
		return sizeof(VkPresentIdKHR);
	case VK_STRUCTURE_TYPE_PRESENT_TIMES_INFO_GOOGLE:
		return sizeof(VkPresentTimesInfoGOOGLE);
	case VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT:
		return sizeof(VkSwapchainPresentFenceInfoEXT);
	case VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT:
		return sizeof(VkSwapchainPresentModeInfoEXT);
	default:
		return 0;
	}
}

union gputop_vk_structure *
gputop_vk_chain_copy(struct gputop_vk_chain_copies *copies, const void **head, VkStructureType type)
{
	VkBaseOutStructure *previous = NULL;

	for (uint32_t i = 0; i < GPUTOP_VK_MAX_COPIED_STRUCTURES; i++) {
		union gputop_vk_structure *copy = &copies->structures[i];

		if (i == copies->count) {
			const VkBaseOutStructure *next = previous ? previous->pNext : *head;

			if (!next || !size_of(next->sType))
				return NULL;
			memcpy(copy, next, size_of(next->sType));
			copies->count++;
			if (previous)
				previous->pNext = &copy->base;
			else
				*head = copy;
		}
		if (copy->base.sType == type)
			return copy;
		previous = &copy->base;
	}
	return NULL;
}
