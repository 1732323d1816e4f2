/* Render passes: where queries may go, and the passes of a program that has no labels. */
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

static VkResult VKAPI_CALL
hook_CreateImageView(VkDevice handle, const VkImageViewCreateInfo *info,
		     const VkAllocationCallbacks *allocator, VkImageView *view)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	VkResult result = device->api.CreateImageView(handle, info, allocator, view);
	struct gputop_vk_object *object =
		result == VK_SUCCESS ? GPUTOP_VK_ADD(device, IMAGE_VIEW, *view) : NULL;

	if (object) {
		object->view.image = GPUTOP_VK_NUMBER(info->image);
		object->view.format = info->format;
		object->view.level = info->subresourceRange.baseMipLevel % 32;
	}
	return result;
}

static VkResult VKAPI_CALL
hook_CreateFramebuffer(VkDevice handle, const VkFramebufferCreateInfo *info,
		       const VkAllocationCallbacks *allocator, VkFramebuffer *framebuffer)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	VkResult result = device->api.CreateFramebuffer(handle, info, allocator, framebuffer);

	if (result != VK_SUCCESS)
		return result;

	struct gputop_vk_object *object = GPUTOP_VK_ADD(device, FRAMEBUFFER, *framebuffer);
	if (object && info->attachmentCount > 0 &&
	    !(info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT))
		object->framebuffer.first_view = GPUTOP_VK_NUMBER(info->pAttachments[0]);
	gputop_vk_ledger_add(device, VK_OBJECT_TYPE_FRAMEBUFFER, GPUTOP_VK_NUMBER(*framebuffer),
			     NULL, 0);
	return result;
}

/* The view masks are `stride` bytes apart. Either all are 0, or none is. */
static void
remember_pass(struct gputop_vk_device *device, VkRenderPass pass, const uint32_t *masks,
	      size_t stride, uint32_t count)
{
	bool is_multiview = count > 0 && *masks;
	uint8_t *view_counts = is_multiview ? malloc(count) : NULL;
	struct gputop_vk_object *object =
		view_counts || !is_multiview ? GPUTOP_VK_ADD(device, RENDER_PASS, pass) : NULL;

	if (is_multiview)
		device->has_multiview = true;
	if (!object || !view_counts) {
		free(view_counts);
		return;
	}
	for (uint32_t i = 0; i < count; i++)
		view_counts[i] = gputop_vk_view_count(masks[i * stride / sizeof(*masks)]);
	object->render_pass.view_counts = view_counts;
	object->render_pass.subpass_count = count;
}

static VkResult VKAPI_CALL
hook_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
		      const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	VkResult result = device->api.CreateRenderPass(handle, info, allocator, pass);
	const VkRenderPassMultiviewCreateInfo *views =
		gputop_vk_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);

	if (result == VK_SUCCESS)
		remember_pass(device, *pass, views ? views->pViewMasks : NULL, sizeof(uint32_t),
			      views ? views->subpassCount : 0);
	return result;
}

static VkResult VKAPI_CALL
hook_CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
		       const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	VkResult result = device->api.CreateRenderPass2(handle, info, allocator, pass);

	if (result == VK_SUCCESS)
		remember_pass(device, *pass, &info->pSubpasses->viewMask, sizeof(*info->pSubpasses),
			      info->subpassCount);
	return result;
}

/* `object` has a label, or is a view. */
static uint16_t
find_name(struct gputop_vk_device *device, const struct gputop_vk_object *object)
{
	const struct gputop_vk_object *image =
		object->type == VK_OBJECT_TYPE_IMAGE_VIEW
			? GPUTOP_VK_FIND(device, IMAGE, object->view.image)
			: NULL;
	const char *name = object->label;
	char size[64];

	/* The program did not make the image. Its views take turns, so their labels are no use. */
	if (object->type == VK_OBJECT_TYPE_IMAGE_VIEW && !image)
		name = "swapchain";
	if (!name && image)
		name = image->label;
	if (!name && image) {
		snprintf(size, sizeof(size), "%ux%u %s",
			 MAX(image->image.width >> object->view.level, 1),
			 MAX(image->image.height >> object->view.level, 1),
			 gputop_vk_format_name(object->view.format));
		name = size;
	}
	return (uint16_t)gputop_output_name(&device->writer.output, name ? name : "", SIZE_MAX);
}

