/* The commands that give the GPU work. A multi-draw and an indirect draw each count as one draw. */
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"

#include <string.h>

/* A hook does not read its arguments, so it names only their types. */
#define PARAMETERS_1(A) A a
#define PARAMETERS_2(A, B) A a, B b
#define PARAMETERS_3(A, B, C) A a, B b, C c
#define PARAMETERS_4(A, B, C, D) A a, B b, C c, D d
#define PARAMETERS_5(A, B, C, D, E) A a, B b, C c, D d, E e
#define PARAMETERS_6(A, B, C, D, E, F) A a, B b, C c, D d, E e, F f
#define PARAMETERS_7(A, B, C, D, E, F, G) A a, B b, C c, D d, E e, F f, G g
#define PARAMETERS_10(A, B, C, D, E, F, G, H, I, J) A a, B b, C c, D d, E e, F f, G g, H h, I i, J j
#define ARGUMENTS_1 a
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 a, b, c
#define ARGUMENTS_4 a, b, c, d
#define ARGUMENTS_5 a, b, c, d, e
#define ARGUMENTS_6 a, b, c, d, e, f
#define ARGUMENTS_7 a, b, c, d, e, f, g
#define ARGUMENTS_10 a, b, c, d, e, f, g, h, i, j

#define INDIRECT VkBuffer, VkDeviceSize, uint32_t, uint32_t
#define INDIRECT_COUNT VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize, uint32_t, uint32_t
#define TABLE const VkStridedDeviceAddressRegionKHR *
#define IMAGE VkImage, VkImageLayout
#define LIST(type) uint32_t, const type *
#define BARRIERS LIST(VkMemoryBarrier), LIST(VkBufferMemoryBarrier), LIST(VkImageMemoryBarrier)

/* clang-format off */
#define DRAWS(X) \
	X(CmdDraw, DRAW, 4, uint32_t, uint32_t, uint32_t, uint32_t) \
	X(CmdDrawIndexed, DRAW, 5, uint32_t, uint32_t, uint32_t, int32_t, uint32_t) \
	X(CmdDrawIndirect, DRAW, 4, INDIRECT) \
	X(CmdDrawIndexedIndirect, DRAW, 4, INDIRECT) \
	X(CmdDrawIndirectCount, DRAW, 6, INDIRECT_COUNT) \
	X(CmdDrawIndexedIndirectCount, DRAW, 6, INDIRECT_COUNT) \
	X(CmdDrawIndirectByteCountEXT, DRAW, 6, uint32_t, uint32_t, INDIRECT) \
	X(CmdDrawMultiEXT, DRAW, 5, uint32_t, const VkMultiDrawInfoEXT *, uint32_t, uint32_t, \
	  uint32_t) \
	X(CmdDrawMultiIndexedEXT, DRAW, 6, uint32_t, const VkMultiDrawIndexedInfoEXT *, uint32_t, \
	  uint32_t, uint32_t, const int32_t *) \
	X(CmdDrawMeshTasksEXT, MESH_DRAW, 3, uint32_t, uint32_t, uint32_t) \
	X(CmdDrawMeshTasksIndirectEXT, MESH_DRAW, 4, INDIRECT) \
	X(CmdDrawMeshTasksIndirectCountEXT, MESH_DRAW, 6, INDIRECT_COUNT) \
	X(CmdDrawMeshTasksNV, MESH_DRAW, 2, uint32_t, uint32_t) \
	X(CmdDrawMeshTasksIndirectNV, MESH_DRAW, 4, INDIRECT) \
	X(CmdDrawMeshTasksIndirectCountNV, MESH_DRAW, 6, INDIRECT_COUNT)
#define DISPATCHES(X) \
	X(CmdDispatch, DISPATCH, 3, uint32_t, uint32_t, uint32_t) \
	X(CmdDispatchIndirect, DISPATCH, 2, VkBuffer, VkDeviceSize) \
	X(CmdDispatchBase, DISPATCH, 6, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t) \
	X(CmdTraceRaysKHR, RAY_DISPATCH, 7, TABLE, TABLE, TABLE, TABLE, uint32_t, uint32_t, uint32_t) \
	X(CmdTraceRaysIndirectKHR, RAY_DISPATCH, 5, TABLE, TABLE, TABLE, TABLE, VkDeviceAddress) \
	X(CmdTraceRaysIndirect2KHR, RAY_DISPATCH, 1, VkDeviceAddress)
