/* The life of a command buffer. */
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"

#include <stdlib.h>
#include <string.h>

/* One that is recorded this often, several times in a row, is taken to run once each time. */
#define QUICK_FRAMES 16U
#define QUICK_RECORDINGS 2U

static struct gputop_vk_commands none;
GPUTOP_THREAD_LOCAL struct gputop_vk_commands *gputop_vk_recent_commands = &none;

static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gputop_vk_commands *spare;

struct gputop_vk_commands *
gputop_vk_commands_find(VkCommandBuffer handle)
{
	struct gputop_vk_commands *commands =
		gputop_vk_map_find(&gputop_vk_handles, (uintptr_t)handle);

	if (!commands)
		return &gputop_vk_device_of(handle)->untracked;
	return gputop_vk_recent_commands = commands;
}

/* Returns one that is zeroed but for `next`, or NULL. */
static struct gputop_vk_commands *
take_spare(void)
{
	pthread_mutex_lock(&spare_lock);
	struct gputop_vk_commands *commands = spare;
	if (commands)
		spare = commands->next;
	pthread_mutex_unlock(&spare_lock);
	return commands ? commands : calloc(1, sizeof(*commands));
}

static void
keep_spare(struct gputop_vk_commands *commands)
{
	pthread_mutex_lock(&spare_lock);
	*commands = (struct gputop_vk_commands){ .next = spare };
	spare = commands;
	pthread_mutex_unlock(&spare_lock);
}

static VkResult VKAPI_CALL
hook_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
		       const VkAllocationCallbacks *allocator, VkCommandPool *pool)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	VkResult result = device->api.CreateCommandPool(handle, info, allocator, pool);
	struct gputop_vk_object *object =
		result == VK_SUCCESS ? GPUTOP_VK_ADD(device, COMMAND_POOL, *pool) : NULL;

	if (object) {
		object->pool.family = info->queueFamilyIndex;
		object->pool.is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
	}
	return result;
}

static void
forget(struct gputop_vk_commands *commands)
{
	struct gputop_vk_device *device = commands->device;

	gputop_vk_map_remove(&gputop_vk_handles, (uintptr_t)commands->handle);
	*commands->link = commands->next;
	if (commands->next)
		commands->next->link = commands->link;
	gputop_vk_lock(device);
	gputop_vk_trace_clear(&commands->trace, &device->queries);
	gputop_vk_unlock(device);
	free(commands->trace.events);
	free(commands->trace.runs);
	keep_spare(commands);
}

void
gputop_vk_commands_free_all(struct gputop_vk_commands **first)
{
	for (struct gputop_vk_commands *commands = *first, *next; commands; commands = next) {
		next = commands->next;
		forget(commands);
	}
}

GPUTOP_VK_DESTROY_HOOK(CommandPool, COMMAND_POOL)

static void
track(struct gputop_vk_device *device, struct gputop_vk_command_pool *pool, VkCommandBuffer handle,
      VkCommandBufferLevel level)
{
	struct gputop_vk_commands *commands = take_spare();

	if (!commands)
		return;
	if (!gputop_vk_map_add(&gputop_vk_handles, (uintptr_t)handle, commands)) {
		keep_spare(commands);
		return;
	}
	commands->device = device;
	commands->handle = handle;
	commands->is_secondary = level == VK_COMMAND_BUFFER_LEVEL_SECONDARY;
	commands->pool_can_query = !pool->is_protected && gputop_vk_can_time(device, pool->family);
	if (commands->pool_can_query) {
		VkQueueFlags flags = device->families[pool->family].queueFlags;

		if (flags & VK_QUEUE_COMPUTE_BIT)
			commands->statistics_kind = flags & VK_QUEUE_GRAPHICS_BIT
							    ? GPUTOP_VK_ALL_STATISTICS
							    : GPUTOP_VK_COMPUTE_STATISTICS;
	}

	commands->link = &pool->first;
	commands->next = pool->first;
	if (pool->first)
		pool->first->link = &commands->next;
	pool->first = commands;
}

static VkResult VKAPI_CALL
hook_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
			    VkCommandBuffer *buffers)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	VkResult result = device->api.AllocateCommandBuffers(handle, info, buffers);
	struct gputop_vk_object *pool = GPUTOP_VK_FIND(device, COMMAND_POOL, info->commandPool);

	for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->commandBufferCount; i++)
		track(device, &pool->pool, buffers[i], info->level);
	return result;
}

