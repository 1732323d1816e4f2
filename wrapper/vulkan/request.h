/* What the layer adds to a program's request for a device. */
#pragma once

#include "wrapper/vulkan/chain.h"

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
	struct gputop_vk_chain_copies copies;
};

/* `request` is zeroed but for `info`. Free its `extensions` afterwards. */
void gputop_vk_request_extend(struct gputop_vk_request *request,
			      const struct gputop_vk_instance *instance, VkPhysicalDevice gpu,
			      const VkPhysicalDeviceProperties *properties);
