#include "demo/vulkan/gpu.h"
#include "demo/x11.h"
#include "util/clock.h"

#include <vulkan/vulkan_xlib.h>

#define MAX_SCREENS 4U

static VkPresentModeKHR
choose_mode(const struct vulkan_screen *screen)
{
	VkPresentModeKHR modes[16], chosen = VK_PRESENT_MODE_FIFO_KHR;
	uint32_t count = GPUTOP_COUNT(modes);

	VULKAN_CHECK(vkGetPhysicalDeviceSurfacePresentModesKHR(vulkan.gpu, screen->surface, &count,
							       modes));
	/* Immediate comes first, and then mailbox. */
	for (uint32_t i = 0; !screen->vsync && i < count; i++)
		chosen = modes[i] < chosen ? modes[i] : chosen;
	return chosen;
}

static void
make_swapchain(struct vulkan_screen *screen)
{
	VkSurfaceCapabilitiesKHR offered;
	VkImage images[VULKAN_MAX_IMAGES];
	uint32_t count = 0;

	VULKAN_CHECK(
		vkGetPhysicalDeviceSurfaceCapabilitiesKHR(vulkan.gpu, screen->surface, &offered));
	if (offered.currentExtent.width < screen->pass.size ||
	    offered.currentExtent.height < screen->pass.size)
		fail("the window is too small");

	const VkSwapchainCreateInfoKHR info = {
		VULKAN_TYPE(SWAPCHAIN_CREATE_INFO_KHR),
		.surface = screen->surface,
		.minImageCount = offered.minImageCount,
		.imageFormat = screen->pass.format,
		.imageExtent = offered.currentExtent,
		.imageArrayLayers = 1,
		.imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
		.preTransform = offered.currentTransform,
		.compositeAlpha =
			offered.supportedCompositeAlpha & -offered.supportedCompositeAlpha,
		.presentMode = choose_mode(screen),
		.oldSwapchain = screen->swapchain,
	};
	VULKAN_CHECK(vkCreateSwapchainKHR(vulkan.device, &info, NULL, &screen->swapchain));
	vkDestroySwapchainKHR(vulkan.device, info.oldSwapchain, NULL);
	VULKAN_CHECK(vkGetSwapchainImagesKHR(vulkan.device, screen->swapchain, &count, NULL));
	if (count > VULKAN_MAX_IMAGES)
		fail("the swapchain has too many images");
	VULKAN_CHECK(vkGetSwapchainImagesKHR(vulkan.device, screen->swapchain, &count, images));
	for (uint32_t i = 0; i < count; i++) {
		screen->targets[i] = vulkan_make_target(&screen->pass, images[i]);
		screen->drawn[i] = vulkan_make_semaphore();
	}
}

static void
make_surface(struct vulkan_screen *screen)
{
	PFN_vkCreateXlibSurfaceKHR create = (PFN_vkCreateXlibSurfaceKHR)vulkan.get_function(
		vulkan.instance, "vkCreateXlibSurfaceKHR");
	const VkXlibSurfaceCreateInfoKHR info = { VULKAN_TYPE(XLIB_SURFACE_CREATE_INFO_KHR),
						  .dpy = x11_display(), .window = screen->window };
	VkSurfaceFormatKHR formats[16];
	uint32_t count = GPUTOP_COUNT(formats);
	VkBool32 can_present;

	VULKAN_CHECK(create(vulkan.instance, &info, NULL, &screen->surface));
	if (vkGetPhysicalDeviceSurfaceSupportKHR(vulkan.gpu, vulkan.family, screen->surface,
						 &can_present) < 0 ||
	    !can_present)
		fail("the Vulkan device cannot present to this display; try --offscreen");
	VULKAN_CHECK(
		vkGetPhysicalDeviceSurfaceFormatsKHR(vulkan.gpu, screen->surface, &count, formats));
	screen->pass.format = formats[0].format;
	for (uint32_t i = 0; i < count; i++) {
		if (formats[i].format == VK_FORMAT_B8G8R8A8_UNORM)
			screen->pass.format = formats[i].format;
	}
}

