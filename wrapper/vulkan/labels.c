/* VK_EXT_debug_utils: labels are passes, inserted labels are marks, and names name things. */
#include "util/hash.h"
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"

#include <sys/param.h>

static __attribute__((cold, noinline)) uint16_t
name_label(struct gputop_vk_device *device, const char *label, size_t length, uint64_t hash)
{
	gputop_vk_lock(device);
	uint16_t number =
		(uint16_t)gputop_group_name(&device->group_names, &device->writer.output, label,
					    length, device->writer.record.frame + 1);
	gputop_vk_unlock(device);
	device->label_numbers[hash % GPUTOP_VK_CACHED_LABELS] = hash >> 16 << 16 | number;
	return number;
}

uint16_t
gputop_vk_label_number(struct gputop_vk_device *device, const char *label)
{
	uint64_t hash = GPUTOP_HASH_START;
	size_t length = 0;

	if (!label)
		label = "";
	for (; label[length]; length++)
		hash = gputop_hash(hash, label + length, 1);

	/* Each entry is the rest of a hash above a number. */
	uint64_t cached = atomic_load_explicit(
		&device->label_numbers[hash % GPUTOP_VK_CACHED_LABELS], memory_order_relaxed);
	return cached >> 16 == hash >> 16
		       ? (uint16_t)cached
		       : name_label(device, label, MIN(length, GPUTOP_MAX_NAME_BYTES - 1), hash);
}

static __attribute__((noinline)) void
begin_label(struct gputop_vk_commands *commands, const char *label, uint8_t weight_log2)
{
	struct gputop_vk_device *device = commands->device;

	if (!atomic_load_explicit(&device->has_labels, memory_order_relaxed))
		device->has_labels = true;
	gputop_vk_commands_mark(commands, GPUTOP_VK_BEGIN_LABEL,
				gputop_vk_label_number(device, label), weight_log2);
}

/* Inside a render pass there can be one for each draw, so those are sampled. */
static void
push_label(struct gputop_vk_commands *commands, const char *label)
{
	struct gputop_vk_device *device = commands->device;

	if (!commands->is_in_pass || device->frames.boundary == GPUTOP_VK_AT_LABEL) {
		begin_label(commands, label, 0);
		return;
	}
	if (gputop_vk_commands_takes_item(commands, &device->sampling)) {
		commands->taken_labels++;
		begin_label(commands, label, commands->weight_log2);
		return;
	}
	commands->skipped_labels++;
	if (commands->is_in_shader)
		gputop_vk_commands_mark(commands, GPUTOP_VK_END_SHADER, 0, 0);
}

static void VKAPI_CALL
hook_CmdBeginDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);

	if (commands->wants_passes)
		push_label(commands, label->pLabelName);
	commands->device->api.CmdBeginDebugUtilsLabelEXT(handle, label);
}

static void VKAPI_CALL
hook_CmdEndDebugUtilsLabelEXT(VkCommandBuffer handle)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);

	if (commands->skipped_labels > 0) {
		commands->skipped_labels--;
	} else if (commands->wants_passes) {
		commands->taken_labels -= commands->taken_labels > 0;
		gputop_vk_commands_mark(commands, GPUTOP_VK_END_LABEL, 0, 0);
	}
	commands->device->api.CmdEndDebugUtilsLabelEXT(handle);
}

static void VKAPI_CALL
hook_QueueBeginDebugUtilsLabelEXT(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);

	if (device->sampling.wants_passes)
		gputop_vk_submit_label(handle, GPUTOP_VK_BEGIN_LABEL,
				       gputop_vk_label_number(device, label->pLabelName));
	device->api.QueueBeginDebugUtilsLabelEXT(handle, label);
}

static void VKAPI_CALL
hook_QueueEndDebugUtilsLabelEXT(VkQueue handle)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);

	device->api.QueueEndDebugUtilsLabelEXT(handle);
	if (device->sampling.wants_passes)
		gputop_vk_submit_label(handle, GPUTOP_VK_END_LABEL, 0);
}

static const struct gputop_vk_api *
insert_mark(struct gputop_vk_device *device, const VkDebugUtilsLabelEXT *label)
{
	if (device->is_profiled && label->pLabelName) {
		gputop_vk_lock(device);
		gputop_mark_write(&device->marks, &device->writer.output, label->pLabelName,
				  SIZE_MAX);
		gputop_vk_unlock(device);
	}
	return &device->api;
}

static void VKAPI_CALL
hook_CmdInsertDebugUtilsLabelEXT(VkCommandBuffer handle, const VkDebugUtilsLabelEXT *label)
{
	insert_mark(gputop_vk_device_of(handle), label)->CmdInsertDebugUtilsLabelEXT(handle, label);
}

static void VKAPI_CALL
hook_QueueInsertDebugUtilsLabelEXT(VkQueue handle, const VkDebugUtilsLabelEXT *label)
{
	insert_mark(gputop_vk_device_of(handle), label)
		->QueueInsertDebugUtilsLabelEXT(handle, label);
}

static VkResult VKAPI_CALL
hook_SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);

	if (device->is_profiled && info->objectType == VK_OBJECT_TYPE_QUEUE)
		gputop_vk_queue_set_label(info->objectHandle, info->pObjectName);
	else if (device->is_profiled && info->objectType != GPUTOP_VK_SHADER_ROW)
		gputop_vk_object_set_label(device, info->objectType, info->objectHandle,
					   info->pObjectName);
	return device->api.SetDebugUtilsObjectNameEXT(handle, info);
}

#define ROW(name) GPUTOP_VK_HOOK(name),
const struct gputop_vk_hook gputop_vk_label_hooks[] = { GPUTOP_VK_LABEL_FUNCTIONS(ROW){ 0 } };
