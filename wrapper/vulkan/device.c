#include "wrapper/vulkan/device.h"

#include "wrapper/core/settings.h"
#include "wrapper/vulkan/hooks.h"
#include "wrapper/vulkan/process.h"
#include "wrapper/vulkan/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static void
describe_driver(struct gputop_vk_device *device, VkPhysicalDevice gpu,
		const struct gputop_vk_request *request, const VkPhysicalDeviceProperties *basic)
{
	const struct gputop_vk_instance *instance = device->instance;
	struct gputop_output *output = &device->writer.output;
	VkPhysicalDeviceDrmPropertiesEXT node = { GPUTOP_VK_TYPE(
		PHYSICAL_DEVICE_DRM_PROPERTIES_EXT) };
	VkPhysicalDeviceDriverProperties driver = { GPUTOP_VK_TYPE(
							    PHYSICAL_DEVICE_DRIVER_PROPERTIES),
						    .pNext = request->has_pci_node ? &node : NULL };
	VkPhysicalDeviceIDProperties id = { GPUTOP_VK_TYPE(PHYSICAL_DEVICE_ID_PROPERTIES),
					    .pNext = request->has_driver_name ? &driver
									      : driver.pNext };
	bool is_core = instance->version >= VK_API_VERSION_1_1;
	bool has_id = is_core && basic->apiVersion >= VK_API_VERSION_1_1;
	VkPhysicalDeviceProperties2 all = { GPUTOP_VK_TYPE(PHYSICAL_DEVICE_PROPERTIES_2),
					    .pNext = has_id ? &id : id.pNext };
	PFN_vkGetPhysicalDeviceProperties2 get =
		is_core ? instance->GetPhysicalDeviceProperties2
			: instance->GetPhysicalDeviceProperties2KHR;
	char text[VK_MAX_DRIVER_INFO_SIZE + 32];

	if (get)
		get(gpu, &all);
	gputop_output_info(output, GPUTOP_INFO_RENDERER, basic->deviceName);
	if (*driver.driverName)
		gputop_output_info(output, GPUTOP_INFO_VENDOR, driver.driverName);
	snprintf(text, sizeof(text), "Vulkan %u.%u.%u%s%s", VK_API_VERSION_MAJOR(basic->apiVersion),
		 VK_API_VERSION_MINOR(basic->apiVersion), VK_API_VERSION_PATCH(basic->apiVersion),
		 *driver.driverInfo ? " " : "", driver.driverInfo);
	gputop_output_info(output, GPUTOP_INFO_VERSION, text);

	/* Khronos's own vendor numbers are above those of PCI. */
	if (basic->vendorID <= UINT16_MAX && basic->deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) {
		snprintf(text, sizeof(text), "%04X:%04X", basic->vendorID, basic->deviceID);
		gputop_output_info(output, GPUTOP_INFO_PCI_ID, text);
	}
	if (node.hasRender) {
		snprintf(text, sizeof(text), "/dev/dri/renderD%d", (int)node.renderMinor);
		gputop_output_info(output, GPUTOP_INFO_DEVICE_NODE, text);
	}
	if (has_id) {
		for (size_t i = 0; i < VK_UUID_SIZE; i++)
			snprintf(text + 2 * i, 3, "%02x", id.deviceUUID[i]);
		gputop_output_info(output, GPUTOP_INFO_DEVICE_UUID, text);
	}
}

static void
start(struct gputop_vk_device *device, VkPhysicalDevice gpu,
      const struct gputop_vk_request *request, const VkPhysicalDeviceProperties *properties)
{
	const VkDeviceGroupDeviceCreateInfo *group = gputop_vk_find(
		request->info.pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);

	device->is_profiled = true;
	device->is_group = group && group->physicalDeviceCount > 1;
	device->has_statistics = request->has_statistics;
	device->has_swapchains = gputop_vk_is_listed(request->info.ppEnabledExtensionNames,
						     request->info.enabledExtensionCount,
						     VK_KHR_SWAPCHAIN_EXTENSION_NAME);
	device->earlier_gl_contexts = MAX(gputop_vk_gl_context_count(), 0);
	device->ledger_owner = gputop_ledger_new_owner();
	device->family_count = GPUTOP_VK_MAX_FAMILIES;
	device->instance->GetPhysicalDeviceQueueFamilyProperties(gpu, &device->family_count,
								 device->families);
	device->instance->GetPhysicalDeviceMemoryProperties(gpu, &device->memory);

	device->queries.api = &device->api;
	device->queries.memory = &device->memory;
	device->queries.uses_host = request->has_host_reset && device->api.ResetQueryPool;
	if (!request->has_calibration)
		device->api.GetCalibratedTimestamps = NULL;
	device->clock.tick_ns = properties->limits.timestampPeriod;
	for (uint32_t i = 0; i < device->family_count; i++) {
		if (device->families[i].timestampValidBits > device->clock.bits)
			device->clock.bits = device->families[i].timestampValidBits;
	}

	describe_driver(device, gpu, request, properties);
	gputop_vk_frames_start(device);
}

static bool
is_wanted(const struct gputop_vk_instance *instance)
{
	/* Zink's frames are GL's, and the GL probe has more to say about them. */
	return gputop_settings()->enabled &&
	       !(instance->engine == GPUTOP_VK_ENGINE_ZINK && gputop_vk_gl_context_count() >= 0);
}

