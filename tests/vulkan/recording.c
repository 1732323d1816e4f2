#include "tests/vulkan/client.h"

#include "tests/vulkan/count.comp.h"

#include <pthread.h>

#define COLOUR_STAGE VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT
#define COLOUR_ACCESS (VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT)

struct vulkan_pass shadow_pass;
struct vulkan_target shadow_target;
VkQueryPool statistics;

static const struct vulkan_pass *scene_pass;
static VkPipeline caster, stone, water, particles;

VkPipeline
build_compute_pipeline(const VkAllocationCallbacks *allocator)
{
	VkComputePipelineCreateInfo info = {
		VULKAN_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
		.stage = { VULKAN_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
			   .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main" },
		.layout = vulkan.layout,
	};
	VkPipeline pipeline;

	VULKAN_MAKE(ShaderModule, info.stage.module, VULKAN_TYPE(SHADER_MODULE_CREATE_INFO),
		    .codeSize = sizeof(count_comp), .pCode = count_comp);
	VULKAN_CHECK(vkCreateComputePipelines(vulkan.device, VK_NULL_HANDLE, 1, &info, allocator,
					      &pipeline));
	return pipeline;
}

void
prepare_scene(const struct vulkan_screen *screen)
{
	scene_pass = &screen->pass;
	shadow_pass =
		(struct vulkan_pass){ 2 * options.size, .view_mask = options.multiview ? 3 : 0,
				      .is_dynamic = options.dynamic };
	vulkan_make_pass(&shadow_pass);
	shadow_target = vulkan_make_target(&shadow_pass, VK_NULL_HANDLE);
	if (options.name_targets)
		vulkan_name(VK_OBJECT_TYPE_IMAGE, (uint64_t)shadow_target.image, "shadow map");
	caster = vulkan_make_pipeline(&shadow_pass, VULKAN_OBJECT, "caster");
	stone = vulkan_make_pipeline(scene_pass, VULKAN_TERRAIN, "stone");
	water = vulkan_make_pipeline(scene_pass, VULKAN_BURNER, "water");
	if (options.compute) {
		particles = build_compute_pipeline(NULL);
		VULKAN_KEEP(vkDestroyPipeline, particles);
	}
	if (options.inspect)
		VULKAN_MAKE(QueryPool, statistics, VULKAN_TYPE(QUERY_POOL_CREATE_INFO),
			    .queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS,
			    .queryCount = VULKAN_FRAMES_IN_FLIGHT,
			    .pipelineStatistics =
				    VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT);
}

static void
change_layout(VkCommandBuffer commands, const struct vulkan_target *target, VkImageLayout from,
	      VkImageLayout to)
{
	const VkImageMemoryBarrier barrier = {
		VULKAN_TYPE(IMAGE_MEMORY_BARRIER),
		.srcAccessMask = COLOUR_ACCESS,
		.dstAccessMask = to == VK_IMAGE_LAYOUT_PRESENT_SRC_KHR ? 0 : COLOUR_ACCESS,
		.oldLayout = from,
		.newLayout = to,
		.image = target->image,
		.subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
				      VK_REMAINING_ARRAY_LAYERS },
	};

	vkCmdPipelineBarrier(commands, COLOUR_STAGE, COLOUR_STAGE, 0, 0, NULL, 0, NULL, 1,
			     &barrier);
}

static void
begin_pass(VkCommandBuffer commands, const struct vulkan_pass *pass,
	   const struct vulkan_target *target, VkRenderingFlags flags)
{
	const VkRenderingAttachmentInfo colour = { VULKAN_TYPE(RENDERING_ATTACHMENT_INFO),
						   .imageView = target->view,
						   .imageLayout =
							   VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
						   .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR };
	const VkRenderingInfo info = {
		VULKAN_TYPE(RENDERING_INFO),
		.flags = flags,
		.renderArea.extent = { pass->size, pass->size },
		.layerCount = 1,
		.viewMask = pass->view_mask,
		.colorAttachmentCount = 1,
		.pColorAttachments = &colour,
	};

	if (!pass->is_dynamic) {
		vulkan_begin_pass(commands, pass, target,
				  flags ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
					: VK_SUBPASS_CONTENTS_INLINE);
		return;
	}
	if (!(flags & VK_RENDERING_RESUMING_BIT))
		change_layout(commands, target, VK_IMAGE_LAYOUT_UNDEFINED, colour.imageLayout);
	vkCmdBeginRendering(commands, &info);
}

static void
end_pass(VkCommandBuffer commands, const struct vulkan_pass *pass,
	 const struct vulkan_target *target)
{
	(pass->is_dynamic ? vkCmdEndRendering : vkCmdEndRenderPass)(commands);
	if (pass->is_dynamic)
		change_layout(commands, target, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
			      pass->final_layout);
}

static void
draw(VkCommandBuffer commands, VkPipeline pipeline, int count)
{
	vulkan_bind(commands, pipeline);
	while (count--)
		vulkan_draw(commands, (struct vulkan_values){ .steps = 2, .side = 1 });
}

static VkCommandBufferUsageFlags
usage(void)
{
	return options.reuse ? 0 : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
}

