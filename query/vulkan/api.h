/* A device's functions in the next layer or the driver, and helpers for Vulkan's structures. */
#pragma once

#define VK_NO_PROTOTYPES
#include <stdbool.h>
#include <vulkan/vk_layer.h>

#define GPUTOP_VK_TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
/* A non-dispatchable handle is a pointer in a 64-bit program, and a number in a 32-bit one. */
#define GPUTOP_VK_NUMBER(handle) ((uint64_t)(handle))

/* A name stands for its KHR, EXT and AMD forms too, which take the same arguments. */
/* clang-format off */
#define GPUTOP_VK_FUNCTIONS(X) \
	X(AcquireNextImage2KHR) X(AcquireNextImageKHR) X(AllocateCommandBuffers) X(AllocateMemory) \
	X(BeginCommandBuffer) X(BindBufferMemory) X(CmdBeginDebugUtilsLabelEXT) X(CmdBeginQuery) \
	X(CmdBeginQueryIndexedEXT) X(CmdBeginRenderPass) X(CmdBeginRenderPass2) \
	X(CmdBeginRendering) X(CmdBindPipeline) X(CmdCopyImageToBuffer) \
	X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer2) X(CmdCopyQueryPoolResults) X(CmdDispatch) \
	X(CmdDispatchBase) X(CmdDispatchIndirect) X(CmdDraw) X(CmdDrawIndexed) \
	X(CmdDrawIndexedIndirect) X(CmdDrawIndexedIndirectCount) X(CmdDrawIndirect) \
	X(CmdDrawIndirectByteCountEXT) X(CmdDrawIndirectCount) X(CmdDrawMeshTasksEXT) \
	X(CmdDrawMeshTasksIndirectCountEXT) X(CmdDrawMeshTasksIndirectCountNV) \
	X(CmdDrawMeshTasksIndirectEXT) X(CmdDrawMeshTasksIndirectNV) X(CmdDrawMeshTasksNV) \
	X(CmdDrawMultiEXT) X(CmdDrawMultiIndexedEXT) X(CmdEndDebugUtilsLabelEXT) X(CmdEndQuery) \
	X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRendering) X(CmdExecuteCommands) \
	X(CmdInsertDebugUtilsLabelEXT) X(CmdNextSubpass) X(CmdNextSubpass2) X(CmdPipelineBarrier) \
	X(CmdResetQueryPool) X(CmdTraceRaysIndirect2KHR) X(CmdTraceRaysIndirectKHR) \
	X(CmdTraceRaysKHR) X(CmdWriteTimestamp) X(CreateBuffer) X(CreateCommandPool) \
	X(CreateComputePipelines) X(CreateFence) X(CreateFramebuffer) X(CreateGraphicsPipelines) \
	X(CreateImage) X(CreateImageView) X(CreateQueryPool) X(CreateRayTracingPipelinesKHR) \
	X(CreateRenderPass) X(CreateRenderPass2) X(CreateSemaphore) X(CreateShaderModule) \
	X(CreateSwapchainKHR) X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDevice) \
	X(DestroyFence) X(DestroyFramebuffer) X(DestroyImage) X(DestroyImageView) \
	X(DestroyPipeline) X(DestroyQueryPool) X(DestroyRenderPass) X(DestroySemaphore) \
	X(DestroyShaderModule) X(DestroySwapchainKHR) X(DeviceWaitIdle) X(EndCommandBuffer) \
	X(FreeCommandBuffers) X(FreeMemory) X(GetBufferMemoryRequirements) X(GetDeviceQueue) \
	X(GetDeviceQueue2) X(GetFenceStatus) X(GetImageMemoryRequirements) X(GetQueryPoolResults) \
	X(GetSwapchainImagesKHR) X(MapMemory) X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT) \
	X(QueueInsertDebugUtilsLabelEXT) X(QueuePresentKHR) X(QueueSubmit) X(QueueSubmit2) \
	X(QueueWaitIdle) X(ResetFences) X(ResetQueryPool) X(SetDebugUtilsObjectNameEXT) \
	X(WaitForFences) X(WaitForPresentKHR) X(WaitSemaphores) \
	X(CmdBlitImage) X(CmdBlitImage2) X(CmdClearAttachments) X(CmdClearColorImage) \
	X(CmdClearDepthStencilImage) X(CmdCopyBuffer) X(CmdCopyBuffer2) X(CmdCopyBufferToImage2) \
	X(CmdCopyImage) X(CmdCopyImage2) X(CmdFillBuffer) X(CmdPipelineBarrier2) X(CmdResolveImage) \
	X(CmdResolveImage2) X(CmdUpdateBuffer) X(CmdWaitEvents) X(CmdWaitEvents2)
/* Newer than the oldest headers that the layer builds with. It reads none of their structures. */
#define GPUTOP_VK_NEWER_FUNCTIONS(X) \
	X(CmdBindShadersEXT, void, (VkCommandBuffer, uint32_t, const void *, const void *)) \
	X(CmdEndRendering2, void, (VkCommandBuffer, const void *)) \
	X(CreateShadersEXT, VkResult, (VkDevice, uint32_t, const void *, const void *, void *)) \
	X(GetCalibratedTimestamps, VkResult, \
	  (VkDevice, uint32_t, const VkCalibratedTimestampInfoEXT *, uint64_t *, uint64_t *)) \
	X(MapMemory2, VkResult, (VkDevice, const void *, void **))
/* clang-format on */

/* A function that the device lacks is NULL. */
struct gputop_vk_api {
	VkDevice device;
#define GPUTOP_VK_MEMBER(name) PFN_vk##name name;
	GPUTOP_VK_FUNCTIONS(GPUTOP_VK_MEMBER)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are a declarator's parts */
#define GPUTOP_VK_NEWER_MEMBER(name, result, parameters) result(VKAPI_PTR *name) parameters;
	GPUTOP_VK_NEWER_FUNCTIONS(GPUTOP_VK_NEWER_MEMBER)
};

void gputop_vk_api_load(struct gputop_vk_api *api, VkDevice device, PFN_vkGetDeviceProcAddr next);

/* Is `name` the function `base` ("vkQueueSubmit2"), or one of its forms? */
bool gputop_vk_is_form_of(const char *name, const char *base);

/* Returns the first structure of a type in a pNext chain, or NULL. */
static inline const void *
gputop_vk_find(const void *chain, VkStructureType type)
{
	const VkBaseInStructure *structure = chain;

	while (structure && structure->sType != type)
		structure = structure->pNext;
	return structure;
}
