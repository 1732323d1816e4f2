/* The layer's state for a VkInstance, and for the handles that the loader dispatches on. */
#pragma once

#include "query/vulkan/api.h"
#include "wrapper/core/screen.h"
#include "wrapper/vulkan/map.h"

/* clang-format off */
#define GPUTOP_VK_INSTANCE_FUNCTIONS(X) \
	X(CreateDevice) X(DestroyInstance) X(DestroySurfaceKHR) \
	X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceFeatures) \
	X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) \
	X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceProperties2KHR) \
	X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceSurfaceCapabilitiesKHR)
/* These belong to an instance extension, so the loader looks for them there. */
#define GPUTOP_VK_LABEL_FUNCTIONS(X) \
	X(CmdBeginDebugUtilsLabelEXT) X(CmdEndDebugUtilsLabelEXT) X(CmdInsertDebugUtilsLabelEXT) \
	X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT) \
	X(QueueInsertDebugUtilsLabelEXT) X(SetDebugUtilsObjectNameEXT)
/* clang-format on */

/* What draws through Vulkan, where the GL probe may see the same frames. */
enum gputop_vk_engine {
	GPUTOP_VK_ENGINE_OTHER,
	GPUTOP_VK_ENGINE_ZINK,
	GPUTOP_VK_ENGINE_ANGLE,
};

typedef VkResult VKAPI_PTR gputop_vk_surface_maker(VkInstance, const void *,
						   const VkAllocationCallbacks *, VkSurfaceKHR *);

/* Of X or Wayland. Its window names the frames, as it outlives swapchains and often surfaces. */
struct gputop_vk_surface {
	struct gputop_native_window native;
	uint32_t announced_by; /* the `ledger_owner` of the device whose channel `screen` is on */
	struct gputop_screen_window screen;
};

struct gputop_vk_instance {
	VkInstance handle;
	PFN_vkGetInstanceProcAddr next;
	uint32_t version;
	enum gputop_vk_engine engine;
	GPUTOP_VK_INSTANCE_FUNCTIONS(GPUTOP_VK_MEMBER)
	GPUTOP_VK_LABEL_FUNCTIONS(GPUTOP_VK_MEMBER)
	gputop_vk_surface_maker *CreateXlibSurfaceKHR, *CreateXcbSurfaceKHR,
		*CreateWaylandSurfaceKHR;
	struct gputop_vk_map surfaces;
};

/* Queues and command buffers by their handles; instances and devices by their keys. */
extern __attribute__((visibility("hidden"))) struct gputop_vk_map gputop_vk_handles;

/* The loader's table, which an object shares with the instance or device that it came from. */
static inline uint64_t
gputop_vk_key(const void *handle)
{
	return *(const uintptr_t *)handle;
}

/* Returns the loader's structure for `function`, in the chain of an instance or a device. */
void *gputop_vk_loader_info(const void *chain, VkStructureType type, VkLayerFunction function);

bool gputop_vk_is_listed(const char *const *names, uint32_t count, const char *name);