static bool
wants_target(const struct gputop_vk_commands *commands)
{
	return commands->wants_passes &&
	       !atomic_load_explicit(&commands->device->has_labels, memory_order_relaxed);
}

static void
begin_target(struct gputop_vk_commands *commands, struct gputop_vk_object *named)
{
	struct gputop_vk_device *device = commands->device;

	gputop_vk_commands_mark(commands, GPUTOP_VK_BEGIN_TARGET,
				named ? gputop_vk_object_name(device, named, find_name)
				      : gputop_vk_label_number(device, "no attachments"),
				0);
	commands->has_target_event = true;
}

static struct gputop_vk_object *
naming_object(struct gputop_vk_device *device, struct gputop_vk_object *pass,
	      const VkRenderPassBeginInfo *info)
{
	struct gputop_vk_object *framebuffer =
		GPUTOP_VK_FIND(device, FRAMEBUFFER, info->framebuffer);
	const VkRenderPassAttachmentBeginInfo *views =
		gputop_vk_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);

	if (pass && pass->has_label)
		return pass;
	if (!framebuffer || framebuffer->has_label)
		return framebuffer;
	if (views && views->attachmentCount > 0)
		return GPUTOP_VK_FIND(device, IMAGE_VIEW, views->pAttachments[0]);
	return GPUTOP_VK_FIND(device, IMAGE_VIEW, framebuffer->framebuffer.first_view);
}

static __attribute__((noinline)) void
look_up_pass(struct gputop_vk_commands *commands, const VkRenderPassBeginInfo *info)
{
	struct gputop_vk_device *device = commands->device;
	struct gputop_vk_object *pass = GPUTOP_VK_FIND(device, RENDER_PASS, info->renderPass);

	if (wants_target(commands))
		begin_target(commands, naming_object(device, pass, info));
	commands->render_pass = pass;
}

/* A subpass of secondary command buffers can hold nothing else. */
static void
enter_subpass(struct gputop_vk_commands *commands, uint32_t subpass, VkSubpassContents contents)
{
	commands->is_in_pass = true;
	commands->subpass = subpass;
	commands->view_count =
		commands->has_views ? gputop_vk_subpass_views(commands->render_pass, subpass) : 1;
	commands->is_sealed = contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
}

static inline const struct gputop_vk_api *
begin_pass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info, VkSubpassContents contents)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);
	struct gputop_vk_device *device = commands->device;

	if (commands->handle) {
		gputop_vk_commands_unseal(commands);
		commands->has_views = device->has_multiview;
		if (wants_target(commands) || commands->has_views)
			look_up_pass(commands, info);
		gputop_vk_commands_add_work(commands);
		enter_subpass(commands, 0, contents);
	}
	return &device->api;
}

static void VKAPI_CALL
hook_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
			VkSubpassContents contents)
{
	begin_pass(handle, info, contents)->CmdBeginRenderPass(handle, info, contents);
}

static void VKAPI_CALL
hook_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
			 const VkSubpassBeginInfo *subpass)
{
	begin_pass(handle, info, subpass->contents)->CmdBeginRenderPass2(handle, info, subpass);
}

static const struct gputop_vk_api *
next_subpass(VkCommandBuffer handle, VkSubpassContents contents)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);

	gputop_vk_commands_pause(commands);
	gputop_vk_commands_add_work(commands);
	enter_subpass(commands, commands->subpass + 1, contents);
	return &commands->device->api;
}

static void VKAPI_CALL
hook_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents)
{
	next_subpass(handle, contents)->CmdNextSubpass(handle, contents);
}

static void VKAPI_CALL
hook_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
		     const VkSubpassEndInfo *end)
{
	next_subpass(handle, begin->contents)->CmdNextSubpass2(handle, begin, end);
}

