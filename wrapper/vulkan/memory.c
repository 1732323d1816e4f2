/* Allocations, and the other objects that the ledger counts. */
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"

#include <inttypes.h>
#include <stdio.h>

/* Spelt as GL's are. */
static const char *const format_names[] = {
	[VK_FORMAT_R5G6B5_UNORM_PACK16] = "RGB565",
	[VK_FORMAT_R8_UNORM] = "R8",
	[VK_FORMAT_R8_UINT] = "R8UI",
	[VK_FORMAT_R8G8_UNORM] = "RG8",
	[VK_FORMAT_R8G8_SNORM] = "RG8_SNORM",
	[VK_FORMAT_R8G8B8A8_UNORM] = "RGBA8",
	[VK_FORMAT_R8G8B8A8_SNORM] = "RGBA8_SNORM",
	[VK_FORMAT_R8G8B8A8_UINT] = "RGBA8UI",
	[VK_FORMAT_R8G8B8A8_SRGB] = "SRGB8_ALPHA8",
	[VK_FORMAT_B8G8R8A8_UNORM] = "BGRA8",
	[VK_FORMAT_B8G8R8A8_SRGB] = "SBGR8_ALPHA8",
	[VK_FORMAT_A2R10G10B10_UNORM_PACK32] = "BGR10_A2",
	[VK_FORMAT_A2B10G10R10_UNORM_PACK32] = "RGB10_A2",
	[VK_FORMAT_R16_UNORM] = "R16",
	[VK_FORMAT_R16_UINT] = "R16UI",
	[VK_FORMAT_R16_SFLOAT] = "R16F",
	[VK_FORMAT_R16G16_UNORM] = "RG16",
	[VK_FORMAT_R16G16_SNORM] = "RG16_SNORM",
	[VK_FORMAT_R16G16_SFLOAT] = "RG16F",
	[VK_FORMAT_R16G16B16A16_UNORM] = "RGBA16",
	[VK_FORMAT_R16G16B16A16_UINT] = "RGBA16UI",
	[VK_FORMAT_R16G16B16A16_SFLOAT] = "RGBA16F",
	[VK_FORMAT_R32_UINT] = "R32UI",
	[VK_FORMAT_R32_SFLOAT] = "R32F",
	[VK_FORMAT_R32G32_UINT] = "RG32UI",
	[VK_FORMAT_R32G32_SFLOAT] = "RG32F",
	[VK_FORMAT_R32G32B32A32_UINT] = "RGBA32UI",
	[VK_FORMAT_R32G32B32A32_SFLOAT] = "RGBA32F",
	[VK_FORMAT_B10G11R11_UFLOAT_PACK32] = "R11F_G11F_B10F",
	[VK_FORMAT_E5B9G9R9_UFLOAT_PACK32] = "RGB9_E5",
	[VK_FORMAT_D16_UNORM] = "DEPTH16",
	[VK_FORMAT_X8_D24_UNORM_PACK32] = "DEPTH24",
	[VK_FORMAT_D32_SFLOAT] = "DEPTH32F",
	[VK_FORMAT_S8_UINT] = "STENCIL8",
	[VK_FORMAT_D24_UNORM_S8_UINT] = "DEPTH24_STENCIL8",
	[VK_FORMAT_D32_SFLOAT_S8_UINT] = "DEPTH32F_STENCIL8",
	[VK_FORMAT_BC1_RGB_UNORM_BLOCK... VK_FORMAT_BC1_RGBA_SRGB_BLOCK] = "BC1",
	[VK_FORMAT_BC2_UNORM_BLOCK... VK_FORMAT_BC2_SRGB_BLOCK] = "BC2",
	[VK_FORMAT_BC3_UNORM_BLOCK... VK_FORMAT_BC3_SRGB_BLOCK] = "BC3",
	[VK_FORMAT_BC4_UNORM_BLOCK... VK_FORMAT_BC4_SNORM_BLOCK] = "BC4",
	[VK_FORMAT_BC5_UNORM_BLOCK... VK_FORMAT_BC5_SNORM_BLOCK] = "BC5",
	[VK_FORMAT_BC6H_UFLOAT_BLOCK... VK_FORMAT_BC6H_SFLOAT_BLOCK] = "BC6H",
	[VK_FORMAT_BC7_UNORM_BLOCK... VK_FORMAT_BC7_SRGB_BLOCK] = "BC7",
	[VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK... VK_FORMAT_EAC_R11G11_SNORM_BLOCK] = "ETC2",
	[VK_FORMAT_ASTC_4x4_UNORM_BLOCK... VK_FORMAT_ASTC_12x12_SRGB_BLOCK] = "ASTC",
};

