#include "demo/vulkan/gpu.h"

#include "demo/window.h"
#include "util/clock.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFINE(name) PFN_vk##name vk##name;
VULKAN_INSTANCE_FUNCTIONS(DEFINE)
VULKAN_DEVICE_FUNCTIONS(DEFINE)

struct vulkan vulkan;

static struct kept {
	void(VKAPI_PTR *destroy)(VkDevice, uint64_t, const VkAllocationCallbacks *);
	uint64_t handle;
	struct kept *earlier;
} * newest;

void
vulkan_check(VkResult result, const char *call)
{
	char why[128];

	if (result >= 0)
		return;
	snprintf(why, sizeof(why), "%.*s failed with VkResult %d", (int)strcspn(call, "("), call,
		 result);
	fail(why);
}

void
vulkan_keep(PFN_vkVoidFunction destroy, uint64_t handle)
{
	struct kept *kept = malloc(sizeof(*kept));

	if (!kept)
		fail("out of memory");
	*kept = (struct kept){ (__typeof__(kept->destroy))destroy, handle, newest };
	newest = kept;
}

static void
open_instance(const struct vulkan_setup *setup)
{
	void *library = dlopen("libvulkan.so.1", RTLD_NOW);
	const char *extensions[] = { "VK_EXT_debug_utils", "VK_KHR_surface",
				     "VK_KHR_xlib_surface" };
	const VkApplicationInfo application = { VULKAN_TYPE(APPLICATION_INFO),
						.apiVersion = setup->version };
	const VkInstanceCreateInfo info = {
		VULKAN_TYPE(INSTANCE_CREATE_INFO),
		.pApplicationInfo = &application,
		.enabledExtensionCount = setup->has_windows ? GPUTOP_COUNT(extensions) : 1,
		.ppEnabledExtensionNames = extensions,
	};

	if (!library)
		fail("there is no libvulkan");
	vulkan.get_function = (PFN_vkGetInstanceProcAddr)dlsym(library, "vkGetInstanceProcAddr");
	if (((PFN_vkCreateInstance)vulkan.get_function(NULL, "vkCreateInstance"))(
		    &info, NULL, &vulkan.instance) != VK_SUCCESS)
		fail("there is no Vulkan driver");
#define LOAD_FROM_INSTANCE(name)                                                                   \
	vk##name = (PFN_vk##name)vulkan.get_function(vulkan.instance, "vk" #name);
	VULKAN_INSTANCE_FUNCTIONS(LOAD_FROM_INSTANCE)
	vulkan.has_labels = true;

	uint32_t count = 1;
	if (vkEnumeratePhysicalDevices(vulkan.instance, &count, &vulkan.gpu) < 0 || count == 0)
		fail("there is no Vulkan device");
	vkGetPhysicalDeviceProperties(vulkan.gpu, &vulkan.properties);
}

