/* Submission: each batch with work goes to the driver between two timestamps. */
#include "wrapper/vulkan/device.h"
#include "wrapper/vulkan/hooks.h"
#include "wrapper/vulkan/process.h"

#include <stdlib.h>

/* Enough for nearly every call, which then allocates nothing. */
#define STACK_BYTES 2048U

/* One call of vkQueueSubmit or vkQueueSubmit2. */
struct submission {
	struct gputop_vk_queue *queue;
	struct gputop_vk_call call;
	struct gputop_vk_swap swap;
	struct gputop_vk_batch *first;
	bool ends_frame;
	bool reads_back;
	VkFence own_fence;
	void *memory;
	_Alignas(8) char stack[STACK_BYTES];
};

/* A batch's command buffers, in either form. */
struct buffer_list {
	const char *first;
	size_t stride;
	uint32_t count;
};

static struct gputop_vk_commands *
commands_at(struct buffer_list list, uint32_t index)
{
	return gputop_vk_commands_of(*(const VkCommandBuffer *)(list.first + index * list.stride));
}

static void
follow_boundary_label(struct gputop_vk_queue *queue, const struct gputop_vk_trace *trace)
{
	for (uint32_t i = 0; i < trace->event_count; i++) {
		const struct gputop_vk_event *event = &trace->events[i];

		if (event->kind == GPUTOP_VK_BEGIN_LABEL) {
			queue->submitted_depth++;
			if (event->name == queue->device->frames.label && !queue->boundary_depth)
				queue->boundary_depth = queue->submitted_depth;
		} else if (event->kind == GPUTOP_VK_END_LABEL && queue->submitted_depth > 0 &&
			   queue->submitted_depth-- == queue->boundary_depth) {
			queue->boundary_depth = 0;
			queue->has_ended_boundary = true;
		}
	}
}

static __attribute__((cold)) void
first_use(struct gputop_vk_queue *queue)
{
	struct gputop_vk_device *device = queue->device;

	queue->is_used = true;
	queue->lane = device->queue_count++;
	if (!queue->bits)
		gputop_output_notice(&device->writer.output, GPUTOP_TOPIC_GPU_TIME,
				     "GPU time leaves out the work of Vulkan queue family %u, as "
				     "gputop cannot %s.",
				     queue->family,
				     device->is_group ? "time a group of GPUs"
						      : "take timestamps there");
}

static __attribute__((cold)) void
explain_simultaneous(struct gputop_vk_queue *queue)
{
	queue->has_explained_simultaneous = true;
	gputop_output_notice(&queue->device->writer.output, GPUTOP_TOPIC_PASSES,
			     "Passes and shaders have no GPU time in a command buffer that is "
			     "recorded for simultaneous use. The frame's own includes them.");
}

static bool
has_queries(struct buffer_list list)
{
	for (uint32_t i = 0; i < list.count; i++) {
		if (commands_at(list, i)->trace.run_count > 0)
			return true;
	}
	return false;
}

/* One that has run before may run again before its results are read, so it lends nothing. */
static void
borrow_stamps(struct gputop_vk_batch *batch, struct gputop_vk_commands *first,
	      struct gputop_vk_commands *last)
{
	first->began_batch = last->ended_batch = true;
	if (batch->trace.is_cut_short)
		return;
	if (first->submissions == 1)
		batch->first_stamp = first->first_stamp;
	if (last->submissions == 1)
		batch->last_stamp = last->latest_stamp;
}

/*
 * Returns the batch if it `is_timed`, or if its head has to be submitted alone.
 * A batch whose command buffers hold queries is never left out, as those must be reset.
 */
