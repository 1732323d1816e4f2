/* Waits for the GPU, which are timed, and end the frames of a program that does not present. */
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"

struct wait {
	struct gputop_vk_device *device;
	struct gputop_vk_call call;
	struct gputop_vk_swap swap;
	bool may_end_frame;
	/* What it waits for, if that is one queue or one fence. */
	VkQueue queue;
	VkFence fence;
};

static struct wait
begin(const void *handle, enum gputop_vk_timed function)
{
	struct wait wait = { gputop_vk_device_of(handle) };

	if (wait.device->frames.boundary == GPUTOP_VK_AT_WAIT) {
		gputop_vk_lock(wait.device);
		wait.may_end_frame = wait.device->frames.has_work;
		if (wait.may_end_frame)
			wait.swap = gputop_vk_frames_begin_swap(wait.device);
		gputop_vk_unlock(wait.device);
	}
	wait.call = gputop_vk_call_begin(function);
	return wait;
}

static VkResult
finish(struct wait *wait, VkResult result)
{
	struct gputop_vk_device *device = wait->device;
	bool is_idle = wait->call.function == GPUTOP_VK_QueueWaitIdle ||
		       wait->call.function == GPUTOP_VK_DeviceWaitIdle;

	gputop_vk_call_end(&wait->call);
	gputop_vk_lock(device);
	if (result == VK_ERROR_DEVICE_LOST)
		gputop_vk_results_note_loss(device);
	if (wait->may_end_frame && device->frames.has_work && result == VK_SUCCESS) {
		gputop_vk_frames_end(device, &wait->swap, wait->call.end_ns, NULL);
	} else {
		if (wait->queue && wait->queue == device->frames.readback_queue)
			wait->call.function = GPUTOP_VK_READ_BY_IDLE;
		if (wait->fence && wait->fence == device->frames.readback_fence)
			wait->call.function = GPUTOP_VK_READ_BY_FENCE;
		gputop_vk_calls_add(device, &wait->call);
		/* Many programs wait, and then exit without destroying the device. */
		if (is_idle || result == VK_ERROR_DEVICE_LOST)
			gputop_vk_results_collect(device);
	}
	gputop_vk_unlock(device);
	return result;
}

static VkResult VKAPI_CALL
hook_WaitForFences(VkDevice handle, uint32_t count, const VkFence *fences, VkBool32 all,
		   uint64_t timeout)
{
	struct wait wait = begin(handle, GPUTOP_VK_WaitForFences);

	wait.fence = count == 1 ? fences[0] : VK_NULL_HANDLE;
	return finish(&wait, wait.device->api.WaitForFences(handle, count, fences, all, timeout));
}

static VkResult VKAPI_CALL
hook_WaitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
	struct wait wait = begin(handle, GPUTOP_VK_WaitSemaphores);

	return finish(&wait, wait.device->api.WaitSemaphores(handle, info, timeout));
}

static VkResult VKAPI_CALL
hook_QueueWaitIdle(VkQueue handle)
{
	struct wait wait = begin(handle, GPUTOP_VK_QueueWaitIdle);

	wait.queue = handle;
	return finish(&wait, wait.device->api.QueueWaitIdle(handle));
}

static VkResult VKAPI_CALL
hook_DeviceWaitIdle(VkDevice handle)
{
	struct wait wait = begin(handle, GPUTOP_VK_DeviceWaitIdle);

	return finish(&wait, wait.device->api.DeviceWaitIdle(handle));
}

/* Without the flag it is a poll, which engines make hundreds of times in a frame. */
static VkResult VKAPI_CALL
hook_GetQueryPoolResults(VkDevice handle, VkQueryPool pool, uint32_t first, uint32_t count,
			 size_t size, void *data, VkDeviceSize stride, VkQueryResultFlags flags)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	PFN_vkGetQueryPoolResults get = device->api.GetQueryPoolResults;

	if (!(flags & VK_QUERY_RESULT_WAIT_BIT))
		return get(handle, pool, first, count, size, data, stride, flags);

	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_GetQueryPoolResults);
	return gputop_vk_calls_finish(device, &call,
				      get(handle, pool, first, count, size, data, stride, flags));
}

const struct gputop_vk_hook gputop_vk_wait_hooks[] = {
	GPUTOP_VK_HOOK(DeviceWaitIdle), GPUTOP_VK_HOOK(GetQueryPoolResults),
	GPUTOP_VK_HOOK(QueueWaitIdle),  GPUTOP_VK_HOOK(WaitForFences),
	GPUTOP_VK_HOOK(WaitSemaphores), { 0 },
};
