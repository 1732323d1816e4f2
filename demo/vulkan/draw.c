#include "demo/vulkan/gpu.h"

#include "demo/vulkan/shape.frag.h"
#include "demo/vulkan/shape.vert.h"

#define COLOUR_STAGE VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT
#define COLOUR_ACCESS (VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT)

static VkShaderModule vertex_shader, fragment_shader;

void
vulkan_make_pass(struct vulkan_pass *pass)
{
	if (!vertex_shader) {
		VULKAN_MAKE(ShaderModule, vertex_shader, VULKAN_TYPE(SHADER_MODULE_CREATE_INFO),
			    .codeSize = sizeof(shape_vert), .pCode = shape_vert);
		VULKAN_MAKE(ShaderModule, fragment_shader, VULKAN_TYPE(SHADER_MODULE_CREATE_INFO),
			    .codeSize = sizeof(shape_frag), .pCode = shape_frag);
	}
	if (!pass->format)
		pass->format = VK_FORMAT_R8G8B8A8_UNORM;
	if (!pass->final_layout)
		pass->final_layout = VK_IMAGE_LAYOUT_GENERAL;
	if (pass->is_dynamic)
		return;

	const VkRenderPassMultiviewCreateInfo views = {
		VULKAN_TYPE(RENDER_PASS_MULTIVIEW_CREATE_INFO), .subpassCount = 1,
		.pViewMasks = &pass->view_mask
	};
	const VkAttachmentDescription attachment = {
		.format = pass->format,
		.samples = VK_SAMPLE_COUNT_1_BIT,
		.loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
		.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
		.finalLayout = pass->final_layout,
	};
	const VkAttachmentReference colour = { 0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL };
	const VkSubpassDescription subpass = { .colorAttachmentCount = 1,
					       .pColorAttachments = &colour };
	const VkSubpassDependency dependencies[] = {
		{ VK_SUBPASS_EXTERNAL, 0, COLOUR_STAGE, COLOUR_STAGE, COLOUR_ACCESS,
		  COLOUR_ACCESS },
		{ 0, VK_SUBPASS_EXTERNAL, COLOUR_STAGE, COLOUR_STAGE, COLOUR_ACCESS,
		  COLOUR_ACCESS },
	};
	VULKAN_MAKE(RenderPass, pass->handle, VULKAN_TYPE(RENDER_PASS_CREATE_INFO),
		    .pNext = pass->view_mask ? &views : NULL, .attachmentCount = 1,
		    .pAttachments = &attachment, .subpassCount = 1, .pSubpasses = &subpass,
		    .dependencyCount = pass->is_unordered ? 0 : 2, .pDependencies = dependencies);
}

struct vulkan_target
vulkan_make_target(const struct vulkan_pass *pass, VkImage image)
{
	uint32_t layers = pass->view_mask ? 32 - (uint32_t)__builtin_clz(pass->view_mask) : 1;
	struct vulkan_target target = { image };
	VkMemoryRequirements needs;

	if (!image) {
		VULKAN_MAKE(Image, target.image, VULKAN_TYPE(IMAGE_CREATE_INFO),
			    .imageType = VK_IMAGE_TYPE_2D, .format = pass->format,
			    .extent = { pass->size, pass->size, 1 }, .mipLevels = 1,
			    .arrayLayers = layers, .samples = VK_SAMPLE_COUNT_1_BIT,
			    .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
				     VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
		vkGetImageMemoryRequirements(vulkan.device, target.image, &needs);

		VkDeviceMemory memory = vulkan_allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
		VULKAN_KEEP(vkFreeMemory, memory);
		VULKAN_CHECK(vkBindImageMemory(vulkan.device, target.image, memory, 0));
	}
	VULKAN_MAKE(ImageView, target.view, VULKAN_TYPE(IMAGE_VIEW_CREATE_INFO),
		    .image = target.image, .format = pass->format,
		    .viewType = layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
		    .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers });
	if (!pass->is_dynamic)
		VULKAN_MAKE(Framebuffer, target.framebuffer, VULKAN_TYPE(FRAMEBUFFER_CREATE_INFO),
			    .renderPass = pass->handle, .attachmentCount = 1,
			    .pAttachments = &target.view, .width = pass->size, .height = pass->size,
			    .layers = 1);
	return target;
}