static void VKAPI_CALL
hook_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
			const VkCommandBuffer *buffers)
{
	for (uint32_t i = 0; i < count; i++) {
		struct gputop_vk_commands *commands =
			buffers[i] ? gputop_vk_commands_of(buffers[i]) : NULL;

		if (commands && commands->handle)
			forget(commands);
	}
	gputop_vk_device_of(handle)->api.FreeCommandBuffers(handle, pool, count, buffers);
}

static void
inherit(struct gputop_vk_commands *commands, const VkCommandBufferBeginInfo *info)
{
	const VkCommandBufferInheritanceInfo *from = info->pInheritanceInfo;

	/* The primary command buffer may have the program's own statistics query active. */
	if (from->pipelineStatistics && commands->device->has_own_statistics)
		commands->wants_counters = false;
	if (!(info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT))
		return;

	const VkCommandBufferInheritanceRenderingInfo *rendering = gputop_vk_find(
		from->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
	commands->is_in_pass = true;
	if (from->renderPass)
		commands->view_count = gputop_vk_subpass_views(
			GPUTOP_VK_FIND(commands->device, RENDER_PASS, from->renderPass),
			from->subpass);
	else if (rendering)
		commands->view_count = gputop_vk_view_count(rendering->viewMask);
}

static bool
is_transient(struct gputop_vk_commands *commands, VkCommandBufferUsageFlags flags)
{
	uint32_t frame =
		atomic_load_explicit(&commands->device->frames.count, memory_order_relaxed);
	bool is_quick =
		commands->submissions == 1 && frame - commands->recorded_in_frame < QUICK_FRAMES;

	commands->recorded_in_frame = frame;
	commands->quick_recordings = is_quick ? commands->quick_recordings + 1 : 0;
	return flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT ||
	       commands->quick_recordings >= QUICK_RECORDINGS;
}

static void
begin_recording(struct gputop_vk_commands *commands, const VkCommandBufferBeginInfo *info)
{
	static atomic_uint recordings;
	struct gputop_vk_device *device = commands->device;
	bool has_runs = commands->trace.run_count > 0;

	if (has_runs)
		gputop_vk_lock(device);
	gputop_vk_trace_clear(&commands->trace, &device->queries);
	if (has_runs)
		gputop_vk_unlock(device);

	bool transient = is_transient(commands, info->flags);
	memset(&commands->draws, 0,
	       offsetof(struct gputop_vk_commands, trace) -
		       offsetof(struct gputop_vk_commands, draws));
	commands->is_transient = transient && device->sampling.has_budget;
	commands->recording = atomic_fetch_add_explicit(&recordings, 1, memory_order_relaxed);
	commands->takes_slice = !commands->is_transient;
	commands->view_count = 1;
	/* Such a one can run twice at once, and would write each of its queries twice. */
	commands->is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
	commands->can_query = commands->pool_can_query && !commands->is_simultaneous;
	commands->sees_all_work =
		!atomic_load_explicit(&device->has_unseen_work, memory_order_relaxed);
	/* One that is at an end of its batch again then needs no head or tail beside it. */
	if (transient && commands->sees_all_work && device->queries.uses_host) {
		commands->owes_first_stamp = commands->began_batch;
		commands->owes_last_stamp = commands->ended_batch;
	}
	commands->wants_passes = device->sampling.wants_passes;
	commands->wants_pipelines = device->sampling.wants_pipelines;
	commands->wants_counters =
		commands->can_query && commands->statistics_kind != GPUTOP_VK_TIMESTAMPS &&
		atomic_load_explicit(&device->wants_counters, memory_order_relaxed);
	if (commands->is_secondary && info->pInheritanceInfo)
		inherit(commands, info);
	commands->is_sealed = commands->may_resume =
		!commands->is_in_pass &&
		atomic_load_explicit(&device->has_suspended, memory_order_relaxed);
}

static VkResult VKAPI_CALL
hook_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);

	if (commands->handle)
		begin_recording(commands, info);
	return commands->device->api.BeginCommandBuffer(handle, info);
}

