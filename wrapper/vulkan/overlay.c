#include "wrapper/vulkan/overlay.h"

#include "query/vulkan/mapped.h"

#include <stdlib.h>

#define MAX_IMAGES 16U
#define MAX_WAITS 16U

/* Where red, green and blue are in a pixel's 32 bits. The rest is alpha. */
static const struct packing {
	VkFormat format;
	uint8_t bits, shifts[3];
} packings[] = {
	{ VK_FORMAT_B8G8R8A8_UNORM, 8, { 16, 8, 0 } },
	{ VK_FORMAT_B8G8R8A8_SRGB, 8, { 16, 8, 0 } },
	{ VK_FORMAT_R8G8B8A8_UNORM, 8, { 0, 8, 16 } },
	{ VK_FORMAT_R8G8B8A8_SRGB, 8, { 0, 8, 16 } },
	{ VK_FORMAT_A2R10G10B10_UNORM_PACK32, 10, { 20, 10, 0 } },
	{ VK_FORMAT_A2B10G10R10_UNORM_PACK32, 10, { 0, 10, 20 } },
};

/* Each image has its own, as the GPU may still be copying to the others. */
struct canvas {
	struct gputop_vk_mapped pixels;
	struct gputop_overlay_view view; /* what `pixels` holds and `commands` copies */
	VkCommandBuffer commands;
	VkSemaphore drawn;
	VkFence fence;
	bool is_pending;
};

struct gputop_vk_overlay {
	const struct packing *packing;
	VkExtent2D size;
	VkCommandPool pool;
	uint32_t family;
	uint32_t image_count;
	VkImage images[MAX_IMAGES];
	struct canvas canvases[MAX_IMAGES];
};

VkImageUsageFlags
gputop_vk_overlay_usage(struct gputop_vk_device *device, const VkSwapchainCreateInfoKHR *info)
{
	VkSurfaceCapabilitiesKHR offered;

	gputop_vk_lock(device);
	bool is_wanted = gputop_overlay_is_wanted(&device->writer.output, gputop_now_ns());
	gputop_vk_unlock(device);
	if ((!is_wanted && !secure_getenv(GPUTOP_ENV_OVERLAY)) ||
	    device->instance->GetPhysicalDeviceSurfaceCapabilitiesKHR(device->gpu, info->surface,
								      &offered) < 0)
		return 0;
	return offered.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT;
}

struct gputop_vk_overlay *
gputop_vk_overlay_new(const VkSwapchainCreateInfoKHR *info)
{
	/* A shared image is presented in another layout. */
	if (!(info->imageUsage & VK_IMAGE_USAGE_TRANSFER_DST_BIT) ||
	    info->imageColorSpace != VK_COLOR_SPACE_SRGB_NONLINEAR_KHR ||
	    info->flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR ||
	    info->presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
	    info->presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR)
		return NULL;
	for (size_t i = 0; i < GPUTOP_COUNT(packings); i++) {
		struct gputop_vk_overlay *overlay = packings[i].format == info->imageFormat
							    ? calloc(1, sizeof(*overlay))
							    : NULL;

		if (overlay) {
			overlay->packing = &packings[i];
			overlay->size = info->imageExtent;
			return overlay;
		}
	}
	return NULL;
}

static void
convert(uint32_t *to, const struct gputop_overlay_view *view, const struct packing packing)
{
	const uint8_t *from = view->pixels;

	for (const uint32_t *end = to + (size_t)view->width * view->height; to < end; from += 4) {
		uint32_t pixel = ~0U << 3 * packing.bits;

		for (int channel = 0; channel < 3; channel++)
			pixel |= from[channel] * 257U >> (16 - packing.bits)
								 << packing.shifts[channel];
		*to++ = pixel;
	}
}