const char *
gputop_vk_format_name(VkFormat format)
{
	return (uint32_t)format < GPUTOP_COUNT(format_names) && format_names[format]
		       ? format_names[format]
		       : "image";
}

/* The ledger keeps the pointer. */
static const char *
heap_name(const struct gputop_vk_device *device, uint32_t heap)
{
#define HEAP(number)                                                                               \
	{                                                                                          \
		"heap " #number " (host)", "heap " #number " (device-local)"                       \
	}
	static const char *const names[][2] = { HEAP(0), HEAP(1), HEAP(2), HEAP(3),
						HEAP(4), HEAP(5), HEAP(6), HEAP(7) };

	if (heap >= GPUTOP_COUNT(names))
		return "another heap";
	return names[heap]
		    [device->memory.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT];
}

void
gputop_vk_describe_memory(const struct gputop_vk_device *device,
			  const struct gputop_vk_object *memory,
			  char text[GPUTOP_OBJECT_TEXT_BYTES])
{
	bool is_small = memory->memory.bytes < 1 << 20;
	int length = snprintf(text, GPUTOP_OBJECT_TEXT_BYTES, "%" PRId64 " %s of %s",
			      (memory->memory.bytes + 1023) >> (is_small ? 10 : 20),
			      is_small ? "KiB" : "MiB", heap_name(device, memory->memory.heap));

	if (memory->label)
		snprintf(text + length, GPUTOP_OBJECT_TEXT_BYTES - length, " '%.60s'",
			 memory->label);
}

static void
record_call(struct gputop_vk_device *device, struct gputop_vk_call *call,
	    const struct gputop_vk_object *memory)
{
	char text[GPUTOP_OBJECT_TEXT_BYTES];

	gputop_vk_lock(device);
	if (memory && call->end_ns - call->begin_ns >= GPUTOP_VK_SLOW_CALL_NS) {
		gputop_vk_describe_memory(device, memory, text);
		call->object = text;
	}
	gputop_vk_calls_add(device, call);
	call->object = NULL;
	gputop_vk_unlock(device);
}

static VkResult VKAPI_CALL
hook_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
		    const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_AllocateMemory);
	VkResult result = device->api.AllocateMemory(handle, info, allocator, memory);
	struct gputop_vk_object *object = NULL;

	gputop_vk_call_end(&call);
	if (result == VK_SUCCESS) {
		call.handle = GPUTOP_VK_NUMBER(*memory);
		call.bytes = (int64_t)info->allocationSize;
		object = GPUTOP_VK_ADD(device, DEVICE_MEMORY, *memory);
	}
	if (object) {
		object->memory.bytes = call.bytes;
		object->memory.heap =
			device->memory.memoryTypes[info->memoryTypeIndex % VK_MAX_MEMORY_TYPES]
				.heapIndex;
		gputop_vk_ledger_add(
			device, VK_OBJECT_TYPE_DEVICE_MEMORY, call.handle,
			&(struct gputop_shape){ .heap = heap_name(device, object->memory.heap) },
			call.bytes);
	}
	record_call(device, &call, object);
	return result;
}

static void VKAPI_CALL
hook_FreeMemory(VkDevice handle, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	const struct gputop_vk_object *object = GPUTOP_VK_FIND(device, DEVICE_MEMORY, memory);
	struct gputop_vk_object freed = { 0 };

	/* Once the driver has freed it, another thread can be given the same handle. */
	if (object)
		freed.memory = object->memory;
	GPUTOP_VK_REMOVE(device, DEVICE_MEMORY, memory);

	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_FreeMemory);
	device->api.FreeMemory(handle, memory, allocator);
	gputop_vk_call_end(&call);
	call.bytes = freed.memory.bytes;
	record_call(device, &call, freed.memory.bytes ? &freed : NULL);
}

static VkResult VKAPI_CALL
hook_MapMemory(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
	       VkMemoryMapFlags flags, void **data)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	const struct gputop_vk_object *object = GPUTOP_VK_FIND(device, DEVICE_MEMORY, memory);
	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_MapMemory);
	VkResult result = device->api.MapMemory(handle, memory, offset, size, flags, data);

	gputop_vk_call_end(&call);
	call.handle = GPUTOP_VK_NUMBER(memory);
	call.bytes = (int64_t)size;
	if (size == VK_WHOLE_SIZE && object)
		call.bytes = object->memory.bytes - (int64_t)offset;
	record_call(device, &call, object);
	return result;
}

