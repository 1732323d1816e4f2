/*
 * A layer that shares nothing with gputop. It adds a letter to $WITNESS_LOG for each present (p),
 * timestamp (t), submitted command buffer (c), and new fence, query pool or command buffer (n).
 * It claims to have the function $WITNESS_OFFERS.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

static PFN_vkGetInstanceProcAddr next_of_instance;
static PFN_vkGetDeviceProcAddr next_of_device;
static PFN_vkQueuePresentKHR next_present;
static PFN_vkQueueSubmit next_submit;
static PFN_vkCmdWriteTimestamp next_write_timestamp;
static PFN_vkCreateFence next_create_fence;
static PFN_vkCreateQueryPool next_create_query_pool;
static PFN_vkAllocateCommandBuffers next_allocate_commands;
static PFN_vkCreateDevice next_create_device;

static void *
link_in(const void *chain, VkStructureType type)
{
	const VkLayerDeviceCreateInfo *info = chain;

	while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
		info = info->pNext;
	return (void *)info;
}

static VkResult
create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
		VkInstance *instance)
{
	VkLayerInstanceCreateInfo *link =
		link_in(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);

	next_of_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;

	VkResult result = ((PFN_vkCreateInstance)next_of_instance(NULL, "vkCreateInstance"))(
		info, allocator, instance);
	if (result == VK_SUCCESS)
		next_create_device =
			(PFN_vkCreateDevice)next_of_instance(*instance, "vkCreateDevice");
	return result;
}

static VkResult
create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
	      const VkAllocationCallbacks *allocator, VkDevice *device)
{
	VkLayerDeviceCreateInfo *link =
		link_in(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);

	next_of_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	return next_create_device(gpu, info, allocator, device);
}

static void
note(const char *letter)
{
	const char *path = getenv("WITNESS_LOG");
	int fd = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;

	if (write(fd, letter, 1) != 1)
		abort();
	close(fd);
}

static VkResult
present(VkQueue queue, const VkPresentInfoKHR *info)
{
	VkResult result = next_present(queue, info);

	if (result >= 0)
		note("p");
	return result;
}

static VkResult
submit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
	for (const VkSubmitInfo *info = infos; info < infos + count; info++) {
		for (uint32_t i = 0; i < info->commandBufferCount; i++)
			note("c");
	}
	return next_submit(queue, count, infos, fence);
}

static void
write_timestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
		uint32_t query)
{
	note("t");
	next_write_timestamp(commands, stage, pool, query);
}

static VkResult
create_fence(VkDevice device, const VkFenceCreateInfo *info, const VkAllocationCallbacks *allocator,
	     VkFence *fence)
{
	note("n");
	return next_create_fence(device, info, allocator, fence);
}

static VkResult
create_query_pool(VkDevice device, const VkQueryPoolCreateInfo *info,
		  const VkAllocationCallbacks *allocator, VkQueryPool *pool)
{
	note("n");
	return next_create_query_pool(device, info, allocator, pool);
}

static VkResult
allocate_commands(VkDevice device, const VkCommandBufferAllocateInfo *info,
		  VkCommandBuffer *buffers)
{
	note("n");
	return next_allocate_commands(device, info, buffers);
}

static PFN_vkVoidFunction
of_device(VkDevice device, const char *name)
{
	PFN_vkVoidFunction next = next_of_device(device, name);
	const char *offered = getenv("WITNESS_OFFERS");

	if (offered && strcmp(name, offered) == 0)
		return abort;
#define WATCH(function, hook)                                                                      \
	if (next && strcmp(name, #function) == 0) {                                                \
		next_##hook = (PFN_##function)next;                                                \
		return (PFN_vkVoidFunction)(hook);                                                 \
	}
	WATCH(vkQueuePresentKHR, present)
	WATCH(vkQueueSubmit, submit)
	WATCH(vkCmdWriteTimestamp, write_timestamp)
	WATCH(vkCreateFence, create_fence)
	WATCH(vkCreateQueryPool, create_query_pool)
	WATCH(vkAllocateCommandBuffers, allocate_commands)
	return strcmp(name, "vkGetDeviceProcAddr") ? next : (PFN_vkVoidFunction)of_device;
}

static PFN_vkVoidFunction
of_instance(VkInstance instance, const char *name)
{
	if (strcmp(name, "vkGetInstanceProcAddr") == 0)
		return (PFN_vkVoidFunction)of_instance;
	if (strcmp(name, "vkCreateInstance") == 0)
		return (PFN_vkVoidFunction)create_instance;
	if (strcmp(name, "vkCreateDevice") == 0)
		return (PFN_vkVoidFunction)create_device;
	return instance ? next_of_instance(instance, name) : NULL;
}

VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	pVersionStruct->loaderLayerInterfaceVersion = 2;
	pVersionStruct->pfnGetInstanceProcAddr = of_instance;
	pVersionStruct->pfnGetDeviceProcAddr = of_device;
	return VK_SUCCESS;
}