static bool
record(const struct gputop_vk_api *api, const struct canvas *canvas, VkImage image,
       const struct gputop_overlay_view *view)
{
	const VkCommandBufferBeginInfo begin = { GPUTOP_VK_TYPE(COMMAND_BUFFER_BEGIN_INFO) };
	const VkBufferImageCopy region = {
		.imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
		.imageOffset = { (int32_t)view->x, (int32_t)view->y },
		.imageExtent = { view->width, view->height, 1 },
	};
	VkImageMemoryBarrier barrier = {
		GPUTOP_VK_TYPE(IMAGE_MEMORY_BARRIER),
		.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
		.oldLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
		.newLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
		.srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
		.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
		.image = image,
		.subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 },
	};

	if (api->BeginCommandBuffer(canvas->commands, &begin) < 0)
		return false;
	api->CmdPipelineBarrier(canvas->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
				VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
	api->CmdCopyBufferToImage(canvas->commands, canvas->pixels.buffer, image, barrier.newLayout,
				  1, &region);
	barrier.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT;
	barrier.dstAccessMask = 0;
	barrier.oldLayout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
	barrier.newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
	api->CmdPipelineBarrier(canvas->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
				VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
				&barrier);
	return api->EndCommandBuffer(canvas->commands) == VK_SUCCESS;
}

/* Returns false if its last copy has not finished, or what it needs cannot be made. */
static bool
make_ready(const struct gputop_vk_device *device, struct gputop_vk_overlay *overlay,
	   struct canvas *canvas)
{
	const struct gputop_vk_api *api = &device->api;
	const VkSemaphoreCreateInfo semaphore = { GPUTOP_VK_TYPE(SEMAPHORE_CREATE_INFO) };
	const VkFenceCreateInfo fence = { GPUTOP_VK_TYPE(FENCE_CREATE_INFO) };

	if (canvas->is_pending && (api->GetFenceStatus(api->device, canvas->fence) != VK_SUCCESS ||
				   api->ResetFences(api->device, 1, &canvas->fence) < 0))
		return false;
	canvas->is_pending = false;
	if (!canvas->drawn &&
	    api->CreateSemaphore(api->device, &semaphore, NULL, &canvas->drawn) < 0)
		canvas->drawn = VK_NULL_HANDLE;
	if (!canvas->fence && api->CreateFence(api->device, &fence, NULL, &canvas->fence) < 0)
		canvas->fence = VK_NULL_HANDLE;
	return canvas->drawn && canvas->fence &&
	       gputop_vk_make_commands(device, overlay->family, &overlay->pool, &canvas->commands);
}

/* A picture that the viewer is in the middle of has an odd version, and the last one stays. */
static bool
update(const struct gputop_vk_device *device, struct gputop_vk_overlay *overlay, uint32_t index,
       const struct gputop_overlay_view *view)
{
	struct canvas *canvas = &overlay->canvases[index];
	size_t size = (size_t)view->width * view->height * sizeof(uint32_t);

	if (canvas->view.pixels && (view->version % 2 || view->version == canvas->view.version))
		return true;
	canvas->view.pixels = NULL;
	if (size > canvas->pixels.size) {
		gputop_vk_mapped_free(&canvas->pixels, &device->api);
		if (!gputop_vk_mapped_make(&canvas->pixels, &device->api, &device->memory, size))
			return false;
	}
	convert(canvas->pixels.bytes, view, *overlay->packing);
	if (!record(&device->api, canvas, overlay->images[index], view))
		return false;
	canvas->view = *view;
	return true;
}

/* Returns false if it is not to be drawn in this frame. */
static bool
place(struct gputop_vk_device *device, const struct gputop_vk_overlay *overlay,
      struct gputop_overlay_view *view)
{
	gputop_vk_lock(device);
	bool is_placed =
		overlay && gputop_overlay_place(&device->writer.output, overlay->size.width,
						overlay->size.height, view);
	if (!overlay && !device->frames.has_explained_overlay)
		gputop_output_notice(&device->writer.output, GPUTOP_TOPIC_RUN,
				     "The overlay cannot be shown in this Vulkan window. It needs "
				     "a swapchain of 8 or 10 bits that is not HDR, and most "
				     "programs must be started with --overlay.");
	device->frames.has_explained_overlay |= !overlay;
	gputop_vk_unlock(device);
	return is_placed;
}

