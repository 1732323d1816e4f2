/* A Vulkan device and something to draw on. Any failure ends the program with a message. */
#pragma once

#define VK_NO_PROTOTYPES
#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* libvulkan is opened only when it is asked for, so these are pointers. */
/* clang-format off */
#define VULKAN_INSTANCE_FUNCTIONS(X) \
	X(CreateDevice) X(DestroyInstance) X(DestroySurfaceKHR) X(EnumeratePhysicalDevices) \
	X(GetDeviceProcAddr) X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) \
	X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceSurfaceCapabilitiesKHR) \
	X(GetPhysicalDeviceSurfaceFormatsKHR) X(GetPhysicalDeviceSurfacePresentModesKHR) \
	X(GetPhysicalDeviceSurfaceSupportKHR)
#define VULKAN_DEVICE_FUNCTIONS(X) \
	X(AcquireNextImageKHR) X(AllocateCommandBuffers) X(AllocateDescriptorSets) \
	X(AllocateMemory) X(BeginCommandBuffer) X(BindBufferMemory) X(BindImageMemory) \
	X(CmdBeginDebugUtilsLabelEXT) X(CmdBeginRenderPass) X(CmdBindDescriptorSets) \
	X(CmdBindPipeline) X(CmdCopyImageToBuffer) X(CmdDraw) X(CmdEndDebugUtilsLabelEXT) \
	X(CmdEndRenderPass) X(CmdPipelineBarrier) X(CmdPushConstants) X(CreateBuffer) \
	X(CreateCommandPool) X(CreateDescriptorPool) X(CreateDescriptorSetLayout) X(CreateFence) \
	X(CreateFramebuffer) X(CreateGraphicsPipelines) X(CreateImage) X(CreateImageView) \
	X(CreatePipelineLayout) X(CreateRenderPass) X(CreateSemaphore) X(CreateShaderModule) \
	X(CreateSwapchainKHR) X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDescriptorPool) \
	X(DestroyDescriptorSetLayout) X(DestroyDevice) X(DestroyFence) X(DestroyFramebuffer) \
	X(DestroyImage) X(DestroyImageView) X(DestroyPipeline) X(DestroyPipelineLayout) \
	X(DestroyRenderPass) X(DestroySemaphore) X(DestroyShaderModule) X(DestroySwapchainKHR) \
	X(DeviceWaitIdle) X(EndCommandBuffer) X(FreeMemory) X(GetBufferMemoryRequirements) \
	X(GetDeviceQueue) X(GetImageMemoryRequirements) X(GetSwapchainImagesKHR) X(MapMemory) \
	X(QueuePresentKHR) X(QueueSubmit) X(QueueWaitIdle) X(ResetFences) \
	X(SetDebugUtilsObjectNameEXT) X(UpdateDescriptorSets) X(WaitForFences)
/* clang-format on */

#define VULKAN_DECLARE(name) extern PFN_vk##name vk##name;
VULKAN_INSTANCE_FUNCTIONS(VULKAN_DECLARE)
VULKAN_DEVICE_FUNCTIONS(VULKAN_DECLARE)

#define VULKAN_TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define VULKAN_CHECK(call) vulkan_check(call, #call)
/* Creates an object that vulkan_close() destroys. */
#define VULKAN_MAKE(type, handle, ...)                                                             \
	do {                                                                                       \
		vulkan_check(vkCreate##type(vulkan.device, &(Vk##type##CreateInfo){ __VA_ARGS__ }, \
					    NULL, &(handle)),                                      \
			     "vkCreate" #type);                                                    \
		VULKAN_KEEP(vkDestroy##type, handle);                                              \
	} while (0)
#define VULKAN_KEEP(destroy, handle) vulkan_keep((PFN_vkVoidFunction)(destroy), (uint64_t)(handle))

#define VULKAN_FRAMES_IN_FLIGHT 2U
#define VULKAN_MAX_IMAGES 8U
#define VULKAN_DATA_BYTES (1U << 20)
#define VULKAN_BINDING_BYTES 256U

struct vulkan_setup {
	uint32_t version;
	bool has_windows;
	bool wants_second_queue; /* for compute, of another family if there is one */
	const void *features;    /* the device's pNext chain */
};

extern struct vulkan {
	VkInstance instance;
	PFN_vkGetInstanceProcAddr get_function;
	VkPhysicalDevice gpu;
	VkPhysicalDeviceProperties properties;
	VkDevice device;
	uint32_t family, second_family;
	VkQueue queue, second_queue; /* the same if there is only one */
	bool has_labels;             /* clear it to use none */
	/* Every pipeline's: four floats of push constants, and a window on `data`. */
	VkPipelineLayout layout;
	VkDescriptorSet set;
	float *data;
} vulkan;

/* gpu.c */

void vulkan_open(const struct vulkan_setup *setup);
void vulkan_close(void);
void vulkan_check(VkResult result, const char *call);
void vulkan_keep(PFN_vkVoidFunction destroy, uint64_t handle);

/* The caller frees it. */
VkDeviceMemory vulkan_allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags flags);
VkBuffer vulkan_make_buffer(VkDeviceSize bytes, void **mapped);
VkFence vulkan_make_fence(bool is_signalled);
VkSemaphore vulkan_make_semaphore(void);
/* Each has a pool of its own, so that any thread can record it. */
VkCommandBuffer vulkan_make_commands(uint32_t family, VkCommandBufferLevel level);
void vulkan_begin(VkCommandBuffer commands, VkCommandBufferUsageFlags flags);
void vulkan_submit(VkQueue queue, VkCommandBuffer commands, VkFence fence);
void vulkan_wait(VkFence fence);