void
vulkan_screen_open(struct vulkan_screen *screen, bool has_window)
{
	if (has_window) {
		screen->window = x11_create_window(NULL, (int)screen->pass.size,
						   (int)screen->pass.size, true);
		screen->pass.final_layout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
		make_surface(screen);
	}
	vulkan_make_pass(&screen->pass);
	for (uint32_t i = 0; i < VULKAN_FRAMES_IN_FLIGHT; i++) {
		screen->fences[i] = vulkan_make_fence(true);
		if (has_window)
			screen->acquired[i] = vulkan_make_semaphore();
		else
			screen->targets[i] = vulkan_make_target(&screen->pass, VK_NULL_HANDLE);
	}
	if (has_window)
		make_swapchain(screen);
}

void
vulkan_screen_remake(struct vulkan_screen *screen)
{
	VULKAN_CHECK(vkDeviceWaitIdle(vulkan.device));
	make_swapchain(screen);
}

void
vulkan_screen_begin(struct vulkan_screen *screen)
{
	VkResult result = VK_SUCCESS;

	screen->image = screen->slot = (screen->slot + 1) % VULKAN_FRAMES_IN_FLIGHT;
	vulkan_wait(screen->fences[screen->slot]);
	while (screen->window &&
	       (result = vkAcquireNextImageKHR(vulkan.device, screen->swapchain, UINT64_MAX,
					       screen->acquired[screen->slot], VK_NULL_HANDLE,
					       &screen->image)) == VK_ERROR_OUT_OF_DATE_KHR)
		vulkan_screen_remake(screen);
	vulkan_check(result, "vkAcquireNextImageKHR");
}

void
vulkan_screen_submit(const struct vulkan_screen *screen, const VkCommandBuffer *commands,
		     uint32_t count)
{
	const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
	const VkSubmitInfo info = {
		VULKAN_TYPE(SUBMIT_INFO),
		.waitSemaphoreCount = screen->window != 0,
		.pWaitSemaphores = &screen->acquired[screen->slot],
		.pWaitDstStageMask = &stage,
		.commandBufferCount = count,
		.pCommandBuffers = commands,
		.signalSemaphoreCount = screen->window != 0,
		.pSignalSemaphores = &screen->drawn[screen->image],
	};

	VULKAN_CHECK(vkQueueSubmit(vulkan.queue, 1, &info, screen->fences[screen->slot]));
}

bool
vulkan_screen_present(struct vulkan_screen *screens, uint32_t count)
{
	VkSemaphore drawn[MAX_SCREENS];
	VkSwapchainKHR swapchains[MAX_SCREENS];
	uint32_t images[MAX_SCREENS];
	const VkPresentInfoKHR info = {
		VULKAN_TYPE(PRESENT_INFO_KHR), .waitSemaphoreCount = count,
		.pWaitSemaphores = drawn,      .swapchainCount = count,
		.pSwapchains = swapchains,     .pImageIndices = images,
	};

	if (!screens->window)
		return true;
	for (uint32_t i = 0; i < count; i++) {
		drawn[i] = screens[i].drawn[screens[i].image];
		swapchains[i] = screens[i].swapchain;
		images[i] = screens[i].image;
	}

	/* The next acquire says so too, and the swapchain is remade there. */
	VkResult result = vkQueuePresentKHR(vulkan.queue, &info);
	if (result != VK_ERROR_OUT_OF_DATE_KHR)
		vulkan_check(result, "vkQueuePresentKHR");
	return x11_is_open();
}

void
vulkan_screen_close(struct vulkan_screen *screen)
{
	if (!screen->window)
		return;
	vkDeviceWaitIdle(vulkan.device);
	vkDestroySwapchainKHR(vulkan.device, screen->swapchain, NULL);
	vkDestroySurfaceKHR(vulkan.instance, screen->surface, NULL);
}
