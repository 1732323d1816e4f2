/* The layer's state for a VkDevice, which has one channel, as a GL context does. */
#pragma once

#include "query/vulkan/clock.h"
#include "wrapper/core/group_names.h"
#include "wrapper/core/marks.h"
#include "wrapper/vulkan/calls.h"
#include "wrapper/vulkan/frames.h"
#include "wrapper/vulkan/instance.h"
#include "wrapper/vulkan/lock.h"
#include "wrapper/vulkan/objects.h"
#include "wrapper/vulkan/results.h"
#include "wrapper/vulkan/storage.h"

#include <pthread.h>

#define GPUTOP_VK_MAX_FAMILIES 32U
#define GPUTOP_VK_CACHED_LABELS 1024U

struct gputop_vk_device {
	/* These do not change once the device is made. */
	struct gputop_vk_api api;
	PFN_vkGetDeviceProcAddr next;
	PFN_vkSetDeviceLoaderData set_loader_data;
	struct gputop_vk_instance *instance;
	VkPhysicalDevice gpu;
	bool is_profiled; /* if not, only the label hooks run, and they do nothing */
	bool has_swapchains;
	bool has_statistics;
	bool is_group; /* of several GPUs */
	/* Functions of the extensions that only the layer asked for. */
	bool hides_host_reset, hides_calibration;
	int earlier_gl_contexts; /* NVIDIA's Vulkan driver makes one of its own */
	uint32_t ledger_owner;
	uint32_t family_count;
	VkQueueFamilyProperties families[GPUTOP_VK_MAX_FAMILIES];
	VkPhysicalDeviceMemoryProperties memory;

	/* Recording threads use these without the lock. */
	atomic_bool has_labels;
	atomic_bool has_multiview;      /* a render pass object with views */
	atomic_bool has_suspended;      /* a render pass */
	atomic_bool has_own_statistics; /* the program has a pool of them */
	atomic_bool has_unseen_work;    /* it has a command that may be work, and is not hooked */
	atomic_bool wants_counters;
	atomic_uint naming_count; /* changes whenever a cached name may be out of date */
	struct gputop_vk_sampling sampling;
	struct gputop_vk_commands untracked; /* stands for a command buffer that is not known */
	_Alignas(8) _Atomic uint64_t label_numbers[GPUTOP_VK_CACHED_LABELS];
	struct gputop_vk_map objects;

	/* It covers the rest, and is never held around a call that can wait. */
	atomic_int lock;
	struct gputop_vk_queue *queues;
	uint32_t queue_count;
	uint32_t shader_count;
	struct gputop_vk_clock clock;
	struct gputop_vk_queries queries;
	struct gputop_vk_frames frames;
	struct gputop_vk_calls calls;
	struct gputop_vk_results results;
	struct gputop_mark_allowance marks;
	struct gputop_group_names group_names;
	struct gputop_frame_writer writer;
};

/* `handle` is a device, or one of its queues or command buffers. */
static inline struct gputop_vk_device *
gputop_vk_device_of(const void *handle)
{
	return gputop_vk_map_find(&gputop_vk_handles, gputop_vk_key(handle));
}

static inline void
gputop_vk_lock(struct gputop_vk_device *device)
{
	gputop_vk_mutex_lock(&device->lock);
}

static inline void
gputop_vk_unlock(struct gputop_vk_device *device)
{
	gputop_vk_mutex_unlock(&device->lock);
}

VkResult VKAPI_CALL gputop_vk_create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
					    const VkAllocationCallbacks *allocator,
					    VkDevice *handle);
PFN_vkVoidFunction VKAPI_CALL gputop_vk_get_device_function(VkDevice handle, const char *name);
