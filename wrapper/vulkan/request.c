#include "wrapper/vulkan/request.h"

#include <stdlib.h>
#include <string.h>

#define ADDED_EXTENSIONS 2

static bool
enable_statistics(struct gputop_vk_request *request)
{
	const VkStructureType type = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
	const VkPhysicalDeviceFeatures2 *chained = gputop_vk_find(request->info.pNext, type);

	if (!chained) {
		if (request->info.pEnabledFeatures)
			request->features = *request->info.pEnabledFeatures;
		request->features.pipelineStatisticsQuery = VK_TRUE;
		request->info.pEnabledFeatures = &request->features;
		return true;
	}
	if (chained->features.pipelineStatisticsQuery)
		return true;

	union gputop_vk_structure *copy =
		gputop_vk_chain_copy(&request->copies, &request->info.pNext, type);
	if (copy)
		copy->features.features.pipelineStatisticsQuery = VK_TRUE;
	return copy != NULL;
}

/* A chain may name the feature only once. It adds to the chain, so it comes after any copying. */
static bool
enable_host_reset(struct gputop_vk_request *request)
{
	const VkPhysicalDeviceVulkan12Features *core = gputop_vk_find(
		request->info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
	const VkPhysicalDeviceHostQueryResetFeatures *alone = gputop_vk_find(
		request->info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);

	if (core ? core->hostQueryReset : alone && alone->hostQueryReset)
		return true;
	if (!core && !alone) {
		request->host_reset = (VkPhysicalDeviceHostQueryResetFeatures){
			GPUTOP_VK_TYPE(PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES),
			.pNext = (void *)request->info.pNext,
			.hostQueryReset = VK_TRUE,
		};
		request->info.pNext = &request->host_reset;
		return true;
	}

	union gputop_vk_structure *copy = gputop_vk_chain_copy(
		&request->copies, &request->info.pNext, core ? core->sType : alone->sType);
	if (copy)
		*(core ? &copy->vulkan12.hostQueryReset : &copy->host_reset.hostQueryReset) =
			VK_TRUE;
	return copy != NULL;
}

/* Returns whether the program had not asked for it. */
static bool
add_extension(struct gputop_vk_request *request, const char *name)
{
	if (gputop_vk_is_listed(request->extensions, request->info.enabledExtensionCount, name))
		return false;
	request->extensions[request->info.enabledExtensionCount++] = name;
	return true;
}

static bool
offers(const VkExtensionProperties *offered, uint32_t count, const char *name)
{
	for (uint32_t i = 0; i < count; i++) {
		if (strcmp(offered[i].extensionName, name) == 0)
			return true;
	}
	return false;
}

static void
add_extensions(struct gputop_vk_request *request, const VkExtensionProperties *offered,
	       uint32_t count, const VkPhysicalDeviceProperties *properties)
{
	const char *newer_calibration = "VK_KHR_calibrated_timestamps";
	/*
	 * lavapipe's vkGetQueryPoolResults waits for the whole device, even when told not to wait
	 * (lvp_query.c), so there the results are copied to memory.
	 */
	bool may_read_on_host = properties->vendorID != VK_VENDOR_ID_MESA;

	request->has_pci_node = offers(offered, count, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME);
	request->has_driver_name = offers(offered, count, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME);

	request->has_calibration = gputop_vk_is_listed(
		request->extensions, request->info.enabledExtensionCount, newer_calibration);
	if (!request->has_calibration &&
	    offers(offered, count, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME)) {
		request->has_calibration = true;
		request->added_calibration =
			add_extension(request, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
	}

	request->has_host_reset = may_read_on_host &&
				  offers(offered, count, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME) &&
				  enable_host_reset(request);
	if (request->has_host_reset)
		request->added_host_reset =
			add_extension(request, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME);
}

void
gputop_vk_request_extend(struct gputop_vk_request *request,
			 const struct gputop_vk_instance *instance, VkPhysicalDevice gpu,
			 const VkPhysicalDeviceProperties *properties)
{
	VkDeviceCreateInfo *info = &request->info;
	VkPhysicalDeviceFeatures supported;
	uint32_t count = 0;

	instance->GetPhysicalDeviceFeatures(gpu, &supported);
	/*
	 * The layer's statistics queries crash lavapipe, in Mesa 22.3 and 25.0. Beginning one makes
	 * it flush the compute state, even when no compute pipeline is bound (lvp_execute.c).
	 */
	request->has_statistics = supported.pipelineStatisticsQuery &&
				  properties->vendorID != VK_VENDOR_ID_MESA &&
				  enable_statistics(request);

	instance->EnumerateDeviceExtensionProperties(gpu, NULL, &count, NULL);
	VkExtensionProperties *offered = calloc(count + 1, sizeof(*offered));
	request->extensions =
		calloc(info->enabledExtensionCount + ADDED_EXTENSIONS, sizeof(char *));
	if (offered && request->extensions &&
	    instance->EnumerateDeviceExtensionProperties(gpu, NULL, &count, offered) >= 0) {
		for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
			request->extensions[i] = info->ppEnabledExtensionNames[i];
		info->ppEnabledExtensionNames = request->extensions;
		add_extensions(request, offered, count, properties);
	}
	free(offered);
}
