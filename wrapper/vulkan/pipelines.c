/* Building shaders and pipelines, and their rows in the shader table. */
#include "util/hash.h"
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"

#include <stdio.h>
#include <string.h>

static uint64_t
hash_module(const VkShaderModuleCreateInfo *info)
{
	return gputop_hash(GPUTOP_HASH_START, info->pCode, info->codeSize);
}

static uint64_t
hash_stage(struct gputop_vk_device *device, const VkPipelineShaderStageCreateInfo *stage)
{
	const struct gputop_vk_object *module =
		GPUTOP_VK_FIND(device, SHADER_MODULE, stage->module);
	const VkShaderModuleCreateInfo *code =
		gputop_vk_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
	const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *id = gputop_vk_find(
		stage->pNext,
		VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
	const VkSpecializationInfo *constants = stage->pSpecializationInfo;
	uint64_t hash = GPUTOP_HASH_START;

	if (module)
		hash = module->code.hash;
	else if (code)
		hash = hash_module(code);
	else if (id)
		hash = gputop_hash(hash, id->pIdentifier, id->identifierSize);
	if (stage->pName)
		hash = gputop_hash(hash, stage->pName, strlen(stage->pName));
	/* Not the whole of the data, whose gaps can hold anything. */
	for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++)
		hash = gputop_hash(
			hash, (const char *)constants->pData + constants->pMapEntries[i].offset,
			constants->pMapEntries[i].size);
	/* The first digits name it, and FNV's last bytes hardly reach those. */
	return hash * UINT64_C(0x9e3779b97f4a7c15);
}

/* A sum, so that a pipeline linked from libraries is the same as one that was built whole. */
static uint64_t
hash_stages(struct gputop_vk_device *device, const VkPipelineShaderStageCreateInfo *stages,
	    uint32_t count, const VkPipelineLibraryCreateInfoKHR *libraries)
{
	uint64_t hash = 0;

	for (uint32_t i = 0; i < count; i++)
		hash += hash_stage(device, &stages[i]);
	for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
		const struct gputop_vk_object *library =
			GPUTOP_VK_FIND(device, PIPELINE, libraries->pLibraries[i]);

		hash += library ? library->code.hash : 0;
	}
	return hash;
}

static uint64_t
hash_graphics(struct gputop_vk_device *device, const void *infos, uint32_t index)
{
	const VkGraphicsPipelineLibraryFlagsEXT with_shaders =
		VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
		VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
	const VkGraphicsPipelineCreateInfo *info =
		(const VkGraphicsPipelineCreateInfo *)infos + index;
	const VkPipelineLibraryCreateInfoKHR *libraries =
		gputop_vk_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
	const VkGraphicsPipelineLibraryCreateInfoEXT *parts = gputop_vk_find(
		info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
	bool is_whole = !(info->flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) &&
			!(libraries && libraries->libraryCount > 0);

	/* In a part without shaders Vulkan ignores `pStages`, which can then point anywhere. */
	bool has_stages = info->pStages && (parts ? parts->flags & with_shaders : is_whole);
	return hash_stages(device, info->pStages, has_stages ? info->stageCount : 0, libraries);
}

static uint64_t
hash_compute(struct gputop_vk_device *device, const void *infos, uint32_t index)
{
	return hash_stage(device, &((const VkComputePipelineCreateInfo *)infos)[index].stage);
}

static uint64_t
hash_ray_tracing(struct gputop_vk_device *device, const void *infos, uint32_t index)
{
	const VkRayTracingPipelineCreateInfoKHR *info =
		(const VkRayTracingPipelineCreateInfoKHR *)infos + index;

	return hash_stages(device, info->pStages, info->stageCount, info->pLibraryInfo);
}

void
gputop_vk_describe_code(const struct gputop_vk_object *code, char text[GPUTOP_OBJECT_TEXT_BYTES])
{
	const char *noun = code->type == VK_OBJECT_TYPE_PIPELINE ? "pipeline" : "shader";

	if (code->label)
		snprintf(text, GPUTOP_OBJECT_TEXT_BYTES, "%s %.100s", noun, code->label);
	else
		snprintf(text, GPUTOP_OBJECT_TEXT_BYTES, "%s %08x", noun,
			 (uint32_t)(code->code.hash >> 32));
}

/* Returns NULL if there is no memory. */
static const struct gputop_vk_object *
remember(struct gputop_vk_device *device, VkObjectType type, uint64_t handle, uint64_t hash,
	 int64_t build_ns)
{
	struct gputop_vk_object *object = gputop_vk_object_add(device, type, handle);

	if (object) {
		object->code.hash = hash;
		object->code.build_ns = build_ns;
	}
	gputop_vk_ledger_add(device, type, handle, NULL, 0);
	return object;
}

static void
record_build(struct gputop_vk_device *device, struct gputop_vk_call call,
	     const struct gputop_vk_object *built)
{
	char text[GPUTOP_OBJECT_TEXT_BYTES];

	if (built && call.end_ns - call.begin_ns >= GPUTOP_VK_SLOW_CALL_NS) {
		gputop_vk_describe_code(built, text);
		call.object = text;
	}
	gputop_vk_calls_record(device, &call);
}

static VkResult VKAPI_CALL
hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
			const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_CreateShaderModule);
	VkResult result = device->api.CreateShaderModule(handle, info, allocator, module);
	const struct gputop_vk_object *object = NULL;

	gputop_vk_call_end(&call);
	call.bytes = (int64_t)info->codeSize;
	if (result == VK_SUCCESS) {
		call.handle = GPUTOP_VK_NUMBER(*module);
		object = remember(device, VK_OBJECT_TYPE_SHADER_MODULE, call.handle,
				  hash_module(info), 0);
	}
	record_build(device, call, object);
	return result;
}

