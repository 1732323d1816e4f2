/* What the layer remembers of a device's objects, to name passes, shaders and slow calls. */
#pragma once

#include "query/vulkan/api.h"
#include "wrapper/core/objects.h"

#include <stdatomic.h>

/* A row of the shader table, which pipelines with the same shaders and label share. */
#define GPUTOP_VK_SHADER_ROW VK_OBJECT_TYPE_UNKNOWN

struct gputop_vk_swapchain {
	uint64_t window;
	uint16_t width, height;
	VkPresentModeKHR mode;
	struct gputop_vk_surface *surface; /* optional */
	struct gputop_vk_overlay *overlay; /* NULL if it cannot be shown here */
};

struct gputop_vk_command_pool {
	struct gputop_vk_commands *first;
	uint32_t family;
	bool is_protected;
};

struct gputop_vk_object {
	VkObjectType type;
	atomic_bool has_label;
	char *label; /* under the device's lock */
	/* Its pass's or shader's number, and above that the `naming_count` that it was found at. */
	_Alignas(8) _Atomic uint64_t cached_name;
	union {
		VkExtent2D image;
		struct {
			uint64_t image;
			VkFormat format;
			uint32_t level;
		} view;
		struct {
			uint64_t first_view;
		} framebuffer;
		struct {
			uint8_t *view_counts; /* by subpass; NULL without multiview */
			uint32_t subpass_count;
		} render_pass;
		struct {
			uint64_t hash;
			int64_t build_ns;
		} code; /* a shader module or a pipeline */
		struct {
			int64_t bytes;
			uint32_t heap;
		} memory;
		uint16_t shader;
		struct gputop_vk_swapchain swapchain;
		struct gputop_vk_command_pool pool;
	};
};

struct gputop_vk_device;

/* The first two return NULL if there is no memory, or no such object. None needs the lock. */
struct gputop_vk_object *gputop_vk_object_add(struct gputop_vk_device *device, VkObjectType type,
					      uint64_t handle);
struct gputop_vk_object *gputop_vk_object_find(struct gputop_vk_device *device, VkObjectType type,
					       uint64_t handle);
void gputop_vk_object_remove(struct gputop_vk_device *device, VkObjectType type, uint64_t handle);

#define GPUTOP_VK_ADD(device, type, handle)                                                        \
	gputop_vk_object_add(device, VK_OBJECT_TYPE_##type, GPUTOP_VK_NUMBER(handle))
#define GPUTOP_VK_FIND(device, type, handle)                                                       \
	gputop_vk_object_find(device, VK_OBJECT_TYPE_##type, GPUTOP_VK_NUMBER(handle))
#define GPUTOP_VK_REMOVE(device, type, handle)                                                     \
	gputop_vk_object_remove(device, VK_OBJECT_TYPE_##type, GPUTOP_VK_NUMBER(handle))

void gputop_vk_object_set_label(struct gputop_vk_device *device, VkObjectType type, uint64_t handle,
				const char *label);
void gputop_vk_objects_free(struct gputop_vk_device *device);

/* Returns the object's cached name, or else asks `find` for it, with the device's lock held. */
uint16_t gputop_vk_object_name(struct gputop_vk_device *device, struct gputop_vk_object *object,
			       uint16_t (*find)(struct gputop_vk_device *device,
						const struct gputop_vk_object *object));

/* gputop_ledger_lock(), telling the ledger of the device's frames. */
void gputop_vk_ledger_lock(struct gputop_vk_device *device);

/* Puts an object in the ledger, until gputop_vk_object_remove(). `shape` is optional. */
void gputop_vk_ledger_add(struct gputop_vk_device *device, VkObjectType type, uint64_t handle,
			  const struct gputop_shape *shape, int64_t bytes);

/* labels.c. Returns the number of a pass's name, and takes the lock only for a new one. */
uint16_t gputop_vk_label_number(struct gputop_vk_device *device, const char *label);

/* memory.c. The text lasts. */
const char *gputop_vk_format_name(VkFormat format);
void gputop_vk_describe_memory(const struct gputop_vk_device *device,
			       const struct gputop_vk_object *memory,
			       char text[GPUTOP_OBJECT_TEXT_BYTES]);

/* pipelines.c. The first returns GPUTOP_NO_NAME for a pipeline that has no row. */
uint16_t gputop_vk_shader_number(struct gputop_vk_device *device, uint64_t pipeline);
void gputop_vk_describe_code(const struct gputop_vk_object *code,
			     char text[GPUTOP_OBJECT_TEXT_BYTES]);

static inline uint8_t
gputop_vk_view_count(uint32_t view_mask)
{
	return view_mask ? (uint8_t)__builtin_popcount(view_mask) : 1;
}

static inline uint8_t
gputop_vk_subpass_views(const struct gputop_vk_object *pass, uint32_t subpass)
{
	/* Of a pass that there was no memory for, assume the most. */
	if (!pass)
		return 32;
	return subpass < pass->render_pass.subpass_count ? pass->render_pass.view_counts[subpass]
							 : 1;
}
