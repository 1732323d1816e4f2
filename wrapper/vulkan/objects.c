#include "wrapper/vulkan/device.h"

#include <stdlib.h>
#include <string.h>

#define NOT_IN_LEDGER GPUTOP_OBJECT_KIND_COUNT

/* Objects of different types can have the same handle. */
static uint64_t
key_of(VkObjectType type, uint64_t handle)
{
	return handle ^ (uint64_t)type * UINT64_C(0xd6e8feb86659fd93);
}

static struct gputop_object_key
ledger_key(const struct gputop_vk_device *device, VkObjectType type, uint64_t handle)
{
	struct gputop_object_key key = { key_of(type, handle), device->ledger_owner,
					 NOT_IN_LEDGER };

	switch (type) {
	case VK_OBJECT_TYPE_IMAGE:
		key.kind = GPUTOP_OBJECT_TEXTURE;
		break;
	case VK_OBJECT_TYPE_BUFFER:
		key.kind = GPUTOP_OBJECT_BUFFER;
		break;
	case VK_OBJECT_TYPE_DEVICE_MEMORY:
		key.kind = GPUTOP_OBJECT_ALLOCATION;
		break;
	case VK_OBJECT_TYPE_FRAMEBUFFER:
		key.kind = GPUTOP_OBJECT_FRAMEBUFFER;
		break;
	case VK_OBJECT_TYPE_SHADER_MODULE:
		key.kind = GPUTOP_OBJECT_SHADER;
		break;
	case VK_OBJECT_TYPE_PIPELINE:
		key.kind = GPUTOP_OBJECT_PIPELINE;
		break;
	case VK_OBJECT_TYPE_FENCE:
	case VK_OBJECT_TYPE_SEMAPHORE:
		key.kind = GPUTOP_OBJECT_SYNC;
		break;
	default:
		break;
	}
	return key;
}

void
gputop_vk_ledger_lock(struct gputop_vk_device *device)
{
	uint32_t count = device->frames.count;
	int32_t new_frames =
		(int32_t)(count - atomic_exchange(&device->frames.ledger_count, count));

	/* Two threads can get here out of order. The next to come makes up for that. */
	if (new_frames < 0)
		device->frames.ledger_count += (uint32_t)-new_frames;
	gputop_ledger_lock(new_frames > 0 ? (uint64_t)new_frames : 0);
}

void
gputop_vk_ledger_add(struct gputop_vk_device *device, VkObjectType type, uint64_t handle,
		     const struct gputop_shape *shape, int64_t bytes)
{
	gputop_vk_ledger_lock(device);

	struct gputop_object *entry = gputop_ledger_add(ledger_key(device, type, handle));
	if (entry && shape)
		gputop_ledger_place(entry, shape, bytes);
	gputop_ledger_unlock();
}

struct gputop_vk_object *
gputop_vk_object_add(struct gputop_vk_device *device, VkObjectType type, uint64_t handle)
{
	struct gputop_vk_object *object = calloc(1, sizeof(*object));

	if (!object || !gputop_vk_map_add(&device->objects, key_of(type, handle), object)) {
		free(object);
		return NULL;
	}
	object->type = type;
	return object;
}

struct gputop_vk_object *
gputop_vk_object_find(struct gputop_vk_device *device, VkObjectType type, uint64_t handle)
{
	return handle ? gputop_vk_map_find(&device->objects, key_of(type, handle)) : NULL;
}

static void
release(void *value)
{
	struct gputop_vk_object *object = value;

	if (object->type == VK_OBJECT_TYPE_COMMAND_POOL)
		gputop_vk_commands_free_all(&object->pool.first);
	if (object->type == VK_OBJECT_TYPE_RENDER_PASS)
		free(object->render_pass.view_counts);
	free(object->label);
	free(object);
}

void
gputop_vk_object_remove(struct gputop_vk_device *device, VkObjectType type, uint64_t handle)
{
	struct gputop_object_key key = ledger_key(device, type, handle);

	if (!handle)
		return;

	struct gputop_vk_object *object = gputop_vk_map_remove(&device->objects, key.handle);
	if (object)
		release(object);
	if (key.kind == NOT_IN_LEDGER)
		return;

	gputop_vk_ledger_lock(device);
	struct gputop_object *entry = gputop_ledger_find(key);
	if (entry)
		gputop_ledger_remove(entry);
	gputop_ledger_unlock();
}

static void
relabel(struct gputop_vk_device *device, struct gputop_vk_object *object, uint64_t handle,
	const char *label)
{
	char text[GPUTOP_OBJECT_TEXT_BYTES];

	free(object->label);
	object->label = label ? strndup(label, GPUTOP_MAX_NAME_BYTES - 1) : NULL;
	object->has_label = object->label != NULL;
	object->cached_name = 0;

	/* A view is named after its image. */
	if (object->type == VK_OBJECT_TYPE_IMAGE)
		device->naming_count++;
	if (object->type == VK_OBJECT_TYPE_DEVICE_MEMORY)
		gputop_vk_describe_memory(device, object, text);
	else if (object->type == VK_OBJECT_TYPE_PIPELINE ||
		 object->type == VK_OBJECT_TYPE_SHADER_MODULE)
		gputop_vk_describe_code(object, text);
	else
		return;
	gputop_vk_calls_rename(&device->calls, handle, text);
}

void
gputop_vk_object_set_label(struct gputop_vk_device *device, VkObjectType type, uint64_t handle,
			   const char *label)
{
	struct gputop_object_key key = ledger_key(device, type, handle);
	struct gputop_vk_object *object = gputop_vk_object_find(device, type, handle);

	if (label && !*label)
		label = NULL;
	if (object) {
		gputop_vk_lock(device);
		relabel(device, object, handle, label);
		gputop_vk_unlock(device);
	}
	if (key.kind == NOT_IN_LEDGER)
		return;

	gputop_vk_ledger_lock(device);
	struct gputop_object *entry = gputop_ledger_find(key);
	if (entry)
		gputop_ledger_set_label(entry, label, SIZE_MAX);
	gputop_ledger_unlock();
}

uint16_t
gputop_vk_object_name(struct gputop_vk_device *device, struct gputop_vk_object *object,
		      uint16_t (*find)(struct gputop_vk_device *device,
				       const struct gputop_vk_object *object))
{
	uint64_t age =
		(uint64_t)atomic_load_explicit(&device->naming_count, memory_order_relaxed) + 1;
	uint64_t cached = atomic_load_explicit(&object->cached_name, memory_order_relaxed);

	if (cached >> 16 != age) {
		gputop_vk_lock(device);
		cached = age << 16 | find(device, object);
		object->cached_name = cached;
		gputop_vk_unlock(device);
	}
	return (uint16_t)cached;
}

void
gputop_vk_objects_free(struct gputop_vk_device *device)
{
	gputop_vk_map_free(&device->objects, release);
	gputop_vk_ledger_lock(device);
	gputop_ledger_remove_owner(device->ledger_owner, NULL);
	gputop_ledger_unlock();
}