static struct gputop_vk_batch *
add_batch(struct submission *submission, struct buffer_list list, bool can_wrap)
{
	struct gputop_vk_queue *queue = submission->queue;
	struct gputop_vk_device *device = queue->device;
	bool is_at_limit = queue->batch_count >= GPUTOP_VK_MAX_BATCHES;
	struct gputop_vk_commands *commands = NULL;

	if (!queue->is_used)
		first_use(queue);

	struct gputop_vk_batch *batch =
		device->results.is_lost
			? NULL
			: gputop_vk_queue_take(queue, is_at_limit && has_queries(list));
	for (uint32_t i = 0; i < list.count; i++) {
		commands = commands_at(list, i);
		device->frames.draws += commands->draws;
		device->frames.dispatches += commands->dispatches;
		submission->reads_back |= commands->reads_back;
		commands->began_batch = commands->ended_batch = false;
		if (commands->is_simultaneous && commands->trace.event_count > 0 &&
		    !queue->has_explained_simultaneous)
			explain_simultaneous(queue);
		if (batch)
			gputop_vk_commands_run(commands, &batch->trace);
		if (device->frames.boundary == GPUTOP_VK_AT_LABEL)
			follow_boundary_label(queue, &commands->trace);
	}
	device->frames.has_work = device->frames.has_had_work = true;
	if (!batch) {
		gputop_vk_results_leave_out(device);
		return NULL;
	}

	if (can_wrap && device->queries.uses_host)
		borrow_stamps(batch, commands_at(list, 0), commands);
	device->sampling.own_stamps += !batch->first_stamp + !batch->last_stamp;

	bool is_ready = gputop_vk_batch_prepare(queue, batch, commands->is_simultaneous);
	batch->submitted_ns = submission->call.begin_ns;
	batch->is_timed = is_ready && can_wrap;
	batch->is_spoiled = queue->bits && !batch->is_timed;
	if (queue->bits && !is_ready)
		gputop_output_notice(&device->writer.output, GPUTOP_TOPIC_GPU_TIME,
				     "The Vulkan driver had no memory for gputop's timestamps, so "
				     "some frames have no GPU time.");
	if (!can_wrap)
		gputop_output_notice(
			&device->writer.output, GPUTOP_TOPIC_GPU_TIME,
			"A frame with a protected or device-group submission has no GPU "
			"time, as gputop cannot add its timestamps to those.");
	gputop_vk_queue_commit(queue, batch);
	if (!submission->first)
		submission->first = batch;
	return batch->is_timed || (is_ready && !batch->is_reusable) ? batch : NULL;
}

/* ANGLE makes its device, then a context, and then submits. Did the GL probe see that context? */
static __attribute__((cold)) void
mute_if_counted_as_gl(struct gputop_vk_device *device)
{
	if (device->instance->engine == GPUTOP_VK_ENGINE_ANGLE &&
	    gputop_vk_gl_context_count() > device->earlier_gl_contexts)
		device->frames.is_muted = true;
}

/* Returns `size` bytes for the changed batches, with the lock held; or NULL to pass them on. */
static void *
begin(struct submission *submission, VkQueue handle, enum gputop_vk_timed function, size_t size)
{
	struct gputop_vk_queue *queue = gputop_vk_map_find(&gputop_vk_handles, (uintptr_t)handle);

	if (!queue)
		return NULL;
	if (!queue->is_shared && !queue->is_used)
		mute_if_counted_as_gl(queue->device);
	submission->memory = size > STACK_BYTES ? malloc(size) : NULL;
	if (size > STACK_BYTES && !submission->memory)
		return NULL;

	submission->queue = queue;
	submission->first = NULL;
	submission->reads_back = false;
	submission->call = gputop_vk_call_begin(function);
	if (queue->is_shared)
		pthread_mutex_lock(&queue->order);
	gputop_vk_lock(queue->device);
	return submission->memory ? submission->memory : submission->stack;
}

/* Releases the lock. Returns the fence to submit with: the layer's, if there is room for it. */
static VkFence
hand_over(struct submission *submission, VkFence fence)
{
	struct gputop_vk_queue *queue = submission->queue;
	struct gputop_vk_device *device = queue->device;

	submission->ends_frame =
		queue->has_ended_boundary ||
		(device->frames.boundary == GPUTOP_VK_AT_SUBMIT && device->frames.has_work);
	queue->has_ended_boundary = false;
	if (submission->ends_frame)
		submission->swap = gputop_vk_frames_begin_swap(device);
	device->frames.readback_queue = submission->reads_back ? queue->handle : NULL;
	device->frames.readback_fence = submission->reads_back ? fence : VK_NULL_HANDLE;
	submission->own_fence = gputop_vk_queue_due_fence(queue);
	if (device->sampling.budget.is_metering)
		device->sampling.submitting_ns += gputop_now_ns() - submission->call.begin_ns;
	gputop_vk_unlock(device);
	return fence ? fence : submission->own_fence;
}

