/* The layer's entry point. See LoaderLayerInterface.md in Khronos's Vulkan-Loader. */
#include "wrapper/vulkan/instance.h"

#include "wrapper/core/program.h"
#include "wrapper/core/settings.h"
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"

#include <stdlib.h>
#include <string.h>

#define INTERFACE_VERSION 2

struct gputop_vk_map gputop_vk_handles;

/* The create infos of the three window systems, which would otherwise need their headers. */
struct surface_info {
	VkStructureType type;
	const void *next;
	VkFlags flags;
	void *connection;
	union {
		unsigned long xlib;
		uint32_t xcb;
		void *wayland;
	} window;
};

static struct gputop_vk_instance *
instance_of(VkInstance handle)
{
	return handle ? gputop_vk_map_find(&gputop_vk_handles, gputop_vk_key(handle)) : NULL;
}

void *
gputop_vk_loader_info(const void *chain, VkStructureType type, VkLayerFunction function)
{
	/* An instance's structure begins as a device's does. */
	const VkLayerDeviceCreateInfo *info = gputop_vk_find(chain, type);

	while (info && info->function != function)
		info = gputop_vk_find(info->pNext, type);
	return (void *)info;
}

bool
gputop_vk_is_listed(const char *const *names, uint32_t count, const char *name)
{
	for (uint32_t i = 0; i < count; i++) {
		if (strcmp(names[i], name) == 0)
			return true;
	}
	return false;
}

static enum gputop_vk_engine
engine_of(const VkApplicationInfo *application)
{
	const char *name = application && application->pEngineName ? application->pEngineName : "";

	if (strcmp(name, "mesa zink") == 0)
		return GPUTOP_VK_ENGINE_ZINK;
	return strcmp(name, "ANGLE") == 0 ? GPUTOP_VK_ENGINE_ANGLE : GPUTOP_VK_ENGINE_OTHER;
}

/* On Vulkan 1.0, the device extensions that the layer adds depend on one of the instance. */
static VkResult
create_instance(const struct gputop_vk_instance *instance, VkInstanceCreateInfo info,
		const VkAllocationCallbacks *allocator, VkInstance *handle)
{
	const char *needed = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
	PFN_vkCreateInstance create =
		(PFN_vkCreateInstance)instance->next(NULL, "vkCreateInstance");
	uint32_t count = info.enabledExtensionCount;
	const char **names = NULL;

	if (gputop_settings()->enabled && instance->version < VK_API_VERSION_1_1 &&
	    !gputop_vk_is_listed(info.ppEnabledExtensionNames, count, needed)) {
		names = calloc(count + 1, sizeof(*names));
		if (!names)
			return VK_ERROR_OUT_OF_HOST_MEMORY;
		for (uint32_t i = 0; i < count; i++)
			names[i] = info.ppEnabledExtensionNames[i];
		names[info.enabledExtensionCount++] = needed;
		info.ppEnabledExtensionNames = names;
	}

	VkResult result = create(&info, allocator, handle);
	free(names);
	return result;
}

/* Asked any later, the loader can answer with the top of the chain, not the next in it. */
static void
load_functions(struct gputop_vk_instance *instance)
{
#define LOAD(name)                                                                                 \
	instance->name = (__typeof__(instance->name))instance->next(instance->handle, "vk" #name);
	GPUTOP_VK_INSTANCE_FUNCTIONS(LOAD)
	GPUTOP_VK_LABEL_FUNCTIONS(LOAD)
	LOAD(CreateXlibSurfaceKHR)
	LOAD(CreateXcbSurfaceKHR)
	LOAD(CreateWaylandSurfaceKHR)
}

static VkResult VKAPI_CALL
hook_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
		    VkInstance *handle)
{
	VkLayerInstanceCreateInfo *chain = gputop_vk_loader_info(
		info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
	if (!chain)
		return VK_ERROR_INITIALIZATION_FAILED;

	struct gputop_vk_instance *instance = gputop_vk_pages_new(sizeof(*instance));
	if (!instance)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	instance->next = chain->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	instance->version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0;
	instance->engine = engine_of(info->pApplicationInfo);
	chain->u.pLayerInfo = chain->u.pLayerInfo->pNext;

	VkResult result = create_instance(instance, *info, allocator, handle);
	if (result == VK_SUCCESS) {
		instance->handle = *handle;
		load_functions(instance);
		if (gputop_vk_map_add(&gputop_vk_handles, gputop_vk_key(*handle), instance))
			return VK_SUCCESS;
		instance->DestroyInstance(*handle, allocator);
		result = VK_ERROR_OUT_OF_HOST_MEMORY;
	}
	gputop_vk_pages_free(instance, sizeof(*instance));
	return result;
}

static void
free_surface(void *surface)
{
	if (surface)
		gputop_screen_window_close(&((struct gputop_vk_surface *)surface)->screen);
	free(surface);
}

static void VKAPI_CALL
hook_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
	struct gputop_vk_instance *instance =
		handle ? gputop_vk_map_remove(&gputop_vk_handles, gputop_vk_key(handle)) : NULL;

	if (!instance)
		return;
	instance->DestroyInstance(handle, allocator);
	gputop_vk_map_free(&instance->surfaces, free_surface);
	gputop_vk_pages_free(instance, sizeof(*instance));
}

