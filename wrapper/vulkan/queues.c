#include "wrapper/vulkan/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* VK_DEVICE_QUEUE_CREATE_INTERNALLY_SYNCHRONIZED_BIT_KHR, which is newer than some headers. */
#define QUEUE_IS_SHARED 0x4U
/* A fence can take a submission of its own, so it waits until batches hold this much memory. */
#define WEIGHT_PER_FENCE 64U
#define OWN_COMMANDS_WEIGHT 4U
#define EVENTS_PER_WEIGHT 32U

bool
gputop_vk_can_time(const struct gputop_vk_device *device, uint32_t family)
{
	if (family >= device->family_count || device->is_group ||
	    !device->families[family].timestampValidBits || !(device->clock.tick_ns > 0))
		return false;

	/* A queue that only transfers can write timestamps, but neither reset nor copy them. */
	VkQueueFlags able = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT |
			    (device->queries.uses_host ? VK_QUEUE_TRANSFER_BIT : 0);
	return device->families[family].queueFlags & able;
}

void
gputop_vk_queue_add(struct gputop_vk_device *device, VkQueue handle, uint32_t family,
		    uint32_t index, VkDeviceQueueCreateFlags flags)
{
	struct gputop_vk_queue *queue = NULL;

	gputop_vk_lock(device);
	if (handle && !gputop_vk_map_find(&gputop_vk_handles, (uintptr_t)handle))
		queue = calloc(1, sizeof(*queue));
	if (queue) {
		queue->device = device;
		queue->handle = handle;
		queue->family = family;
		queue->index = index;
		queue->name = GPUTOP_NO_NAME;
		queue->is_shared = flags & QUEUE_IS_SHARED;
		if (gputop_vk_can_time(device, family))
			queue->bits = device->families[family].timestampValidBits;
		pthread_mutex_init(&queue->order, NULL);

		struct gputop_vk_queue **last = &device->queues;
		while (*last)
			last = &(*last)->next;
		*last = queue;
		gputop_vk_map_add(&gputop_vk_handles, (uintptr_t)handle, queue);
	}
	gputop_vk_unlock(device);
}

void
gputop_vk_queue_set_label(uint64_t handle, const char *label)
{
	struct gputop_vk_queue *queue =
		handle ? gputop_vk_map_find(&gputop_vk_handles, handle) : NULL;

	if (!queue)
		return;
	gputop_vk_lock(queue->device);
	snprintf(queue->label, sizeof(queue->label), "%s", label ? label : "");
	queue->name = GPUTOP_NO_NAME;
	gputop_vk_unlock(queue->device);
}

static const char *
kind_of(const struct gputop_vk_queue *queue)
{
	VkQueueFlags flags =
		queue->device->families[queue->family % GPUTOP_VK_MAX_FAMILIES].queueFlags;

	if (flags & VK_QUEUE_GRAPHICS_BIT)
		return "graphics";
	if (flags & VK_QUEUE_COMPUTE_BIT)
		return "compute";
	if (flags & VK_QUEUE_VIDEO_DECODE_BIT_KHR)
		return "video";
	return "transfer";
}

uint16_t
gputop_vk_queue_name(struct gputop_vk_queue *queue)
{
	char name[32];

	if (queue->name == GPUTOP_NO_NAME) {
		snprintf(name, sizeof(name), "%s queue %u", kind_of(queue), queue->index);
		queue->name =
			(uint16_t)gputop_output_name(&queue->device->writer.output,
						     *queue->label ? queue->label : name, SIZE_MAX);
	}
	return queue->name;
}

VkFence
gputop_vk_queue_due_fence(struct gputop_vk_queue *queue)
{
	const struct gputop_vk_api *api = &queue->device->api;
	const VkFenceCreateInfo info = { GPUTOP_VK_TYPE(FENCE_CREATE_INFO) };

	if (queue->unfenced_weight < WEIGHT_PER_FENCE || queue->fence_count == GPUTOP_VK_MAX_FENCES)
		return VK_NULL_HANDLE;

	VkFence *fence = &queue->fences[queue->fence_count].handle;
	if (!*fence && api->CreateFence(api->device, &info, NULL, fence) != VK_SUCCESS)
		*fence = VK_NULL_HANDLE;
	return *fence;
}

