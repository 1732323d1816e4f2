/* Changes to a program's chain of structures, whose memory the layer never writes to. */
#pragma once

#include "wrapper/vulkan/instance.h"

#define GPUTOP_VK_MAX_COPIED_STRUCTURES 12U

/* It starts with a `count` of 0. */
struct gputop_vk_chain_copies {
	uint32_t count;
	union gputop_vk_structure {
		VkBaseOutStructure base;
		VkLayerDeviceCreateInfo loader;
		VkPhysicalDeviceFeatures2 features;
		VkPhysicalDeviceVulkan11Features vulkan11;
		VkPhysicalDeviceVulkan12Features vulkan12;
		VkPhysicalDeviceVulkan13Features vulkan13;
		VkPhysicalDeviceHostQueryResetFeatures host_reset;
		VkPresentRegionsKHR regions;
	} structures[GPUTOP_VK_MAX_COPIED_STRUCTURES];
};

/*
 * Puts the layer's own copy of a structure in the chain at `*head`, and returns it. All before it
 * have to be copied too, so it returns NULL if one of those is of an unknown size.
 */
union gputop_vk_structure *gputop_vk_chain_copy(struct gputop_vk_chain_copies *copies,
						const void **head, VkStructureType type);
