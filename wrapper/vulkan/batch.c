/* One batch's queries: the command buffers around it, and reading their results. */
#include "wrapper/vulkan/device.h"

#include <string.h>

bool
gputop_vk_make_commands(const struct gputop_vk_device *device, uint32_t family, VkCommandPool *pool,
			VkCommandBuffer *buffer)
{
	const struct gputop_vk_api *api = &device->api;
	const VkCommandPoolCreateInfo pool_info = {
		GPUTOP_VK_TYPE(COMMAND_POOL_CREATE_INFO),
		.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
		.queueFamilyIndex = family,
	};
	VkCommandBuffer made;

	if (*buffer)
		return true;
	if (!*pool && api->CreateCommandPool(api->device, &pool_info, NULL, pool) < 0) {
		*pool = VK_NULL_HANDLE;
		return false;
	}

	const VkCommandBufferAllocateInfo info = { GPUTOP_VK_TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
						   .commandPool = *pool, .commandBufferCount = 1 };
	/* The loader has not seen it, and the layers below find their state by its mark. */
	if (api->AllocateCommandBuffers(api->device, &info, &made) < 0 ||
	    device->set_loader_data(api->device, made) < 0)
		return false;
	*buffer = made;
	return true;
}

/* A queue keeps these blocks for good. */
static bool
take_stamps(struct gputop_vk_queue *queue, struct gputop_vk_batch *batch)
{
	struct gputop_vk_run *last = &queue->last_stamps;

	if (last->block && last->first + 2U * last->count <= GPUTOP_VK_BLOCK_QUERIES)
		last->first += last->count;
	else
		*last = (struct gputop_vk_run){
			gputop_vk_queries_take(&queue->device->queries, GPUTOP_VK_BATCH_TIMESTAMPS),
			.count = 2,
		};
	batch->stamps = *last;
	return last->block != NULL;
}

static bool
record(const struct gputop_vk_device *device, const struct gputop_vk_batch *batch)
{
	const struct gputop_vk_api *api = &device->api;
	const struct gputop_vk_queries *queries = &device->queries;
	const struct gputop_vk_trace *trace = &batch->trace;
	const struct gputop_vk_block *block = batch->stamps.block;
	const uint32_t query = block->first + batch->stamps.first;
	VkCommandBufferBeginInfo begin = { GPUTOP_VK_TYPE(COMMAND_BUFFER_BEGIN_INFO) };

	if (api->BeginCommandBuffer(batch->head, &begin) < 0)
		return false;
	gputop_vk_queries_record_resets(queries, batch->head, &batch->stamps, 1);
	gputop_vk_queries_record_resets(queries, batch->head, trace->runs, trace->run_count);
	api->CmdWriteTimestamp(batch->head, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, block->pool,
			       query);
	if (api->EndCommandBuffer(batch->head) < 0)
		return false;

	/*
	 * Mesa 22.3's anv never runs an ordinary command buffer that follows a simultaneous-use
	 * one: anv_queue_submit_locked() asks only whether the later one can be chained.
	 */
	if (batch->tail_is_simultaneous)
		begin.flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
	if (api->BeginCommandBuffer(batch->tail, &begin) < 0)
		return false;
	api->CmdWriteTimestamp(batch->tail, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, block->pool,
			       query + 1);
	gputop_vk_queries_record_copies(queries, batch->tail, trace->runs, trace->run_count);
	gputop_vk_queries_record_copies(queries, batch->tail, &batch->stamps, 1);
	gputop_vk_queries_record_barrier(queries, batch->tail);
	return api->EndCommandBuffer(batch->tail) == VK_SUCCESS;
}

/* A command buffer that is submitted again has finished, so its last results are there. */
static void
take_over_results(struct gputop_vk_device *device, struct gputop_vk_batch *batch)
{
	const struct gputop_vk_trace *trace = &batch->trace;

	for (const struct gputop_vk_run *run = trace->runs; run < trace->runs + trace->run_count;
	     run++) {
		struct gputop_vk_block *block = run->block;

		if (block->reader && block->reader != batch)
			gputop_vk_results_collect(device);
		if (block->reader && block->reader != batch)
			((struct gputop_vk_batch *)block->reader)->is_stale = true;
		block->reader = batch;
		gputop_vk_queries_reset(&device->queries, run);
	}
}

