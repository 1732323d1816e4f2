/*
 * A queue's batches in flight. Each has a timestamp on either side. Where its command buffers lack
 * one, the layer adds one of its own: a head or a tail. A batch is submitted, then read when its
 * results are there, then added to its frame, and at last used again, once a fence has shown that
 * the GPU is done with it.
 *
 * All of this needs the device's lock, unless it says otherwise.
 */
#pragma once

#include "protocol/frame_records.h"
#include "wrapper/vulkan/commands.h"

#include <pthread.h>

#define GPUTOP_VK_MAX_BATCHES 512U
#define GPUTOP_VK_MAX_FENCES 32U

struct gputop_vk_batch {
	struct gputop_vk_batch *next;
	uint64_t frame;
	uint64_t number; /* in its queue */
	int64_t submitted_ns;
	struct gputop_vk_trace trace;
	bool is_timed;
	bool is_spoiled; /* it has work whose time is not known */
	bool is_stale;   /* its command buffers ran again before their results were read */
	bool follows_gap;
	bool is_label; /* of the queue itself, with no work */
	/* From its command buffers, in place of the head's and the tail's; or 0. */
	uint64_t first_stamp, last_stamp;

	/* Once it is read. */
	bool has_counters;
	uint64_t begin_ticks, end_ticks;
	uint64_t counters[GPUTOP_VK_STATISTICS];

	/* These last from one use to the next. */
	struct gputop_vk_run stamps;
	VkCommandBuffer head, tail;
	bool is_reusable; /* they hold nothing for any other queries */
	bool tail_is_simultaneous;
};

/* A label or render pass that has begun on a queue. */
struct gputop_vk_open_pass {
	struct gputop_vk_event begin;
	uint32_t index;   /* in the frame's passes, or GPUTOP_VK_NO_PASS */
	int64_t since_ns; /* on the queue's busy clock */
};
#define GPUTOP_VK_NO_PASS UINT32_MAX

struct gputop_vk_queue {
	struct gputop_vk_device *device;
	struct gputop_vk_queue *next;
	VkQueue handle;
	uint32_t family, index;
	uint32_t bits; /* of its timestamps; 0 if the layer cannot have any */
	/* The program may submit from several threads at once, so the order is kept with a lock. */
	bool is_shared;
	pthread_mutex_t order;

	bool is_used;
	bool has_explained_simultaneous;
	uint32_t lane;
	char label[64];
	uint16_t name; /* or GPUTOP_NO_NAME, until it is needed */

	/* In order of submission. Each cursor is NULL when no batch is left for it. */
	struct gputop_vk_batch *oldest, *unadded, *unread, *newest, *spare;
	uint32_t batch_count; /* ever made */
	uint64_t submitted, handed_over,
		finished; /* the last to be committed, given to the driver, run */
	bool has_gap;     /* a batch was left out */
	VkCommandPool pool;
	struct gputop_vk_run last_stamps;

	uint32_t unfenced_weight;
	uint32_t fence_count; /* that are submitted. They come first, oldest first. */
	struct {
		VkFence handle;
		uint64_t batch;
	} fences[GPUTOP_VK_MAX_FENCES];

	/* Labels as they are submitted, for --frame group:NAME. */
	uint32_t submitted_depth, boundary_depth;
	bool has_ended_boundary;

	/* Passes as their batches are added. The clock runs only inside batches. */
	int64_t busy_ns;
	uint32_t depth;
	struct gputop_vk_open_pass open[GPUTOP_MAX_PASS_DEPTH];
};

/* Can the layer time a queue family's work? It needs no lock. */
bool gputop_vk_can_time(const struct gputop_vk_device *device, uint32_t family);

/* Makes a command buffer of the layer's own, and its pool, unless they exist. */
bool gputop_vk_make_commands(const struct gputop_vk_device *device, uint32_t family,
			     VkCommandPool *pool, VkCommandBuffer *buffer);

/* These three take the lock. */
void gputop_vk_queue_add(struct gputop_vk_device *device, VkQueue handle, uint32_t family,
			 uint32_t index, VkDeviceQueueCreateFlags flags);
void gputop_vk_queue_set_label(uint64_t handle, const char *label);
void gputop_vk_submit_label(VkQueue handle, enum gputop_vk_event_kind kind, uint16_t name);

uint16_t gputop_vk_queue_name(struct gputop_vk_queue *queue);

/* Returns an empty batch, or NULL if there are too many. Commit it before taking another. */
struct gputop_vk_batch *gputop_vk_queue_take(struct gputop_vk_queue *queue, bool ignores_limit);

/* Resets its queries and records its head and tail. Returns false if those cannot be used. */
bool gputop_vk_batch_prepare(struct gputop_vk_queue *queue, struct gputop_vk_batch *batch,
			     bool ends_simultaneous);
void gputop_vk_queue_commit(struct gputop_vk_queue *queue, struct gputop_vk_batch *batch);

/* Returns a fence to submit if one is due. Call gputop_vk_queue_fenced() if it was submitted. */
VkFence gputop_vk_queue_due_fence(struct gputop_vk_queue *queue);
void gputop_vk_queue_fenced(struct gputop_vk_queue *queue);

/* Reads the batches whose results are there. */
void gputop_vk_queue_read(struct gputop_vk_queue *queue);
/* Stops waiting for the oldest batch that is unread. */
void gputop_vk_queue_give_up(struct gputop_vk_queue *queue);

/* The GPU must be idle. */
void gputop_vk_queues_free(struct gputop_vk_device *device);