void vulkan_name(VkObjectType type, uint64_t handle, const char *name);
void vulkan_push_label(VkCommandBuffer commands, const char *name);
void vulkan_pop_label(VkCommandBuffer commands);

/* draw.c */

struct vulkan_pass {
	uint32_t size;
	VkFormat format;
	uint32_t view_mask;
	bool is_dynamic;   /* it then has no handle */
	bool is_unordered; /* with the work around it */
	VkImageLayout final_layout;
	VkRenderPass handle;
};

struct vulkan_target {
	VkImage image;
	VkImageView view;
	VkFramebuffer framebuffer;
};

enum vulkan_shader {
	VULKAN_TERRAIN,
	VULKAN_OBJECT,
	VULKAN_VIGNETTE,
	VULKAN_BURNER, /* loops `steps` times for each pixel */
};

struct vulkan_values {
	float seconds, object, steps;
	float side; /* 1 covers the target */
};

/* Fills in what is not set. */
void vulkan_make_pass(struct vulkan_pass *pass);
/* Makes an image unless one is given. */
struct vulkan_target vulkan_make_target(const struct vulkan_pass *pass, VkImage image);
/* `salt` makes it a different one. The caller destroys the first; the second is named and kept. */
VkPipeline vulkan_build_pipeline(const struct vulkan_pass *pass, enum vulkan_shader shader,
				 float salt);
VkPipeline vulkan_make_pipeline(const struct vulkan_pass *pass, enum vulkan_shader shader,
				const char *name);

void vulkan_begin_pass(VkCommandBuffer commands, const struct vulkan_pass *pass,
		       const struct vulkan_target *target, VkSubpassContents contents);
void vulkan_bind(VkCommandBuffer commands, VkPipeline pipeline);
void vulkan_draw(VkCommandBuffer commands, struct vulkan_values values);
/* For a pass whose final layout is the default. */
void vulkan_copy_pixels(VkCommandBuffer commands, const struct vulkan_pass *pass,
			const struct vulkan_target *target, VkBuffer buffer);

/* screen.c */

/* A window's swapchain, or else images that take turns. */
struct vulkan_screen {
	struct vulkan_pass pass; /* set its size, and `is_dynamic` if wanted */
	bool vsync;
	unsigned long window;
	VkSurfaceKHR surface;
	VkSwapchainKHR swapchain;
	struct vulkan_target targets[VULKAN_MAX_IMAGES];
	VkSemaphore drawn[VULKAN_MAX_IMAGES], acquired[VULKAN_FRAMES_IN_FLIGHT];
	VkFence fences[VULKAN_FRAMES_IN_FLIGHT];
	uint32_t slot, image; /* of this frame */
};

void vulkan_screen_open(struct vulkan_screen *screen, bool has_window);
void vulkan_screen_remake(struct vulkan_screen *screen);
/* Waits until the next slot's last frame is done, and gets an image. */
void vulkan_screen_begin(struct vulkan_screen *screen);
/* Submits a frame's last work. */
void vulkan_screen_submit(const struct vulkan_screen *screen, const VkCommandBuffer *commands,
			  uint32_t count);
/* Presents screens together. Returns false once the user has closed a window. */
bool vulkan_screen_present(struct vulkan_screen *screens, uint32_t count);
void vulkan_screen_close(struct vulkan_screen *screen);
