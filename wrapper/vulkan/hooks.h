/* The device functions that the layer stands in for. Each file lists its own. */
#pragma once

#include "query/vulkan/api.h"

#include <stddef.h>

/* A table of these ends with a NULL name. */
struct gputop_vk_hook {
	const char *name;
	PFN_vkVoidFunction function;
};

/* The row for the function hook_NAME. The unused branch has the compiler check its type. */
#define GPUTOP_VK_HOOK(name)                                                                       \
	{                                                                                          \
		"vk" #name,                                                                        \
			(PFN_vkVoidFunction)(1 ? hook_##name : ((struct gputop_vk_api *)0)->name)  \
	}

/* Defines hook_DestroyNAME. The object is forgotten first, as its handle is then used again. */
#define GPUTOP_VK_DESTROY_HOOK(name, type)                                                         \
	static void VKAPI_CALL hook_Destroy##name(VkDevice handle, Vk##name object,                \
						  const VkAllocationCallbacks *allocator)          \
	{                                                                                          \
		struct gputop_vk_device *device = gputop_vk_device_of(handle);                     \
                                                                                                   \
		GPUTOP_VK_REMOVE(device, type, object);                                            \
		device->api.Destroy##name(handle, object, allocator);                              \
	}

/* Returns NULL if the table has no such function. */
PFN_vkVoidFunction gputop_vk_hook_find(const struct gputop_vk_hook *hooks, const char *name);

/* Can a function give the GPU work? Those that set state, or write a query or marker, do not. */
bool gputop_vk_may_be_work(const char *name);

extern const struct gputop_vk_hook gputop_vk_command_hooks[];
extern const struct gputop_vk_hook gputop_vk_draw_hooks[];
extern const struct gputop_vk_hook gputop_vk_label_hooks[];
extern const struct gputop_vk_hook gputop_vk_memory_hooks[];
extern const struct gputop_vk_hook gputop_vk_pipeline_hooks[];
extern const struct gputop_vk_hook gputop_vk_present_hooks[];
extern const struct gputop_vk_hook gputop_vk_submit_hooks[];
extern const struct gputop_vk_hook gputop_vk_target_hooks[];
extern const struct gputop_vk_hook gputop_vk_wait_hooks[];
