/* Copies the viewer's overlay into a swapchain's image, between its last work and its present. */
#pragma once

#include "wrapper/vulkan/device.h"

/* What to add to a new swapchain's usage. That can slow it, so it is 0 unless one is asked for. */
VkImageUsageFlags gputop_vk_overlay_usage(struct gputop_vk_device *device,
					  const VkSwapchainCreateInfoKHR *info);

/* Returns NULL for a swapchain that cannot show it. It costs nothing until it is drawn. */
struct gputop_vk_overlay *gputop_vk_overlay_new(const VkSwapchainCreateInfoKHR *info);

/* It goes in the first swapchain. If it is drawn, `present` then waits for that. */
void gputop_vk_overlay_draw(struct gputop_vk_device *device, VkQueue handle,
			    VkPresentInfoKHR *present);

/* Before and after the swapchain is destroyed. Both take NULL. */
void gputop_vk_overlay_finish(const struct gputop_vk_device *device,
			      const struct gputop_vk_overlay *overlay);
void gputop_vk_overlay_free(const struct gputop_vk_device *device,
			    struct gputop_vk_overlay *overlay);