/* A call that fails leaves NULL for those that it did not make. The rest share its time. */
static void
finish_pipelines(struct gputop_vk_device *device, struct gputop_vk_call *call, const void *infos,
		 uint32_t count, const VkPipeline *pipelines,
		 uint64_t (*hash)(struct gputop_vk_device *device, const void *infos,
				  uint32_t index))
{
	const struct gputop_vk_object *last = NULL;

	gputop_vk_call_end(call);
	for (uint32_t i = 0; i < count; i++) {
		if (!pipelines[i])
			continue;
		call->handle = GPUTOP_VK_NUMBER(pipelines[i]);
		last = remember(device, VK_OBJECT_TYPE_PIPELINE, call->handle,
				hash(device, infos, i), (call->end_ns - call->begin_ns) / count);
	}
	record_build(device, *call, last);
}

#define PIPELINES_HOOK(kind, hash)                                                                 \
	static VkResult VKAPI_CALL hook_Create##kind##Pipelines(                                   \
		VkDevice handle, VkPipelineCache cache, uint32_t count,                            \
		const Vk##kind##PipelineCreateInfo *infos, const VkAllocationCallbacks *allocator, \
		VkPipeline *pipelines)                                                             \
	{                                                                                          \
		struct gputop_vk_device *device = gputop_vk_device_of(handle);                     \
		struct gputop_vk_call call =                                                       \
			gputop_vk_call_begin(GPUTOP_VK_Create##kind##Pipelines);                   \
		VkResult result = device->api.Create##kind##Pipelines(handle, cache, count, infos, \
								      allocator, pipelines);       \
                                                                                                   \
		finish_pipelines(device, &call, infos, result >= 0 ? count : 0, pipelines, hash);  \
		return result;                                                                     \
	}
PIPELINES_HOOK(Graphics, hash_graphics)
PIPELINES_HOOK(Compute, hash_compute)

static VkResult VKAPI_CALL
hook_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR later,
				  VkPipelineCache cache, uint32_t count,
				  const VkRayTracingPipelineCreateInfoKHR *infos,
				  const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_CreateRayTracingPipelinesKHR);
	VkResult result = device->api.CreateRayTracingPipelinesKHR(handle, later, cache, count,
								   infos, allocator, pipelines);
	bool has_handles = result >= 0 && result != VK_OPERATION_DEFERRED_KHR;

	finish_pipelines(device, &call, infos, has_handles ? count : 0, pipelines,
			 hash_ray_tracing);
	return result;
}

static VkResult VKAPI_CALL
hook_CreateShadersEXT(VkDevice handle, uint32_t count, const void *infos, const void *allocator,
		      void *shaders)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	struct gputop_vk_call call = gputop_vk_call_begin(GPUTOP_VK_CreateShadersEXT);

	return gputop_vk_calls_finish(
		device, &call,
		device->api.CreateShadersEXT(handle, count, infos, allocator, shaders));
}

static uint16_t
find_row(struct gputop_vk_device *device, const struct gputop_vk_object *pipeline)
{
	const char *label = pipeline->label ? pipeline->label : "";
	uint64_t hash = gputop_hash(pipeline->code.hash, label, strlen(label));
	struct gputop_vk_object *row = gputop_vk_object_find(device, GPUTOP_VK_SHADER_ROW, hash);

	if (row)
		return row->shader;
	if (device->shader_count == GPUTOP_MAX_SHADERS) {
		gputop_output_notice(&device->writer.output, GPUTOP_TOPIC_PASSES,
				     "The program has drawn with over %u different pipelines; the "
				     "shader table leaves the later ones out.",
				     GPUTOP_MAX_SHADERS);
		return GPUTOP_NO_NAME;
	}
	row = hash ? gputop_vk_object_add(device, GPUTOP_VK_SHADER_ROW, hash) : NULL;
	if (!row)
		return GPUTOP_NO_NAME;
	row->shader = (uint16_t)device->shader_count++;

	const struct gputop_shader_record start = {
		{ GPUTOP_RECORD_SHADER, sizeof(start), row->shader },
		.hash = hash,
		.build_ns = pipeline->code.build_ns,
	};
	union gputop_record_buffer record;
	memcpy(&record, &start, sizeof(start));
	gputop_record_append(&record, label, GPUTOP_MAX_NAME_BYTES - 1);
	gputop_output_describe(&device->writer.output, gputop_record_finish(&record));
	return row->shader;
}

uint16_t
gputop_vk_shader_number(struct gputop_vk_device *device, uint64_t pipeline)
{
	struct gputop_vk_object *object = GPUTOP_VK_FIND(device, PIPELINE, pipeline);

	return object ? gputop_vk_object_name(device, object, find_row) : GPUTOP_NO_NAME;
}

GPUTOP_VK_DESTROY_HOOK(Pipeline, PIPELINE)
GPUTOP_VK_DESTROY_HOOK(ShaderModule, SHADER_MODULE)

const struct gputop_vk_hook gputop_vk_pipeline_hooks[] = {
	GPUTOP_VK_HOOK(CreateComputePipelines),
	GPUTOP_VK_HOOK(CreateGraphicsPipelines),
	GPUTOP_VK_HOOK(CreateRayTracingPipelinesKHR),
	GPUTOP_VK_HOOK(CreateShaderModule),
	GPUTOP_VK_HOOK(CreateShadersEXT),
	GPUTOP_VK_HOOK(DestroyPipeline),
	GPUTOP_VK_HOOK(DestroyShaderModule),
	{ 0 },
};