static void
remember_surface(struct gputop_vk_instance *instance, VkSurfaceKHR handle,
		 struct gputop_native_window native)
{
	struct gputop_vk_surface *surface = calloc(1, sizeof(*surface));

	if (surface && gputop_vk_map_add(&instance->surfaces, GPUTOP_VK_NUMBER(handle), surface))
		surface->native = native;
	else
		free(surface);
}

#define SURFACE_HOOK(name, kind, member)                                                           \
	static VkResult VKAPI_CALL hook_##name(VkInstance handle, const struct surface_info *info, \
					       const VkAllocationCallbacks *allocator,             \
					       VkSurfaceKHR *surface)                              \
	{                                                                                          \
		struct gputop_vk_instance *instance = instance_of(handle);                         \
		VkResult result = instance->name(handle, info, allocator, surface);                \
		const struct gputop_native_window native = { kind, info->connection,               \
							     (uintptr_t)info->window.member };     \
                                                                                                   \
		if (result == VK_SUCCESS)                                                          \
			remember_surface(instance, *surface, native);                              \
		return result;                                                                     \
	}
SURFACE_HOOK(CreateXlibSurfaceKHR, GPUTOP_WINDOW_X11, xlib)
SURFACE_HOOK(CreateXcbSurfaceKHR, GPUTOP_WINDOW_X11, xcb)
SURFACE_HOOK(CreateWaylandSurfaceKHR, GPUTOP_WINDOW_WAYLAND, wayland)

static void VKAPI_CALL
hook_DestroySurfaceKHR(VkInstance handle, VkSurfaceKHR surface,
		       const VkAllocationCallbacks *allocator)
{
	struct gputop_vk_instance *instance = instance_of(handle);

	if (surface)
		free_surface(gputop_vk_map_remove(&instance->surfaces, GPUTOP_VK_NUMBER(surface)));
	instance->DestroySurfaceKHR(handle, surface, allocator);
}

static PFN_vkVoidFunction VKAPI_CALL
hook_GetInstanceProcAddr(VkInstance handle, const char *name)
{
	static const struct gputop_vk_hook always[] = {
		{ "vkCreateDevice", (PFN_vkVoidFunction)gputop_vk_create_device },
		{ "vkCreateInstance", (PFN_vkVoidFunction)hook_CreateInstance },
		{ "vkDestroyInstance", (PFN_vkVoidFunction)hook_DestroyInstance },
		{ "vkGetDeviceProcAddr", (PFN_vkVoidFunction)gputop_vk_get_device_function },
		{ "vkGetInstanceProcAddr", (PFN_vkVoidFunction)hook_GetInstanceProcAddr },
		{ 0 },
	};
	static const struct gputop_vk_hook surfaces[] = {
		{ "vkCreateWaylandSurfaceKHR", (PFN_vkVoidFunction)hook_CreateWaylandSurfaceKHR },
		{ "vkCreateXcbSurfaceKHR", (PFN_vkVoidFunction)hook_CreateXcbSurfaceKHR },
		{ "vkCreateXlibSurfaceKHR", (PFN_vkVoidFunction)hook_CreateXlibSurfaceKHR },
		{ "vkDestroySurfaceKHR", (PFN_vkVoidFunction)hook_DestroySurfaceKHR },
		{ 0 },
	};
	PFN_vkVoidFunction hook = gputop_vk_hook_find(always, name);
	const struct gputop_vk_instance *instance = hook ? NULL : instance_of(handle);

	if (!instance)
		return hook;

	PFN_vkVoidFunction next = instance->next(handle, name);
	hook = gputop_vk_hook_find(surfaces, name);
	if (!hook)
		hook = gputop_vk_hook_find(gputop_vk_label_hooks, name);
	return next && hook ? hook : next;
}

/* A child cannot use its parent's devices, but it can make its own. */
static __attribute__((constructor)) void
prepare_for_forks(void)
{
	pthread_atfork(NULL, NULL, gputop_thread_id_forget);
}

__attribute__((visibility("default"))) VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	if (pVersionStruct->loaderLayerInterfaceVersion < INTERFACE_VERSION)
		return VK_ERROR_INITIALIZATION_FAILED;
	pVersionStruct->loaderLayerInterfaceVersion = INTERFACE_VERSION;
	pVersionStruct->pfnGetInstanceProcAddr = hook_GetInstanceProcAddr;
	pVersionStruct->pfnGetDeviceProcAddr = gputop_vk_get_device_function;
	pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
	return VK_SUCCESS;
}