VkPipeline
vulkan_build_pipeline(const struct vulkan_pass *pass, enum vulkan_shader shader, float salt)
{
	const struct {
		int32_t kind;
		float salt;
	} values = { shader, salt };
	const VkSpecializationMapEntry entries[] = { { 0, 0, 4 }, { 1, 4, 4 } };
	const VkSpecializationInfo constants = { 2, entries, sizeof(values), &values };
	const VkPipelineShaderStageCreateInfo stages[] = {
		{ VULKAN_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
		  .stage = VK_SHADER_STAGE_VERTEX_BIT, .module = vertex_shader, .pName = "main",
		  .pSpecializationInfo = &constants },
		{ VULKAN_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
		  .stage = VK_SHADER_STAGE_FRAGMENT_BIT, .module = fragment_shader, .pName = "main",
		  .pSpecializationInfo = &constants },
	};
	const VkPipelineRenderingCreateInfo rendering = {
		VULKAN_TYPE(PIPELINE_RENDERING_CREATE_INFO), .viewMask = pass->view_mask,
		.colorAttachmentCount = 1, .pColorAttachmentFormats = &pass->format
	};
	const VkPipelineVertexInputStateCreateInfo input = { VULKAN_TYPE(
		PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO) };
	const VkPipelineInputAssemblyStateCreateInfo assembly = {
		VULKAN_TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
		.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
	};
	const VkViewport area = { 0, 0, (float)pass->size, (float)pass->size, 0, 1 };
	const VkRect2D scissor = { .extent = { pass->size, pass->size } };
	const VkPipelineViewportStateCreateInfo viewport = {
		VULKAN_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1,
		.pViewports = &area, .scissorCount = 1, .pScissors = &scissor
	};
	const VkPipelineRasterizationStateCreateInfo rasterization = {
		VULKAN_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1
	};
	const VkPipelineMultisampleStateCreateInfo samples = {
		VULKAN_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
		.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT
	};
	const VkPipelineColorBlendAttachmentState over = {
		.blendEnable = VK_TRUE,
		.srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
		.dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
		.srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
		.dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
		.colorWriteMask = 0xf,
	};
	const VkPipelineColorBlendStateCreateInfo blend = {
		VULKAN_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
		.pAttachments = &over
	};
	const VkGraphicsPipelineCreateInfo info = {
		VULKAN_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
		.pNext = pass->is_dynamic ? &rendering : NULL,
		.stageCount = 2,
		.pStages = stages,
		.pVertexInputState = &input,
		.pInputAssemblyState = &assembly,
		.pViewportState = &viewport,
		.pRasterizationState = &rasterization,
		.pMultisampleState = &samples,
		.pColorBlendState = &blend,
		.layout = vulkan.layout,
		.renderPass = pass->handle,
	};
	VkPipeline pipeline;

	VULKAN_CHECK(vkCreateGraphicsPipelines(vulkan.device, VK_NULL_HANDLE, 1, &info, NULL,
					       &pipeline));
	return pipeline;
}

VkPipeline
vulkan_make_pipeline(const struct vulkan_pass *pass, enum vulkan_shader shader, const char *name)
{
	VkPipeline pipeline = vulkan_build_pipeline(pass, shader, 0);

	VULKAN_KEEP(vkDestroyPipeline, pipeline);
	vulkan_name(VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
	return pipeline;
}

void
vulkan_begin_pass(VkCommandBuffer commands, const struct vulkan_pass *pass,
		  const struct vulkan_target *target, VkSubpassContents contents)
{
	const VkRenderPassBeginInfo info = {
		VULKAN_TYPE(RENDER_PASS_BEGIN_INFO),
		.renderPass = pass->handle,
		.framebuffer = target->framebuffer,
		.renderArea.extent = { pass->size, pass->size },
		.clearValueCount = 1,
		.pClearValues = &(VkClearValue){ .color.float32 = { 0 } },
	};

	vkCmdBeginRenderPass(commands, &info, contents);
}

void
vulkan_bind(VkCommandBuffer commands, VkPipeline pipeline)
{
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, vulkan.layout, 0, 1,
				&vulkan.set, 1, &(uint32_t){ 0 });
}

void
vulkan_draw(VkCommandBuffer commands, struct vulkan_values values)
{
	vkCmdPushConstants(commands, vulkan.layout, VK_SHADER_STAGE_ALL, 0, sizeof(values),
			   &values);
	vkCmdDraw(commands, 3, 1, 0, 0);
}

void
vulkan_copy_pixels(VkCommandBuffer commands, const struct vulkan_pass *pass,
		   const struct vulkan_target *target, VkBuffer buffer)
{
	const VkMemoryBarrier all = { VULKAN_TYPE(MEMORY_BARRIER),
				      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
				      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT |
						       VK_ACCESS_MEMORY_WRITE_BIT };
	const VkBufferImageCopy region = { .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0,
								 1 },
					   .imageExtent = { pass->size, pass->size, 1 } };

	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
			     VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &all, 0, NULL, 0, NULL);
	vkCmdCopyImageToBuffer(commands, target->image, VK_IMAGE_LAYOUT_GENERAL, buffer, 1,
			       &region);
	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
			     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
			     &all, 0, NULL, 0, NULL);
}