/* The second column is whether a wait for its submission is a readback. */
#define OTHER_WORK(X) \
	X(CmdBlitImage, false, 7, IMAGE, IMAGE, LIST(VkImageBlit), VkFilter) \
	X(CmdBlitImage2, false, 1, const VkBlitImageInfo2 *) \
	X(CmdClearAttachments, false, 4, LIST(VkClearAttachment), LIST(VkClearRect)) \
	X(CmdClearColorImage, false, 5, IMAGE, const VkClearColorValue *, \
	  LIST(VkImageSubresourceRange)) \
	X(CmdClearDepthStencilImage, false, 5, IMAGE, const VkClearDepthStencilValue *, \
	  LIST(VkImageSubresourceRange)) \
	X(CmdCopyBuffer, false, 4, VkBuffer, VkBuffer, LIST(VkBufferCopy)) \
	X(CmdCopyBuffer2, false, 1, const VkCopyBufferInfo2 *) \
	X(CmdCopyBufferToImage, false, 5, VkBuffer, IMAGE, LIST(VkBufferImageCopy)) \
	X(CmdCopyBufferToImage2, false, 1, const VkCopyBufferToImageInfo2 *) \
	X(CmdCopyImage, false, 6, IMAGE, IMAGE, LIST(VkImageCopy)) \
	X(CmdCopyImage2, false, 1, const VkCopyImageInfo2 *) \
	X(CmdCopyImageToBuffer, true, 5, IMAGE, VkBuffer, LIST(VkBufferImageCopy)) \
	X(CmdCopyImageToBuffer2, true, 1, const VkCopyImageToBufferInfo2 *) \
	X(CmdCopyQueryPoolResults, false, 7, VkQueryPool, uint32_t, uint32_t, VkBuffer, \
	  VkDeviceSize, VkDeviceSize, VkQueryResultFlags) \
	X(CmdFillBuffer, false, 4, VkBuffer, VkDeviceSize, VkDeviceSize, uint32_t) \
	X(CmdResetQueryPool, false, 3, VkQueryPool, uint32_t, uint32_t) \
	X(CmdResolveImage, false, 6, IMAGE, IMAGE, LIST(VkImageResolve)) \
	X(CmdResolveImage2, false, 1, const VkResolveImageInfo2 *) \
	X(CmdUpdateBuffer, false, 4, VkBuffer, VkDeviceSize, VkDeviceSize, const void *) \
	X(CmdWaitEvents, false, 10, LIST(VkEvent), VkFlags, VkFlags, BARRIERS) \
	X(CmdWaitEvents2, false, 3, LIST(VkEvent), const VkDependencyInfo *)
/* clang-format on */

#define PARAMETERS(count, ...) VkCommandBuffer handle, PARAMETERS_##count(__VA_ARGS__)

static inline bool
is_ready(const struct gputop_vk_commands *commands, VkCommandBuffer handle,
	 enum gputop_vk_work work)
{
	return commands->ready_to_draw == handle &&
	       (work != GPUTOP_VK_MESH_DRAW || !commands->statistics_pool);
}