static VkResult
finish(struct submission *submission, VkFence fence, VkResult result)
{
	struct gputop_vk_queue *queue = submission->queue;
	struct gputop_vk_device *device = queue->device;
	bool is_fenced = submission->own_fence && result == VK_SUCCESS;

	if (is_fenced && fence)
		is_fenced = device->api.QueueSubmit(queue->handle, 0, NULL,
						    submission->own_fence) == VK_SUCCESS;
	gputop_vk_call_end(&submission->call);

	int64_t now_ns = submission->call.end_ns;
	gputop_vk_lock(device);
	queue->handed_over = queue->submitted;
	if (is_fenced)
		gputop_vk_queue_fenced(queue);
	for (struct gputop_vk_batch *batch = result < 0 ? submission->first : NULL; batch;
	     batch = batch->next) {
		batch->is_timed = false;
		batch->is_spoiled = true;
	}
	if (result == VK_ERROR_DEVICE_LOST)
		gputop_vk_results_note_loss(device);
	if (submission->ends_frame && result == VK_SUCCESS)
		gputop_vk_frames_end(device, &submission->swap, now_ns, NULL);
	else
		gputop_vk_calls_add(device, &submission->call);
	if (now_ns >= device->writer.next_check_in_ns)
		gputop_vk_frames_check_in(device, now_ns);
	gputop_vk_unlock(device);

	if (queue->is_shared)
		pthread_mutex_unlock(&queue->order);
	free(submission->memory);
	return result;
}

/* These structures have an entry for each command buffer, or forbid unprotected ones. */
static bool
can_wrap(const VkSubmitInfo *info)
{
	const VkProtectedSubmitInfo *protection =
		gputop_vk_find(info->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);

	return !(protection && protection->protectedSubmit) &&
	       !gputop_vk_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO);
}

static VkResult VKAPI_CALL
hook_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
	const struct gputop_vk_api *api = &gputop_vk_device_of(handle)->api;
	size_t size = 2 * sizeof(*infos) * count;
	struct submission submission;

	for (uint32_t i = 0; i < count; i++)
		size += (infos[i].commandBufferCount + 2) * sizeof(VkCommandBuffer);

	VkSubmitInfo *copies = begin(&submission, handle, GPUTOP_VK_QueueSubmit, size),
		     *copy = copies;
	if (!copies)
		return api->QueueSubmit(handle, count, infos, fence);

	VkCommandBuffer *buffers = (VkCommandBuffer *)(copies + (size_t)2 * count);
	for (const VkSubmitInfo *info = infos; info < infos + count; info++) {
		struct buffer_list list = { (const char *)info->pCommandBuffers, sizeof(*buffers),
					    info->commandBufferCount };
		const struct gputop_vk_batch *batch =
			list.count > 0 ? add_batch(&submission, list, can_wrap(info)) : NULL;

		if (batch && !batch->is_timed)
			*copy++ = (VkSubmitInfo){ GPUTOP_VK_TYPE(SUBMIT_INFO),
						  .commandBufferCount = 1,
						  .pCommandBuffers = &batch->head };
		*copy = *info;
		if (batch && batch->is_timed) {
			copy->pCommandBuffers = buffers;
			if (!batch->first_stamp)
				*buffers++ = batch->head;
			for (uint32_t i = 0; i < list.count; i++)
				*buffers++ = info->pCommandBuffers[i];
			if (!batch->last_stamp)
				*buffers++ = batch->tail;
			copy->commandBufferCount = (uint32_t)(buffers - copy->pCommandBuffers);
		}
		copy++;
	}

	VkFence submitted = hand_over(&submission, fence);
	return finish(&submission, fence,
		      api->QueueSubmit(handle, (uint32_t)(copy - copies), copies, submitted));
}

static VkCommandBufferSubmitInfo
info_of(VkCommandBuffer buffer)
{
	return (VkCommandBufferSubmitInfo){ GPUTOP_VK_TYPE(COMMAND_BUFFER_SUBMIT_INFO),
					    .commandBuffer = buffer };
}

