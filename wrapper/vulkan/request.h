/* What the layer adds to a program's request for a device, whose memory it never writes to. */
#pragma once

#include "wrapper/vulkan/instance.h"

#define GPUTOP_VK_MAX_COPIED_STRUCTURES 12U

struct gputop_vk_request {
	VkDeviceCreateInfo info;
	/* What the GPU has. */
	bool has_pci_node; /* VK_EXT_physical_device_drm */
	bool has_driver_name;
	/* What `info` enables, and what of that the program did not ask for. */
	bool has_host_reset, has_calibration, has_statistics;
	bool added_host_reset, added_calibration;

	const char **extensions;
	VkPhysicalDeviceFeatures features;
	VkPhysicalDeviceHostQueryResetFeatures host_reset;
	uint32_t copy_count;
	union gputop_vk_structure {
		VkBaseOutStructure base;
		VkLayerDeviceCreateInfo loader;
		VkPhysicalDeviceFeatures2 features;
		VkPhysicalDeviceVulkan11Features vulkan11;
		VkPhysicalDeviceVulkan12Features vulkan12;
		VkPhysicalDeviceVulkan13Features vulkan13;
		VkPhysicalDeviceHostQueryResetFeatures host_reset;
	} copies[GPUTOP_VK_MAX_COPIED_STRUCTURES];
};

/* `request` is zeroed but for `info`. Free its `extensions` afterwards. */
void gputop_vk_request_extend(struct gputop_vk_request *request,
			      const struct gputop_vk_instance *instance, VkPhysicalDevice gpu,
			      const VkPhysicalDeviceProperties *properties);
