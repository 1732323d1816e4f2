/* Swapchains. Each one that a call presents ends a frame of its window. */
#include "wrapper/core/overlay_cost.h"
#include "wrapper/vulkan/chain.h"
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"
#include "wrapper/vulkan/overlay.h"

static uint16_t
extent(uint32_t pixels)
{
	return pixels <= UINT16_MAX ? (uint16_t)pixels : 0;
}

static void
announce(struct gputop_vk_device *device, struct gputop_vk_surface *surface)
{
	const struct gputop_swapchain_record record = { { GPUTOP_RECORD_SWAPCHAIN, sizeof(record) },
							surface->native.window };

	gputop_vk_lock(device);
	if (surface->announced_by != device->ledger_owner)
		gputop_screen_window_open(&surface->screen, &device->writer.output,
					  surface->native.window, surface->native);
	surface->announced_by = device->ledger_owner;
	gputop_output_write(&device->writer.output, &record.header);
	gputop_vk_unlock(device);
}

static VkResult VKAPI_CALL
hook_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
			const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	struct gputop_vk_surface *surface =
		gputop_vk_map_find(&device->instance->surfaces, GPUTOP_VK_NUMBER(info->surface));
	VkSwapchainCreateInfoKHR wanted = *info;

	wanted.imageUsage |= gputop_vk_overlay_usage(device, info);

	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_CreateSwapchainKHR);
	VkResult result = gputop_vk_calls_finish(
		device, &call,
		device->api.CreateSwapchainKHR(handle, &wanted, allocator, swapchain));
	struct gputop_vk_object *object =
		result == VK_SUCCESS ? GPUTOP_VK_ADD(device, SWAPCHAIN_KHR, *swapchain) : NULL;

	if (!object)
		return result;
	object->swapchain = (struct gputop_vk_swapchain){
		.window = surface ? surface->native.window : GPUTOP_VK_NUMBER(info->surface),
		.width = extent(info->imageExtent.width),
		.height = extent(info->imageExtent.height),
		.mode = info->presentMode,
		.surface = surface,
		.overlay = gputop_vk_overlay_new(&wanted),
	};
	if (surface)
		announce(device, surface);
	return result;
}

static void VKAPI_CALL
hook_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR swapchain,
			 const VkAllocationCallbacks *allocator)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	const struct gputop_vk_object *object = GPUTOP_VK_FIND(device, SWAPCHAIN_KHR, swapchain);
	struct gputop_vk_overlay *overlay = object ? object->swapchain.overlay : NULL;

	GPUTOP_VK_REMOVE(device, SWAPCHAIN_KHR, swapchain);
	gputop_vk_overlay_finish(device, overlay);
	device->api.DestroySwapchainKHR(handle, swapchain, allocator);
	gputop_vk_overlay_free(device, overlay);
}

static VkResult VKAPI_CALL
hook_AcquireNextImageKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t timeout,
			 VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_AcquireNextImageKHR);

	return gputop_vk_calls_finish(device, &call,
				      device->api.AcquireNextImageKHR(handle, swapchain, timeout,
								      semaphore, fence, index));
}

static VkResult VKAPI_CALL
hook_AcquireNextImage2KHR(VkDevice handle, const VkAcquireNextImageInfoKHR *info, uint32_t *index)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_AcquireNextImage2KHR);

	return gputop_vk_calls_finish(device, &call,
				      device->api.AcquireNextImage2KHR(handle, info, index));
}

static VkResult VKAPI_CALL
hook_WaitForPresentKHR(VkDevice handle, VkSwapchainKHR swapchain, uint64_t id, uint64_t timeout)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_WaitForPresentKHR);

	return gputop_vk_calls_finish(
		device, &call, device->api.WaitForPresentKHR(handle, swapchain, id, timeout));
}

/* Returns how many frames ended. The first takes the work and the call's time. */
static uint32_t
end_frames(struct gputop_vk_device *device, const VkPresentInfoKHR *info, VkResult result,
	   const struct gputop_vk_swap *swap, int64_t end_ns)
{
	const VkSwapchainPresentModeInfoEXT *modes =
		gputop_vk_find(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT);
	uint32_t ended = 0;

	for (uint32_t i = 0; i < info->swapchainCount; i++) {
		struct gputop_vk_object *object =
			GPUTOP_VK_FIND(device, SWAPCHAIN_KHR, info->pSwapchains[i]);
		const struct gputop_vk_swapchain unknown = { GPUTOP_VK_NUMBER(info->pSwapchains[i]),
							     .mode = VK_PRESENT_MODE_MAX_ENUM_KHR };

		if (result < 0 &&
		    (info->swapchainCount == 1 || !info->pResults || info->pResults[i] < 0))
			continue;
		if (object && modes)
			object->swapchain.mode = modes->pPresentModes[i];
		gputop_vk_frames_end(device, swap, end_ns, object ? &object->swapchain : &unknown);
		ended++;
	}
	return ended;
}