void
gputop_vk_queue_fenced(struct gputop_vk_queue *queue)
{
	queue->fences[queue->fence_count++].batch = queue->submitted;
	queue->unfenced_weight = 0;
}

/* One that is done is the next to be used: NVIDIA's driver can take 0.5 ms to make another. */
static void
poll_fences(struct gputop_vk_queue *queue)
{
	const struct gputop_vk_api *api = &queue->device->api;

	while (queue->fence_count > 0) {
		VkFence oldest = queue->fences->handle;

		if (api->GetFenceStatus(api->device, oldest) != VK_SUCCESS ||
		    api->ResetFences(api->device, 1, &oldest) != VK_SUCCESS)
			return;
		queue->finished = queue->fences->batch;
		queue->fence_count--;
		memmove(queue->fences, queue->fences + 1,
			queue->fence_count * sizeof(*queue->fences));
		queue->fences[queue->fence_count].handle = oldest;
	}
}

/* A result does not prove that its command buffer has finished: only a fence does. */
static void
reclaim(struct gputop_vk_queue *queue)
{
	uint64_t before = queue->finished;

	poll_fences(queue);
	if (queue->finished != before)
		gputop_vk_results_collect(queue->device);

	while (queue->oldest && queue->oldest != queue->unadded &&
	       queue->oldest->number <= queue->finished) {
		struct gputop_vk_batch *batch = queue->oldest;

		queue->oldest = batch->next;
		gputop_vk_trace_clear(&batch->trace, &queue->device->queries);
		batch->next = queue->spare;
		queue->spare = batch;
	}
}

struct gputop_vk_batch *
gputop_vk_queue_take(struct gputop_vk_queue *queue, bool ignores_limit)
{
	if (!queue->spare)
		reclaim(queue);

	struct gputop_vk_batch *batch = queue->spare;
	if (batch) {
		queue->spare = batch->next;
	} else if (queue->batch_count < GPUTOP_VK_MAX_BATCHES || ignores_limit) {
		batch = calloc(1, sizeof(*batch));
		queue->batch_count += batch != NULL;
	}
	if (!batch) {
		/* A fence is the only way out, and these may all have come since the last. */
		queue->unfenced_weight += queue->fence_count == 0 ? WEIGHT_PER_FENCE : 0;
		queue->has_gap = true;
		return NULL;
	}
	batch->frame = queue->device->writer.record.frame + 1;
	batch->is_timed = batch->is_spoiled = batch->is_stale = false;
	batch->is_label = batch->has_counters = false;
	batch->first_stamp = batch->last_stamp = 0;
	batch->follows_gap = queue->has_gap;
	queue->has_gap = false;
	return batch;
}

void
gputop_vk_queue_commit(struct gputop_vk_queue *queue, struct gputop_vk_batch *batch)
{
	batch->next = NULL;
	batch->number = ++queue->submitted;
	*(queue->oldest ? &queue->newest->next : &queue->oldest) = batch;
	queue->newest = batch;
	if (!queue->unread)
		queue->unread = batch;
	if (!queue->unadded)
		queue->unadded = batch;
	queue->unfenced_weight +=
		(batch->first_stamp && batch->last_stamp ? 1 : OWN_COMMANDS_WEIGHT) +
		batch->trace.event_count / EVENTS_PER_WEIGHT;
}

static void
free_batches(struct gputop_vk_batch *batch)
{
	for (struct gputop_vk_batch *next; batch; batch = next) {
		next = batch->next;
		free(batch->trace.events);
		free(batch->trace.runs);
		free(batch);
	}
}

void
gputop_vk_queues_free(struct gputop_vk_device *device)
{
	const struct gputop_vk_api *api = &device->api;

	for (struct gputop_vk_queue *queue = device->queues, *next; queue; queue = next) {
		next = queue->next;
		gputop_vk_map_remove(&gputop_vk_handles, (uintptr_t)queue->handle);
		for (uint32_t i = 0; i < GPUTOP_VK_MAX_FENCES; i++) {
			if (queue->fences[i].handle)
				api->DestroyFence(api->device, queue->fences[i].handle, NULL);
		}
		if (queue->pool)
			api->DestroyCommandPool(api->device, queue->pool, NULL);
		free_batches(queue->oldest);
		free_batches(queue->spare);
		free(queue);
	}
}