/* The rare case has a function of its own, so that the usual one saves no registers. */
#define DRAW_HOOK(name, work, count, ...)                                                          \
	static __attribute__((noinline)) void first_##name(PARAMETERS(count, __VA_ARGS__))         \
	{                                                                                          \
		struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);               \
                                                                                                   \
		if (!is_ready(commands, handle, GPUTOP_VK_##work))                                 \
			gputop_vk_commands_prepare(commands, GPUTOP_VK_##work);                    \
		commands->draws++;                                                                 \
		commands->device->api.name(handle, ARGUMENTS_##count);                             \
	}                                                                                          \
	static void VKAPI_CALL hook_##name(PARAMETERS(count, __VA_ARGS__))                         \
	{                                                                                          \
		struct gputop_vk_commands *commands = gputop_vk_recent_commands;                   \
                                                                                                   \
		if (__builtin_expect(!is_ready(commands, handle, GPUTOP_VK_##work), 0)) {          \
			first_##name(handle, ARGUMENTS_##count);                                   \
			return;                                                                    \
		}                                                                                  \
		commands->draws++;                                                                 \
		commands->device->api.name(handle, ARGUMENTS_##count);                             \
	}
DRAWS(DRAW_HOOK)

/* Its queries end at once, so that they leave out the copies that can follow it. */
#define DISPATCH_HOOK(name, work, count, ...)                                                      \
	static void VKAPI_CALL hook_##name(PARAMETERS(count, __VA_ARGS__))                         \
	{                                                                                          \
		struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);               \
                                                                                                   \
		gputop_vk_commands_prepare(commands, GPUTOP_VK_##work);                            \
		gputop_vk_commands_add_work(commands);                                             \
		commands->dispatches++;                                                            \
		commands->device->api.name(handle, ARGUMENTS_##count);                             \
		gputop_vk_commands_pause(commands);                                                \
	}
DISPATCHES(DISPATCH_HOOK)

static void VKAPI_CALL
hook_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);

	if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
		if (commands->pipelines[0] != GPUTOP_VK_NUMBER(pipeline) &&
		    commands->wants_pipelines &&
		    (gputop_vk_commands_takes_item(commands, &commands->device->sampling) ||
		     commands->is_in_shader))
			commands->ready_to_draw = NULL;
		commands->pipelines[0] = GPUTOP_VK_NUMBER(pipeline);
	} else if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
		commands->pipelines[1] = GPUTOP_VK_NUMBER(pipeline);
	} else if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) {
		commands->pipelines[2] = GPUTOP_VK_NUMBER(pipeline);
	}
	commands->device->api.CmdBindPipeline(handle, point, pipeline);
}

/* Shader objects take the place of a pipeline, and their work is charged to none. */
static void VKAPI_CALL
hook_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count, const void *stages,
		       const void *shaders)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);

	for (uint32_t i = 0; i < count; i++)
		commands->pipelines[((const VkShaderStageFlagBits *)stages)[i] ==
				    VK_SHADER_STAGE_COMPUTE_BIT] = 0;
	commands->ready_to_draw = NULL;
	commands->device->api.CmdBindShadersEXT(handle, count, stages, shaders);
}

#define OTHER_HOOK(name, is_readback, count, ...)                                                  \
	static void VKAPI_CALL hook_##name(PARAMETERS(count, __VA_ARGS__))                         \
	{                                                                                          \
		struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);               \
                                                                                                   \
		commands->reads_back |= (is_readback);                                             \
		gputop_vk_commands_unseal(commands);                                               \
		gputop_vk_commands_add_work(commands);                                             \
		commands->device->api.name(handle, ARGUMENTS_##count);                             \
	}
OTHER_WORK(OTHER_HOOK)

/*
 * One that opens a command buffer and has no image to convert only waits for earlier work. So does
 * a timestamp, and the first can therefore come after it, where a pass shares it.
 */
static inline const struct gputop_vk_api *
add_barrier(VkCommandBuffer handle, uint32_t image_count)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);

	gputop_vk_commands_unseal(commands);
	if (image_count > 0 || commands->stamp_count > 0)
		gputop_vk_commands_add_work(commands);
	return &commands->device->api;
}

static void VKAPI_CALL
hook_CmdPipelineBarrier(VkCommandBuffer handle, VkFlags from, VkFlags to, VkDependencyFlags flags,
			uint32_t memory_count, const VkMemoryBarrier *memory, uint32_t buffer_count,
			const VkBufferMemoryBarrier *buffers, uint32_t image_count,
			const VkImageMemoryBarrier *images)
{
	add_barrier(handle, image_count)
		->CmdPipelineBarrier(handle, from, to, flags, memory_count, memory, buffer_count,
				     buffers, image_count, images);
}

static void VKAPI_CALL
hook_CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *info)
{
	add_barrier(handle, info->imageMemoryBarrierCount)->CmdPipelineBarrier2(handle, info);
}

bool
gputop_vk_may_be_work(const char *name)
{
	static const char *const idle[] = { "Set",         "Bind",           "Push",
					    "ResetEvent",  "Begin",          "End",
					    "DebugMarker", "WriteTimestamp", "WriteBufferMarker" };

	if (strncmp(name, "vkCmd", strlen("vkCmd")) != 0)
		return false;
	for (size_t i = 0; i < GPUTOP_COUNT(idle); i++) {
		if (strncmp(name + strlen("vkCmd"), idle[i], strlen(idle[i])) == 0)
			return false;
	}
	return true;
}

#define ROW(name, ...) GPUTOP_VK_HOOK(name),
const struct gputop_vk_hook gputop_vk_draw_hooks[] = {
	GPUTOP_VK_HOOK(CmdBindPipeline),
	GPUTOP_VK_HOOK(CmdBindShadersEXT),
	GPUTOP_VK_HOOK(CmdPipelineBarrier),
	GPUTOP_VK_HOOK(CmdPipelineBarrier2),
	DRAWS(ROW) DISPATCHES(ROW) OTHER_WORK(ROW){ 0 },
};