bool
gputop_vk_batch_prepare(struct gputop_vk_queue *queue, struct gputop_vk_batch *batch,
			bool ends_simultaneous)
{
	struct gputop_vk_device *device = queue->device;
	bool is_plain = device->queries.uses_host || batch->trace.run_count == 0;

	take_over_results(device, batch);
	if (batch->first_stamp && batch->last_stamp)
		return true;
	if (!queue->bits || (!batch->stamps.block && !take_stamps(queue, batch)) ||
	    !gputop_vk_make_commands(device, queue->family, &queue->pool, &batch->head) ||
	    !gputop_vk_make_commands(device, queue->family, &queue->pool, &batch->tail))
		return false;
	gputop_vk_queries_reset(&device->queries, &batch->stamps);
	if (is_plain && batch->is_reusable && batch->tail_is_simultaneous == ends_simultaneous)
		return true;

	batch->tail_is_simultaneous = ends_simultaneous;
	bool is_recorded = record(device, batch);
	batch->is_reusable = is_recorded && is_plain;
	return is_recorded;
}

static void
add_counters(struct gputop_vk_batch *batch, const struct gputop_vk_run *run)
{
	const struct gputop_vk_block *block = run->block;

	if (!batch->has_counters)
		memset(batch->counters, 0, sizeof(batch->counters));
	batch->has_counters = true;
	for (uint32_t query = run->first; query < run->first + run->count; query++) {
		for (uint32_t i = 0; i < block->values; i++)
			batch->counters[GPUTOP_VK_STATISTICS - block->values + i] +=
				gputop_vk_block_result(block, query)[i];
	}
}

static uint64_t
ticks_at(uint64_t stamp)
{
	return *(const uint64_t *)(uintptr_t)stamp;
}

/* Takes the results out of the blocks, which may then be written again. */
static void
finish_reading(struct gputop_vk_queue *queue, bool has_results)
{
	struct gputop_vk_batch *batch = queue->unread;
	struct gputop_vk_trace *trace = &batch->trace;
	bool has_detail = has_results && !batch->is_stale;

	if (has_results) {
		const struct gputop_vk_run *stamps = &batch->stamps;

		batch->begin_ticks =
			batch->first_stamp ? ticks_at(batch->first_stamp)
					   : *gputop_vk_block_result(stamps->block, stamps->first);
		batch->end_ticks = batch->last_stamp ? ticks_at(batch->last_stamp)
						     : *gputop_vk_block_result(stamps->block,
									       stamps->first + 1U);
	}
	batch->is_spoiled |= batch->is_timed && !has_results;
	batch->is_timed = has_results;

	for (struct gputop_vk_event *event = trace->events;
	     event < trace->events + trace->event_count; event++)
		event->stamp = has_detail && event->stamp != GPUTOP_VK_NO_STAMP
				       ? ticks_at(event->stamp)
				       : GPUTOP_VK_NO_STAMP;
	for (const struct gputop_vk_run *run = trace->runs; run < trace->runs + trace->run_count;
	     run++) {
		if (run->block->reader == batch)
			run->block->reader = NULL;
		if (run->block->kind == GPUTOP_VK_TIMESTAMPS)
			continue;
		if (has_detail)
			add_counters(batch, run);
		else
			trace->lacks_counters = true;
	}
	queue->unread = batch->next;
}

void
gputop_vk_queue_give_up(struct gputop_vk_queue *queue)
{
	finish_reading(queue, false);
}

static VkResult
fetch(const struct gputop_vk_queries *queries, const struct gputop_vk_batch *batch)
{
	struct gputop_vk_run own = batch->stamps;

	if (batch->is_stale && (batch->first_stamp || batch->last_stamp))
		return VK_ERROR_UNKNOWN;
	own.first = (uint16_t)(own.first + (batch->first_stamp != 0));
	own.count = (uint16_t)(!batch->first_stamp + !batch->last_stamp);

	VkResult result = own.count > 0 ? gputop_vk_queries_read(queries, &own) : VK_SUCCESS;
	for (uint32_t i = 0; result == VK_SUCCESS && !batch->is_stale && i < batch->trace.run_count;
	     i++)
		result = gputop_vk_queries_read(queries, &batch->trace.runs[i]);
	return result;
}

void
gputop_vk_queue_read(struct gputop_vk_queue *queue)
{
	struct gputop_vk_device *device = queue->device;

	for (const struct gputop_vk_batch *batch; (batch = queue->unread);) {
		bool can_read = batch->is_timed && !device->results.is_lost;

		/* Another thread is still in the call that submits it. */
		if (batch->number > queue->handed_over)
			return;

		VkResult result = can_read ? fetch(&device->queries, batch) : VK_ERROR_UNKNOWN;
		if (result == VK_NOT_READY && batch->number > queue->finished)
			return;
		if (result == VK_NOT_READY)
			gputop_output_notice(&device->writer.output, GPUTOP_TOPIC_GPU_TIME,
					     "The Vulkan driver finished some work without writing "
					     "its timestamps, so those frames have no GPU time.");
		if (result == VK_ERROR_DEVICE_LOST)
			gputop_vk_results_note_loss(device);
		finish_reading(queue, result == VK_SUCCESS);
	}
}