static void
load_functions(struct gputop_vk_device *device, VkDevice handle)
{
	gputop_vk_api_load(&device->api, handle, device->next);
#define TAKE_FROM_INSTANCE(name) device->api.name = device->instance->name;
	GPUTOP_VK_LABEL_FUNCTIONS(TAKE_FROM_INSTANCE)
}

/* Returns NULL if there is no memory, or no loader. */
static struct gputop_vk_device *
new_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info)
{
	const VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
	VkLayerDeviceCreateInfo *chain =
		gputop_vk_loader_info(info->pNext, type, VK_LAYER_LINK_INFO);
	const VkLayerDeviceCreateInfo *callback =
		gputop_vk_loader_info(info->pNext, type, VK_LOADER_DATA_CALLBACK);
	struct gputop_vk_instance *instance =
		gputop_vk_map_find(&gputop_vk_handles, gputop_vk_key(gpu));
	struct gputop_vk_device *device =
		chain && instance ? gputop_vk_pages_new(sizeof(*device)) : NULL;

	if (!device)
		return NULL;
	device->instance = instance;
	device->gpu = gpu;
	device->next = chain->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	device->set_loader_data = callback ? callback->u.pfnSetDeviceLoaderData : NULL;
	device->untracked.device = device;
	chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;
	return device;
}

VkResult VKAPI_CALL
gputop_vk_create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
			const VkAllocationCallbacks *allocator, VkDevice *handle)
{
	struct gputop_vk_device *device = new_device(gpu, info);
	struct gputop_vk_request request = { .info = *info };
	VkPhysicalDeviceProperties properties;

	if (!device)
		return VK_ERROR_OUT_OF_HOST_MEMORY;

	bool wanted = device->set_loader_data && is_wanted(device->instance);
	if (wanted) {
		device->instance->GetPhysicalDeviceProperties(gpu, &properties);
		gputop_vk_request_extend(&request, device->instance, gpu, &properties);
		device->hides_host_reset = request.added_host_reset;
		device->hides_calibration = request.added_calibration;
	}

	VkResult result = device->instance->CreateDevice(gpu, &request.info, allocator, handle);
	if (result == VK_SUCCESS) {
		load_functions(device, *handle);
		if (!gputop_vk_map_add(&gputop_vk_handles, gputop_vk_key(*handle), device)) {
			device->api.DestroyDevice(*handle, allocator);
			result = VK_ERROR_OUT_OF_HOST_MEMORY;
		}
	}
	if (result != VK_SUCCESS)
		gputop_vk_pages_free(device, sizeof(*device));
	else if (wanted && gputop_frame_writer_open(&device->writer, "vulkan",
						    gputop_vk_new_context_number()))
		start(device, gpu, &request, &properties);
	free(request.extensions);
	return result;
}

static void VKAPI_CALL
hook_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
	struct gputop_vk_device *device = handle ? gputop_vk_device_of(handle) : NULL;

	if (!device)
		return;
	if (device->is_profiled) {
		/* The program has waited for its own work, but not for the layer's last fence. */
		device->api.DeviceWaitIdle(handle);
		gputop_vk_frames_conclude(device);
		gputop_vk_objects_free(device);
		gputop_vk_queues_free(device);
		gputop_vk_queries_free(&device->queries);
		gputop_frame_writer_hand_over(&device->writer);
		gputop_output_close(&device->writer.output);
	}
	gputop_vk_map_remove(&gputop_vk_handles, gputop_vk_key(handle));
	device->api.DestroyDevice(handle, allocator);
	gputop_vk_pages_free(device, sizeof(*device));
}

PFN_vkVoidFunction
gputop_vk_hook_find(const struct gputop_vk_hook *hooks, const char *name)
{
	for (; hooks->name; hooks++) {
		if (gputop_vk_is_form_of(name, hooks->name))
			return hooks->function;
	}
	return NULL;
}

PFN_vkVoidFunction VKAPI_CALL
gputop_vk_get_device_function(VkDevice handle, const char *name)
{
	static const struct gputop_vk_hook always[] = {
		GPUTOP_VK_HOOK(DestroyDevice),
		{ "vkGetDeviceProcAddr", (PFN_vkVoidFunction)gputop_vk_get_device_function },
		{ 0 },
	};
	static const struct gputop_vk_hook *const tables[] = {
		gputop_vk_command_hooks, gputop_vk_draw_hooks,     gputop_vk_label_hooks,
		gputop_vk_memory_hooks,  gputop_vk_pipeline_hooks, gputop_vk_present_hooks,
		gputop_vk_submit_hooks,  gputop_vk_target_hooks,   gputop_vk_wait_hooks,
	};
	struct gputop_vk_device *device = handle ? gputop_vk_device_of(handle) : NULL;

	if (!device || (device->hides_host_reset && strcmp(name, "vkResetQueryPoolEXT") == 0) ||
	    (device->hides_calibration && strcmp(name, "vkGetCalibratedTimestampsEXT") == 0))
		return NULL;

	PFN_vkVoidFunction next = device->next(handle, name);
	PFN_vkVoidFunction hook = gputop_vk_hook_find(always, name);
	for (size_t i = 0; !hook && device->is_profiled && i < GPUTOP_COUNT(tables); i++)
		hook = gputop_vk_hook_find(tables[i], name);
	if (next && !hook && gputop_vk_may_be_work(name))
		device->has_unseen_work = true;
	return next && hook ? hook : next;
}