void
gputop_vk_overlay_draw(struct gputop_vk_device *device, VkQueue handle, VkPresentInfoKHR *present)
{
	const struct gputop_vk_api *api = &device->api;
	const struct gputop_vk_queue *queue =
		gputop_vk_map_find(&gputop_vk_handles, (uintptr_t)handle);
	const struct gputop_vk_object *object =
		GPUTOP_VK_FIND(device, SWAPCHAIN_KHR, present->pSwapchains[0]);
	struct gputop_vk_overlay *overlay = object ? object->swapchain.overlay : NULL;
	uint32_t index = present->pImageIndices[0];
	struct gputop_overlay_view view;

	if (!queue || !place(device, overlay, &view) || present->waitSemaphoreCount > MAX_WAITS ||
	    !(device->families[queue->family % GPUTOP_VK_MAX_FAMILIES].queueFlags &
	      (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
		return;
	if (overlay->image_count == 0) {
		overlay->family = queue->family;
		api->GetSwapchainImagesKHR(api->device, present->pSwapchains[0],
					   &overlay->image_count, NULL);
		if (overlay->image_count > MAX_IMAGES ||
		    api->GetSwapchainImagesKHR(api->device, present->pSwapchains[0],
					       &overlay->image_count, overlay->images) < 0)
			overlay->image_count = 0;
	}
	if (index >= overlay->image_count || queue->family != overlay->family ||
	    !make_ready(device, overlay, &overlay->canvases[index]) ||
	    !update(device, overlay, index, &view))
		return;

	struct canvas *canvas = &overlay->canvases[index];
	VkPipelineStageFlags stages[MAX_WAITS];
	const VkSubmitInfo info = {
		GPUTOP_VK_TYPE(SUBMIT_INFO),
		.waitSemaphoreCount = present->waitSemaphoreCount,
		.pWaitSemaphores = present->pWaitSemaphores,
		.pWaitDstStageMask = stages,
		.commandBufferCount = 1,
		.pCommandBuffers = &canvas->commands,
		.signalSemaphoreCount = 1,
		.pSignalSemaphores = &canvas->drawn,
	};
	for (uint32_t i = 0; i < MAX_WAITS; i++)
		stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	if (api->QueueSubmit(handle, 1, &info, canvas->fence) != VK_SUCCESS)
		return;
	canvas->is_pending = true;
	present->waitSemaphoreCount = 1;
	present->pWaitSemaphores = &canvas->drawn;
}

/* The program's work on the images is done by now, so only the copies after it can be left. */
void
gputop_vk_overlay_finish(const struct gputop_vk_device *device,
			 const struct gputop_vk_overlay *overlay)
{
	for (uint32_t i = 0; overlay && i < overlay->image_count; i++) {
		if (overlay->canvases[i].is_pending)
			device->api.WaitForFences(device->api.device, 1,
						  &overlay->canvases[i].fence, VK_TRUE,
						  GPUTOP_NS_PER_S);
	}
}

void
gputop_vk_overlay_free(const struct gputop_vk_device *device, struct gputop_vk_overlay *overlay)
{
	const struct gputop_vk_api *api = &device->api;

	if (overlay && overlay->pool)
		api->DestroyCommandPool(api->device, overlay->pool, NULL);
	for (uint32_t i = 0; overlay && i < overlay->image_count; i++) {
		gputop_vk_mapped_free(&overlay->canvases[i].pixels, api);
		api->DestroySemaphore(api->device, overlay->canvases[i].drawn, NULL);
		api->DestroyFence(api->device, overlay->canvases[i].fence, NULL);
	}
	free(overlay);
}