static VkImageView
first_view(const VkRenderingInfo *info)
{
	for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
		if (info->pColorAttachments[i].imageView)
			return info->pColorAttachments[i].imageView;
	}
	if (info->pDepthAttachment && info->pDepthAttachment->imageView)
		return info->pDepthAttachment->imageView;
	return info->pStencilAttachment ? info->pStencilAttachment->imageView : VK_NULL_HANDLE;
}

static void VKAPI_CALL
hook_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);

	if (info->flags & (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT))
		commands->device->has_suspended = true;
	if (info->flags & VK_RENDERING_RESUMING_BIT)
		commands->owes_first_stamp = false;
	else
		gputop_vk_commands_unseal(commands);
	commands->may_resume = false;

	/* A resumed pass began elsewhere. If it was no pass there, its end is passed over. */
	if (info->flags & VK_RENDERING_RESUMING_BIT)
		commands->has_target_event = commands->wants_passes;
	else if (wants_target(commands))
		begin_target(commands,
			     GPUTOP_VK_FIND(commands->device, IMAGE_VIEW, first_view(info)));
	gputop_vk_commands_add_work(commands);
	commands->is_in_pass = true;
	commands->view_count = gputop_vk_view_count(info->viewMask);
	commands->is_sealed = info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
	commands->will_suspend = info->flags & VK_RENDERING_SUSPENDING_BIT;
	commands->device->api.CmdBeginRendering(handle, info);
}

/* Nothing may come between a suspended pass and the one that resumes it. */
static inline void
after_pass(struct gputop_vk_commands *commands)
{
	gputop_vk_commands_add_work(commands);
	commands->is_in_pass = false;
	commands->view_count = 1;
	commands->is_sealed = commands->will_suspend;
	if (commands->has_target_event && !commands->will_suspend)
		gputop_vk_commands_mark(commands, GPUTOP_VK_END_TARGET, 0, 0);
	commands->has_target_event = commands->will_suspend = false;
}

#define END_HOOK(name, parameters, arguments)                                                      \
	static void VKAPI_CALL hook_##name parameters                                              \
	{                                                                                          \
		struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);               \
                                                                                                   \
		gputop_vk_commands_leave_pass(commands);                                           \
		commands->device->api.name arguments;                                              \
		after_pass(commands);                                                              \
	}
END_HOOK(CmdEndRenderPass, (VkCommandBuffer handle), (handle))
END_HOOK(CmdEndRenderPass2, (VkCommandBuffer handle, const VkSubpassEndInfo *info), (handle, info))
END_HOOK(CmdEndRendering, (VkCommandBuffer handle), (handle))
END_HOOK(CmdEndRendering2, (VkCommandBuffer handle, const void *info), (handle, info))

GPUTOP_VK_DESTROY_HOOK(Framebuffer, FRAMEBUFFER)
GPUTOP_VK_DESTROY_HOOK(ImageView, IMAGE_VIEW)
GPUTOP_VK_DESTROY_HOOK(RenderPass, RENDER_PASS)

const struct gputop_vk_hook gputop_vk_target_hooks[] = {
	GPUTOP_VK_HOOK(CmdBeginRenderPass),
	GPUTOP_VK_HOOK(CmdBeginRenderPass2),
	GPUTOP_VK_HOOK(CmdBeginRendering),
	GPUTOP_VK_HOOK(CmdEndRenderPass),
	GPUTOP_VK_HOOK(CmdEndRenderPass2),
	GPUTOP_VK_HOOK(CmdEndRendering),
	GPUTOP_VK_HOOK(CmdEndRendering2),
	GPUTOP_VK_HOOK(CmdNextSubpass),
	GPUTOP_VK_HOOK(CmdNextSubpass2),
	GPUTOP_VK_HOOK(CreateFramebuffer),
	GPUTOP_VK_HOOK(CreateImageView),
	GPUTOP_VK_HOOK(CreateRenderPass),
	GPUTOP_VK_HOOK(CreateRenderPass2),
	GPUTOP_VK_HOOK(DestroyFramebuffer),
	GPUTOP_VK_HOOK(DestroyImageView),
	GPUTOP_VK_HOOK(DestroyRenderPass),
	{ 0 },
};