/* A protected batch holds none of the layer's queries, so no head is ever submitted alone. */
static VkResult VKAPI_CALL
hook_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence)
{
	const struct gputop_vk_api *api = &gputop_vk_device_of(handle)->api;
	size_t size = sizeof(*infos) * count;
	struct submission submission;

	for (uint32_t i = 0; i < count; i++)
		size += (infos[i].commandBufferInfoCount + 2) * sizeof(VkCommandBufferSubmitInfo);

	VkSubmitInfo2 *copies = begin(&submission, handle, GPUTOP_VK_QueueSubmit2, size);
	if (!copies)
		return api->QueueSubmit2(handle, count, infos, fence);

	VkCommandBufferSubmitInfo *buffers = (VkCommandBufferSubmitInfo *)(copies + count);
	for (uint32_t index = 0; index < count; index++) {
		const VkSubmitInfo2 *info = &infos[index];

		copies[index] = *info;
		if (info->commandBufferInfoCount == 0)
			continue;

		struct buffer_list list = { (const char *)&info->pCommandBufferInfos->commandBuffer,
					    sizeof(*buffers), info->commandBufferInfoCount };
		const struct gputop_vk_batch *batch =
			add_batch(&submission, list, !(info->flags & VK_SUBMIT_PROTECTED_BIT));
		if (!batch || !batch->is_timed)
			continue;
		copies[index].pCommandBufferInfos = buffers;
		if (!batch->first_stamp)
			*buffers++ = info_of(batch->head);
		for (uint32_t i = 0; i < list.count; i++)
			*buffers++ = info->pCommandBufferInfos[i];
		if (!batch->last_stamp)
			*buffers++ = info_of(batch->tail);
		copies[index].commandBufferInfoCount =
			(uint32_t)(buffers - copies[index].pCommandBufferInfos);
	}

	VkFence submitted = hand_over(&submission, fence);
	return finish(&submission, fence, api->QueueSubmit2(handle, count, copies, submitted));
}

/* A queue's own label goes between its batches, as one with no work. */
void
gputop_vk_submit_label(VkQueue handle, enum gputop_vk_event_kind kind, uint16_t name)
{
	struct gputop_vk_queue *queue = gputop_vk_map_find(&gputop_vk_handles, (uintptr_t)handle);
	struct gputop_vk_event event = { (uint8_t)kind, .name = name, .recording = UINT32_MAX,
					 .cpu_ns = gputop_now_ns(), .stamp = GPUTOP_VK_NO_STAMP };
	const struct gputop_vk_trace trace = { .events = &event, .event_count = 1 };

	if (!queue)
		return;

	struct gputop_vk_device *device = queue->device;
	if (queue->is_shared)
		pthread_mutex_lock(&queue->order);
	gputop_vk_lock(device);

	if (!queue->is_used)
		first_use(queue);

	struct gputop_vk_batch *batch = gputop_vk_queue_take(queue, false);
	if (batch) {
		batch->is_label = true;
		gputop_vk_trace_append(&batch->trace, &trace);
		gputop_vk_queue_commit(queue, batch);
		queue->handed_over = queue->submitted;
	}
	if (device->frames.boundary == GPUTOP_VK_AT_LABEL)
		follow_boundary_label(queue, &trace);
	if (queue->has_ended_boundary) {
		struct gputop_vk_swap swap = gputop_vk_frames_begin_swap(device);

		gputop_vk_frames_end(device, &swap, gputop_now_ns(), NULL);
		queue->has_ended_boundary = false;
	}
	gputop_vk_unlock(device);
	if (queue->is_shared)
		pthread_mutex_unlock(&queue->order);
}

static void VKAPI_CALL
hook_GetDeviceQueue(VkDevice handle, uint32_t family, uint32_t index, VkQueue *queue)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);

	device->api.GetDeviceQueue(handle, family, index, queue);
	gputop_vk_queue_add(device, *queue, family, index, 0);
}

static void VKAPI_CALL
hook_GetDeviceQueue2(VkDevice handle, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
	struct gputop_vk_device *device = gputop_vk_device_of(handle);

	device->api.GetDeviceQueue2(handle, info, queue);
	gputop_vk_queue_add(device, *queue, info->queueFamilyIndex, info->queueIndex, info->flags);
}

const struct gputop_vk_hook gputop_vk_submit_hooks[] = {
	GPUTOP_VK_HOOK(GetDeviceQueue),
	GPUTOP_VK_HOOK(GetDeviceQueue2),
	GPUTOP_VK_HOOK(QueueSubmit),
	GPUTOP_VK_HOOK(QueueSubmit2),
	{ 0 },
};