/* Returns the second queue's place in its family. */
static uint32_t
choose_families(bool wants_second)
{
	VkQueueFamilyProperties families[16];
	uint32_t count = GPUTOP_COUNT(families);

	vkGetPhysicalDeviceQueueFamilyProperties(vulkan.gpu, &count, families);
	while (vulkan.family < count &&
	       !(families[vulkan.family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
		vulkan.family++;
	if (vulkan.family == count)
		fail("the Vulkan device cannot draw");
	vulkan.second_family = vulkan.family;
	for (uint32_t i = 0; wants_second && i < count; i++) {
		if (i != vulkan.family && families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) {
			vulkan.second_family = i;
			return 0;
		}
	}
	return wants_second && families[vulkan.family].queueCount > 1;
}

static void
open_device(const struct vulkan_setup *setup)
{
	static const float priorities[] = { 1, 1 };
	const char *swapchains = "VK_KHR_swapchain";
	uint32_t second = choose_families(setup->wants_second_queue);
	const VkDeviceQueueCreateInfo queues[] = {
		{ VULKAN_TYPE(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = vulkan.family,
		  .queueCount = 1 + second, .pQueuePriorities = priorities },
		{ VULKAN_TYPE(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = vulkan.second_family,
		  .queueCount = 1, .pQueuePriorities = priorities },
	};
	const VkDeviceCreateInfo info = {
		VULKAN_TYPE(DEVICE_CREATE_INFO),
		.pNext = setup->features,
		.queueCreateInfoCount = vulkan.second_family == vulkan.family ? 1 : 2,
		.pQueueCreateInfos = queues,
		.enabledExtensionCount = setup->has_windows,
		.ppEnabledExtensionNames = &swapchains,
	};

	VULKAN_CHECK(vkCreateDevice(vulkan.gpu, &info, NULL, &vulkan.device));
#define LOAD_FROM_DEVICE(name)                                                                     \
	vk##name = (PFN_vk##name)vkGetDeviceProcAddr(vulkan.device, "vk" #name);
	VULKAN_DEVICE_FUNCTIONS(LOAD_FROM_DEVICE)
	vkGetDeviceQueue(vulkan.device, vulkan.family, 0, &vulkan.queue);
	vkGetDeviceQueue(vulkan.device, vulkan.second_family, second, &vulkan.second_queue);
}

static void
make_layout(void)
{
	const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
	const VkDescriptorBufferInfo data = { vulkan_make_buffer(VULKAN_DATA_BYTES,
								 (void **)&vulkan.data),
					      0, VULKAN_BINDING_BYTES };
	VkDescriptorSetLayout set_layout;
	VkDescriptorPool pool;

	memset(vulkan.data, 0, VULKAN_DATA_BYTES);
	VULKAN_MAKE(DescriptorSetLayout, set_layout, VULKAN_TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
		    .bindingCount = 1,
		    .pBindings =
			    &(VkDescriptorSetLayoutBinding){ 0, type, 1, VK_SHADER_STAGE_ALL });
	VULKAN_MAKE(PipelineLayout, vulkan.layout, VULKAN_TYPE(PIPELINE_LAYOUT_CREATE_INFO),
		    .setLayoutCount = 1, .pSetLayouts = &set_layout, .pushConstantRangeCount = 1,
		    .pPushConstantRanges = &(VkPushConstantRange){ VK_SHADER_STAGE_ALL, 0,
								   sizeof(struct vulkan_values) });
	VULKAN_MAKE(DescriptorPool, pool, VULKAN_TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
		    .poolSizeCount = 1, .pPoolSizes = &(VkDescriptorPoolSize){ type, 1 });

	const VkDescriptorSetAllocateInfo set = { VULKAN_TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
						  .descriptorPool = pool, .descriptorSetCount = 1,
						  .pSetLayouts = &set_layout };
	VULKAN_CHECK(vkAllocateDescriptorSets(vulkan.device, &set, &vulkan.set));

	const VkWriteDescriptorSet write = { VULKAN_TYPE(WRITE_DESCRIPTOR_SET),
					     .dstSet = vulkan.set, .descriptorCount = 1,
					     .descriptorType = type, .pBufferInfo = &data };
	vkUpdateDescriptorSets(vulkan.device, 1, &write, 0, NULL);
}

void
vulkan_open(const struct vulkan_setup *setup)
{
	open_instance(setup);
	open_device(setup);
	make_layout();
}

void
vulkan_close(void)
{
	vkDeviceWaitIdle(vulkan.device);
	for (struct kept *kept; (kept = newest); free(kept)) {
		kept->destroy(vulkan.device, kept->handle, NULL);
		newest = kept->earlier;
	}
	vkDestroyDevice(vulkan.device, NULL);
	vkDestroyInstance(vulkan.instance, NULL);
}

VkDeviceMemory
vulkan_allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags)
{
	static VkPhysicalDeviceMemoryProperties offered;
	VkMemoryAllocateInfo info = { VULKAN_TYPE(MEMORY_ALLOCATE_INFO),
				      .allocationSize = needs.size };
	VkDeviceMemory memory;

	if (!offered.memoryTypeCount)
		vkGetPhysicalDeviceMemoryProperties(vulkan.gpu, &offered);
	while (!(needs.memoryTypeBits & 1U << info.memoryTypeIndex) ||
	       (offered.memoryTypes[info.memoryTypeIndex].propertyFlags & flags) != flags) {
		if (++info.memoryTypeIndex == offered.memoryTypeCount)
			fail("the Vulkan device has no suitable memory");
	}
	VULKAN_CHECK(vkAllocateMemory(vulkan.device, &info, NULL, &memory));
	return memory;
}

VkBuffer
vulkan_make_buffer(VkDeviceSize bytes, void **mapped)
{
	VkMemoryRequirements needs;
	VkBuffer buffer;

	VULKAN_MAKE(Buffer, buffer, VULKAN_TYPE(BUFFER_CREATE_INFO), .size = bytes,
		    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
	vkGetBufferMemoryRequirements(vulkan.device, buffer, &needs);

	VkDeviceMemory memory = vulkan_allocate(
		needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
	VULKAN_KEEP(vkFreeMemory, memory);
	VULKAN_CHECK(vkBindBufferMemory(vulkan.device, buffer, memory, 0));
	VULKAN_CHECK(vkMapMemory(vulkan.device, memory, 0, VK_WHOLE_SIZE, 0, mapped));
	return buffer;
}

VkFence
vulkan_make_fence(bool is_signalled)
{
	VkFence fence;

	VULKAN_MAKE(Fence, fence, VULKAN_TYPE(FENCE_CREATE_INFO),
		    .flags = is_signalled ? VK_FENCE_CREATE_SIGNALED_BIT : 0);
	return fence;
}

VkSemaphore
vulkan_make_semaphore(void)
{
	VkSemaphore semaphore;

	VULKAN_MAKE(Semaphore, semaphore, VULKAN_TYPE(SEMAPHORE_CREATE_INFO));
	return semaphore;
}

VkCommandBuffer
vulkan_make_commands(uint32_t family, VkCommandBufferLevel level)
{
	VkCommandBufferAllocateInfo info = { VULKAN_TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
					     .level = level, .commandBufferCount = 1 };
	VkCommandBuffer commands;

	VULKAN_MAKE(CommandPool, info.commandPool, VULKAN_TYPE(COMMAND_POOL_CREATE_INFO),
		    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
		    .queueFamilyIndex = family);
	VULKAN_CHECK(vkAllocateCommandBuffers(vulkan.device, &info, &commands));
	return commands;
}

void
vulkan_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags flags)
{
	const VkCommandBufferBeginInfo info = { VULKAN_TYPE(COMMAND_BUFFER_BEGIN_INFO),
						.flags = flags };

	VULKAN_CHECK(vkBeginCommandBuffer(commands, &info));
}

void
vulkan_submit(VkQueue queue, VkCommandBuffer commands, VkFence fence)
{
	const VkSubmitInfo info = { VULKAN_TYPE(SUBMIT_INFO), .commandBufferCount = 1,
				    .pCommandBuffers = &commands };

	VULKAN_CHECK(vkQueueSubmit(queue, 1, &info, fence));
}

void
vulkan_wait(VkFence fence)
{
	VULKAN_CHECK(vkWaitForFences(vulkan.device, 1, &fence, VK_TRUE, UINT64_MAX));
	VULKAN_CHECK(vkResetFences(vulkan.device, 1, &fence));
}

void
vulkan_name(VkObjectType type, uint64_t handle, const char *name)
{
	const VkDebugUtilsObjectNameInfoEXT info = { VULKAN_TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT),
						     .objectType = type, .objectHandle = handle,
						     .pObjectName = name };

	if (name)
		VULKAN_CHECK(vkSetDebugUtilsObjectNameEXT(vulkan.device, &info));
}

void
vulkan_push_label(VkCommandBuffer commands, const char *name)
{
	const VkDebugUtilsLabelEXT label = { VULKAN_TYPE(DEBUG_UTILS_LABEL_EXT),
					     .pLabelName = name };

	if (vulkan.has_labels)
		vkCmdBeginDebugUtilsLabelEXT(commands, &label);
}

void
vulkan_pop_label(VkCommandBuffer commands)
{
	if (vulkan.has_labels)
		vkCmdEndDebugUtilsLabelEXT(commands);
}