static VkResult VKAPI_CALL
hook_EndCommandBuffer(VkCommandBuffer handle)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);

	gputop_vk_commands_leave_pass(commands);
	if (commands->owes_last_stamp && commands->has_work)
		gputop_vk_commands_stamp(commands);
	gputop_vk_sampling_count(&commands->device->sampling, commands->stamp_count,
				 commands->trace.event_count);
	return commands->device->api.EndCommandBuffer(handle);
}

void
gputop_vk_commands_run(struct gputop_vk_commands *commands, struct gputop_vk_trace *into)
{
	uint32_t first = into->event_count;

	if (!gputop_vk_trace_append(into, &commands->trace) || commands->submissions++ == 0)
		return;

	/* Its recording cost this frame nothing, and a sample of it would always be the same one.
	 */
	for (struct gputop_vk_event *event = into->events + first;
	     event < into->events + into->event_count; event++) {
		event->cpu_ns = GPUTOP_VK_RECORDED_EARLIER;
		if (event->weight_log2 > 0)
			event->stamp = GPUTOP_VK_NO_STAMP;
	}
}

static void VKAPI_CALL
hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *buffers)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);
	struct gputop_vk_device *device = commands->device;

	gputop_vk_commands_leave_pass(commands);
	/* They may resume a pass, or leave one suspended. */
	if (!commands->is_in_pass)
		commands->owes_first_stamp = commands->owes_last_stamp = false;
	gputop_vk_commands_add_work(commands);
	gputop_vk_lock(device);
	for (uint32_t i = 0; commands->handle && i < count; i++) {
		struct gputop_vk_commands *secondary = gputop_vk_commands_of(buffers[i]);

		commands->draws += secondary->draws;
		commands->dispatches += secondary->dispatches;
		gputop_vk_commands_run(secondary, &commands->trace);
	}
	gputop_vk_unlock(device);
	device->api.CmdExecuteCommands(handle, count, buffers);
}

static VkResult VKAPI_CALL
hook_CreateQueryPool(VkDevice handle, const VkQueryPoolCreateInfo *info,
		     const VkAllocationCallbacks *allocator, VkQueryPool *pool)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);
	VkResult result = device->api.CreateQueryPool(handle, info, allocator, pool);

	if (result == VK_SUCCESS && info->queryType == VK_QUERY_TYPE_PIPELINE_STATISTICS) {
		device->has_own_statistics = true;
		GPUTOP_VK_ADD(device, QUERY_POOL, *pool);
	}
	return result;
}

GPUTOP_VK_DESTROY_HOOK(QueryPool, QUERY_POOL)

/* Only one statistics query can be active, and the program's comes first. */
static const struct gputop_vk_api *
give_way(VkCommandBuffer handle, VkQueryPool pool)
{
	struct gputop_vk_commands *commands = gputop_vk_commands_of(handle);

	if (commands->wants_counters && GPUTOP_VK_FIND(commands->device, QUERY_POOL, pool)) {
		gputop_vk_commands_pause(commands);
		commands->wants_counters = false;
	}
	return &commands->device->api;
}

static void VKAPI_CALL
hook_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
		   VkQueryControlFlags flags)
{
	give_way(handle, pool)->CmdBeginQuery(handle, pool, query, flags);
}

static void VKAPI_CALL
hook_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
			     VkQueryControlFlags flags, uint32_t index)
{
	give_way(handle, pool)->CmdBeginQueryIndexedEXT(handle, pool, query, flags, index);
}

const struct gputop_vk_hook gputop_vk_command_hooks[] = {
	GPUTOP_VK_HOOK(AllocateCommandBuffers), GPUTOP_VK_HOOK(BeginCommandBuffer),
	GPUTOP_VK_HOOK(CmdBeginQuery),          GPUTOP_VK_HOOK(CmdBeginQueryIndexedEXT),
	GPUTOP_VK_HOOK(CmdExecuteCommands),     GPUTOP_VK_HOOK(CreateCommandPool),
	GPUTOP_VK_HOOK(CreateQueryPool),        GPUTOP_VK_HOOK(DestroyCommandPool),
	GPUTOP_VK_HOOK(DestroyQueryPool),       GPUTOP_VK_HOOK(EndCommandBuffer),
	GPUTOP_VK_HOOK(FreeCommandBuffers),     { 0 },
};
