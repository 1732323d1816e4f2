#include "demo/verify/api.h"
#include "demo/vulkan/gpu.h"

/* Generated. */
#include "demo/verify/burn.comp.h"

#define DEVICE_FUNCTION(name) ((PFN_vk##name)vkGetDeviceProcAddr(vulkan.device, "vk" #name))

static struct vulkan_pass pass = { TARGET_SIZE };
static struct vulkan_target target;
static VkPipeline light, heavy, burner;
static VkCommandBuffer commands;
static VkFence fence;

static void
open_vulkan(void)
{
	vulkan_open(&(struct vulkan_setup){ VK_API_VERSION_1_0 });
	vulkan_make_pass(&pass);
	target = vulkan_make_target(&pass, VK_NULL_HANDLE);
	light = vulkan_build_pipeline(&pass, VULKAN_BURNER, 0.1F);
	heavy = vulkan_build_pipeline(&pass, VULKAN_BURNER, 0.2F);
	commands = vulkan_make_commands(vulkan.family, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	fence = vulkan_make_fence(false);
}

static void
drain(void)
{
	VULKAN_CHECK(vkEndCommandBuffer(commands));
	vulkan_submit(vulkan.queue, commands, fence);
	vulkan_wait(fence);
}

static struct vulkan_values
values_of(struct effort effort)
{
	return (struct vulkan_values){ .steps = (float)effort.steps,
				       .side = (float)effort.side / TARGET_SIZE };
}

static void
draw_pass(const char *name, VkPipeline pipeline, struct effort effort, int times)
{
	vulkan_push_label(commands, name);
	vulkan_begin_pass(commands, &pass, &target, VK_SUBPASS_CONTENTS_INLINE);
	vulkan_bind(commands, pipeline);
	for (int i = 0; i < times * effort.repeats; i++)
		vulkan_draw(commands, values_of(effort));
	vkCmdEndRenderPass(commands);
	vulkan_pop_label(commands);
}

static void
draw(struct effort effort)
{
	vulkan_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
	draw_pass("light", light, effort, 1);
	draw_pass("heavy", heavy, effort, HEAVY_TIMES);
	drain();
}

static void
build_burner(void)
{
	VkComputePipelineCreateInfo info = {
		VULKAN_TYPE(COMPUTE_PIPELINE_CREATE_INFO),
		.stage = { VULKAN_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
			   .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main" },
		.layout = vulkan.layout,
	};

	VULKAN_MAKE(ShaderModule, info.stage.module, VULKAN_TYPE(SHADER_MODULE_CREATE_INFO),
		    .codeSize = sizeof(burn_comp), .pCode = burn_comp);
	VULKAN_CHECK(DEVICE_FUNCTION(CreateComputePipelines)(vulkan.device, VK_NULL_HANDLE, 1,
							     &info, NULL, &burner));
}

static void
compute(struct effort effort)
{
	const struct vulkan_values values = values_of(effort);
	PFN_vkCmdDispatch dispatch = DEVICE_FUNCTION(CmdDispatch);
	uint32_t groups = (uint32_t)effort.side / GROUP_SIZE;

	if (!burner)
		build_burner();
	vulkan_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, burner);
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, vulkan.layout, 0, 1,
				&vulkan.set, 1, &(uint32_t){ 0 });
	vkCmdPushConstants(commands, vulkan.layout, VK_SHADER_STAGE_ALL, 0, sizeof(values),
			   &values);
	for (int i = 0; i < effort.repeats; i++)
		dispatch(commands, groups, groups, 1);
	drain();
}

static void
allocate(size_t bytes)
{
	vulkan_allocate((VkMemoryRequirements){ bytes, 0, ~0U },
			VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

const struct load_api vulkan_loads = { open_vulkan, draw, compute, allocate };
