/* Swapchains. Each one that a call presents ends a frame of its window. */
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"

static uint16_t
extent(uint32_t pixels)
{
	return pixels <= UINT16_MAX ? (uint16_t)pixels : 0;
}

static VkResult VKAPI_CALL
hook_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
			const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_CreateSwapchainKHR);
	VkResult result = gputop_vk_calls_finish(
		device, &call, device->api.CreateSwapchainKHR(handle, info, allocator, swapchain));
	struct gputop_vk_object *object =
		result == VK_SUCCESS ? GPUTOP_VK_ADD(device, SWAPCHAIN_KHR, *swapchain) : NULL;

	if (object)
		object->swapchain = (struct gputop_vk_swapchain){
			.window = gputop_vk_instance_window(device->instance, info->surface),
			.width = extent(info->imageExtent.width),
			.height = extent(info->imageExtent.height),
			.mode = info->presentMode,
		};
	return result;
}

GPUTOP_VK_DESTROY_HOOK(SwapchainKHR, SWAPCHAIN_KHR)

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

static VkResult VKAPI_CALL
hook_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	bool ends_frames = device->frames.boundary == GPUTOP_VK_AT_PRESENT;
	struct gputop_vk_swap swap;

	if (ends_frames) {
		gputop_vk_lock(device);
		swap = gputop_vk_frames_begin_swap(device);
		gputop_vk_unlock(device);
	} else {
		swap.begin_ns = gputop_now_ns();
	}

	VkResult result = device->api.QueuePresentKHR(handle, info);
	struct gputop_vk_call call = { GPUTOP_VK_QueuePresentKHR, swap.begin_ns, gputop_now_ns() };

	gputop_vk_lock(device);
	if (result == VK_ERROR_DEVICE_LOST)
		gputop_vk_results_note_loss(device);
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