static void
ask_when_shown(struct gputop_vk_device *device, const VkPresentInfoKHR *info)
{
	for (uint32_t i = 0; i < info->swapchainCount; i++) {
		const struct gputop_vk_object *object =
			GPUTOP_VK_FIND(device, SWAPCHAIN_KHR, info->pSwapchains[i]);
		struct gputop_vk_surface *surface = object ? object->swapchain.surface : NULL;

		if (surface && surface->screen.wayland &&
		    surface->announced_by == device->ledger_owner)
			gputop_screen_window_before_swap(&surface->screen);
	}
}

/* Returns its own time, by which the swap then begins later. */
static uint32_t
draw_overlay(struct gputop_vk_device *device, VkQueue queue, VkPresentInfoKHR *shown,
	     struct gputop_vk_swap *swap)
{
	static GPUTOP_THREAD_LOCAL struct gputop_overlay_cost cost;

	gputop_overlay_cost_begin(&cost);
	gputop_vk_overlay_draw(device, queue, shown);
	return gputop_overlay_cost_end(&cost, &swap->begin_ns, &swap->cpu_before_ns);
}

/* A compositor that repaints only the program's regions would miss the overlay, or its going. */
static VkResult
present_whole(const struct gputop_vk_device *device, VkQueue queue, VkPresentInfoKHR shown)
{
	struct gputop_vk_chain_copies copies = { 0 };
	union gputop_vk_structure *copy =
		gputop_vk_chain_copy(&copies, &shown.pNext, VK_STRUCTURE_TYPE_PRESENT_REGIONS_KHR);

	if (copy)
		copy->regions.pRegions = NULL;
	return device->api.QueuePresentKHR(queue, &shown);
}

static VkResult VKAPI_CALL
hook_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	bool ends_frames = device->frames.boundary == GPUTOP_VK_AT_PRESENT;
	VkPresentInfoKHR shown = *info;

	gputop_vk_lock(device);
	struct gputop_vk_swap swap = ends_frames ? gputop_vk_frames_begin_swap(device)
						 : (struct gputop_vk_swap){ gputop_now_ns() };
	bool has_overlay = gputop_overlay_is_wanted(&device->writer.output, swap.begin_ns);
	bool has_had_overlay = device->frames.has_had_overlay |= has_overlay;
	if (ends_frames && !device->frames.is_muted)
		ask_when_shown(device, info);
	gputop_vk_unlock(device);

	uint32_t overlay_ns = has_overlay ? draw_overlay(device, handle, &shown, &swap) : 0;
	VkResult result = has_had_overlay ? present_whole(device, handle, shown)
					  : device->api.QueuePresentKHR(handle, &shown);
	struct gputop_vk_call call = { GPUTOP_VK_QueuePresentKHR, swap.begin_ns, gputop_now_ns(),
				       GPUTOP_UNKNOWN };

	gputop_vk_lock(device);
	if (result == VK_ERROR_DEVICE_LOST)
		gputop_vk_results_note_loss(device);
	device->writer.record.probe_ns = device->sampling.budget.cost_ns + overlay_ns;
	if (!ends_frames || end_frames(device, info, result, &swap, call.end_ns) == 0)
		gputop_vk_calls_add(device, &call);
	gputop_vk_unlock(device);
	return result;
}

const struct gputop_vk_hook gputop_vk_present_hooks[] = {
	GPUTOP_VK_HOOK(AcquireNextImage2KHR),
	GPUTOP_VK_HOOK(AcquireNextImageKHR),
	GPUTOP_VK_HOOK(CreateSwapchainKHR),
	GPUTOP_VK_HOOK(DestroySwapchainKHR),
	GPUTOP_VK_HOOK(QueuePresentKHR),
	GPUTOP_VK_HOOK(WaitForPresentKHR),
	{ 0 },
};