static void
record_shadow(VkCommandBuffer commands, uint32_t slot)
{
	vulkan_begin(commands,
		     options.simultaneous ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : usage());
	if (options.span_label)
		vulkan_push_label(commands, "world");
	if (statistics) {
		vkCmdResetQueryPool(commands, statistics, slot, 1);
		vkCmdBeginQuery(commands, statistics, slot, 0);
	}
	vulkan_push_label(commands, "shadow");
	begin_pass(commands, &shadow_pass, &shadow_target, 0);
	if (options.multiview)
		vulkan_push_label(commands, "views");
	draw(commands, caster, 1);
	if (options.multiview)
		vulkan_pop_label(commands);
	end_pass(commands, &shadow_pass, &shadow_target);
	vulkan_pop_label(commands);
	if (statistics)
		vkCmdEndQuery(commands, statistics, slot);
	VULKAN_CHECK(vkEndCommandBuffer(commands));
}

static void
draw_opaque(VkCommandBuffer commands, int stones, int waters)
{
	vulkan_push_label(commands, "opaque");
	draw(commands, stone, stones);
	draw(commands, water, waters);
	vulkan_pop_label(commands);
}

static void *
record_secondary(void *commands)
{
	const VkCommandBufferInheritanceRenderingInfo rendering = {
		VULKAN_TYPE(COMMAND_BUFFER_INHERITANCE_RENDERING_INFO), .colorAttachmentCount = 1,
		.pColorAttachmentFormats = &scene_pass->format,
		.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT
	};
	const VkCommandBufferInheritanceInfo inherited = {
		VULKAN_TYPE(COMMAND_BUFFER_INHERITANCE_INFO),
		.pNext = options.dynamic ? &rendering : NULL, .renderPass = scene_pass->handle
	};
	const VkCommandBufferBeginInfo info = {
		VULKAN_TYPE(COMMAND_BUFFER_BEGIN_INFO),
		.flags = usage() | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
		.pInheritanceInfo = &inherited
	};

	VULKAN_CHECK(vkBeginCommandBuffer(commands, &info));
	draw_opaque(commands, 1, 3);
	VULKAN_CHECK(vkEndCommandBuffer(commands));
	return NULL;
}

static void
record_scene(const struct recording *recording, const struct vulkan_target *target, uint32_t frame)
{
	const VkDebugUtilsLabelEXT mark = { VULKAN_TYPE(DEBUG_UTILS_LABEL_EXT),
					    .pLabelName = "level 2" };
	VkCommandBuffer commands = recording->scene;
	pthread_t threads[MAX_THREADS] = { 0 };

	for (uint32_t i = 0; i < options.threads; i++)
		pthread_create(&threads[i], NULL, record_secondary, recording->opaque[i]);
	vulkan_begin(commands, usage());
	if (frame == options.mark_in)
		vkCmdInsertDebugUtilsLabelEXT(commands, &mark);
	vulkan_push_label(commands, "scene");
	if (options.threads) {
		begin_pass(commands, scene_pass, target,
			   VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
		for (uint32_t i = 0; i < options.threads; i++)
			pthread_join(threads[i], NULL);
		vkCmdExecuteCommands(commands, options.threads, recording->opaque);
	} else if (options.suspend) {
		begin_pass(commands, scene_pass, target, VK_RENDERING_SUSPENDING_BIT);
		draw_opaque(commands, 1, 1);
		vkCmdEndRendering(commands);
		VULKAN_CHECK(vkEndCommandBuffer(commands));
		commands = recording->resumed;
		vulkan_begin(commands, usage());
		if (options.gap_label)
			vulkan_push_label(commands, "resumed");
		begin_pass(commands, scene_pass, target, VK_RENDERING_RESUMING_BIT);
		draw_opaque(commands, 0, 2);
		if (options.gap_label)
			vulkan_pop_label(commands);
	} else {
		begin_pass(commands, scene_pass, target, 0);
		draw_opaque(commands, 1, 3);
	}
	end_pass(commands, scene_pass, target);
	vulkan_pop_label(commands);
	if (options.span_label)
		vulkan_pop_label(commands);
	VULKAN_CHECK(vkEndCommandBuffer(commands));
}

static void
record_compute(VkCommandBuffer commands, uint32_t slot)
{
	const uint32_t offset = (1 + slot) * VULKAN_BINDING_BYTES;
	const struct vulkan_values values = { .steps = 2 };

	vulkan_begin(commands, usage());
	vulkan_push_label(commands, "particles");
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, particles);
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, vulkan.layout, 0, 1,
				&vulkan.set, 1, &offset);
	vkCmdPushConstants(commands, vulkan.layout, VK_SHADER_STAGE_ALL, 0, sizeof(values),
			   &values);
	vkCmdDispatch(commands, 2, 1, 1);
	vulkan_pop_label(commands);
	VULKAN_CHECK(vkEndCommandBuffer(commands));
}

void
record_frame(struct recording *recording, const struct vulkan_screen *screen, uint32_t frame)
{
	const VkCommandBufferLevel primary = VK_COMMAND_BUFFER_LEVEL_PRIMARY;

	if (!recording->is_recorded) {
		recording->shadow = vulkan_make_commands(vulkan.family, primary);
		recording->scene = vulkan_make_commands(vulkan.family, primary);
		recording->resumed = vulkan_make_commands(vulkan.family, primary);
		recording->compute = vulkan_make_commands(vulkan.second_family, primary);
		recording->computed = vulkan_make_semaphore();
		for (uint32_t i = 0; i < options.threads; i++)
			recording->opaque[i] = vulkan_make_commands(
				vulkan.family, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
	} else if (options.reuse) {
		return;
	}
	record_shadow(recording->shadow, screen->slot);
	record_scene(recording, &screen->targets[screen->image], frame);
	if (options.compute)
		record_compute(recording->compute, screen->slot);
	recording->is_recorded = true;
}