static VkResult VKAPI_CALL
hook_MapMemory2(VkDevice handle, const void *info, void **data)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_MapMemory2);

	call.bytes = GPUTOP_UNKNOWN;
	return gputop_vk_calls_finish(device, &call, device->api.MapMemory2(handle, info, data));
}

static struct gputop_shape
shape_of(const VkImageCreateInfo *info)
{
	struct gputop_shape shape = {
		.format = gputop_vk_format_name(info->format),
		.width = info->extent.width,
		.height = info->extent.height,
		.depth = info->arrayLayers,
		.form = info->arrayLayers > 1 ? GPUTOP_SHAPE_ARRAY : GPUTOP_SHAPE_FLAT,
		.samples = info->samples > VK_SAMPLE_COUNT_1_BIT ? (uint8_t)info->samples : 0,
		.has_mipmaps = info->mipLevels > 1,
		.is_placed = true,
	};

	if (info->imageType == VK_IMAGE_TYPE_3D) {
		shape.form = GPUTOP_SHAPE_VOLUME;
		shape.depth = info->extent.depth;
	} else if (info->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) {
		shape.form = GPUTOP_SHAPE_CUBE;
	}
	return shape;
}

static VkResult VKAPI_CALL
hook_CreateImage(VkDevice handle, const VkImageCreateInfo *info,
		 const VkAllocationCallbacks *allocator, VkImage *image)
{
	const VkImageCreateFlags without_one_size =
		VK_IMAGE_CREATE_DISJOINT_BIT | VK_IMAGE_CREATE_SPARSE_BINDING_BIT;
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	VkResult result = device->api.CreateImage(handle, info, allocator, image);
	VkMemoryRequirements needs = { 0 };

	if (result != VK_SUCCESS)
		return result;

	struct gputop_vk_object *object = GPUTOP_VK_ADD(device, IMAGE, *image);
	struct gputop_shape shape = shape_of(info);
	if (object)
		object->image = (VkExtent2D){ info->extent.width, info->extent.height };
	if (!(info->flags & without_one_size))
		device->api.GetImageMemoryRequirements(handle, *image, &needs);
	gputop_vk_ledger_add(device, VK_OBJECT_TYPE_IMAGE, GPUTOP_VK_NUMBER(*image), &shape,
			     (int64_t)needs.size);
	return result;
}

/* `shape` and `bytes` can use `info`. */
#define CREATE_HOOK(name, type, shape, bytes)                                                      \
	static VkResult VKAPI_CALL hook_Create##name(                                              \
		VkDevice handle, const Vk##name##CreateInfo *info,                                 \
		const VkAllocationCallbacks *allocator, Vk##name *object)                          \
	{                                                                                          \
		struct gputop_vk_device *device = gputop_vk_device_of(handle);                     \
		VkResult result = device->api.Create##name(handle, info, allocator, object);       \
                                                                                                   \
		if (result == VK_SUCCESS)                                                          \
			gputop_vk_ledger_add(device, VK_OBJECT_TYPE_##type,                        \
					     GPUTOP_VK_NUMBER(*object), shape, bytes);             \
		return result;                                                                     \
	}
CREATE_HOOK(Buffer, BUFFER, &(struct gputop_shape){ .is_placed = true }, (int64_t)info->size)
CREATE_HOOK(Fence, FENCE, NULL, 0)
CREATE_HOOK(Semaphore, SEMAPHORE, NULL, 0)

GPUTOP_VK_DESTROY_HOOK(Buffer, BUFFER)
GPUTOP_VK_DESTROY_HOOK(Fence, FENCE)
GPUTOP_VK_DESTROY_HOOK(Image, IMAGE)
GPUTOP_VK_DESTROY_HOOK(Semaphore, SEMAPHORE)

const struct gputop_vk_hook gputop_vk_memory_hooks[] = {
	GPUTOP_VK_HOOK(AllocateMemory),
	GPUTOP_VK_HOOK(CreateBuffer),
	GPUTOP_VK_HOOK(CreateFence),
	GPUTOP_VK_HOOK(CreateImage),
	GPUTOP_VK_HOOK(CreateSemaphore),
	GPUTOP_VK_HOOK(DestroyBuffer),
	GPUTOP_VK_HOOK(DestroyFence),
	GPUTOP_VK_HOOK(DestroyImage),
	GPUTOP_VK_HOOK(DestroySemaphore),
	GPUTOP_VK_HOOK(FreeMemory),
	GPUTOP_VK_HOOK(MapMemory),
	GPUTOP_VK_HOOK(MapMemory2),
	{ 0 },
};
