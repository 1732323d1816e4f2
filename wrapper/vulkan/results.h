/* Gathers the batches of the oldest frame that waits for the GPU, and publishes it. */
#pragma once

#include "wrapper/vulkan/queues.h"
#include "wrapper/vulkan/spans.h"

#define GPUTOP_VK_MAX_WAITING_FRAMES 1024U
#define GPUTOP_VK_MAX_SHADER_TIMES 2048U

/* The work of each shader in each pass. */
struct gputop_vk_shader_times {
	uint32_t frames; /* since the last that had any */
	bool is_sampled;
	uint32_t count;
	struct gputop_shader_time_entry all[GPUTOP_VK_MAX_SHADER_TIMES];
	uint16_t places[2 * GPUTOP_VK_MAX_SHADER_TIMES]; /* a hash table of indexes into `all` */
	uint16_t placed_at[GPUTOP_VK_MAX_SHADER_TIMES];
};

struct gputop_vk_results {
	bool is_lost;
	uint64_t settled_frame;
	bool has_left_out[2 * GPUTOP_VK_MAX_WAITING_FRAMES]; /* by frame */

	/* Of the frame after `settled_frame`. */
	bool is_spoiled;
	bool has_untimed_queue;
	bool is_past_limit; /* of passes or shaders */
	bool has_counters, lacks_counters;
	uint32_t frames_without_counters; /* in a row, while they were wanted */
	uint64_t counters[GPUTOP_VK_STATISTICS];
	uint32_t pass_count;
	struct gputop_vk_spans spans;
	struct gputop_pass_entry passes[GPUTOP_MAX_FRAME_PASSES];
	struct gputop_vk_shader_times shaders;
};

/* All of these need the device's lock. */

/* Reads what the GPU has finished, and publishes the frames that are then complete. */
void gputop_vk_results_collect(struct gputop_vk_device *device);
/* The same, but it stops waiting for the rest. */
void gputop_vk_results_conclude(struct gputop_vk_device *device);

/* The frame in progress has work that is in no batch. */
void gputop_vk_results_leave_out(struct gputop_vk_device *device);
void gputop_vk_results_note_loss(struct gputop_vk_device *device);

/* passes.c: pairs a queue's events in the order in which they were submitted. */

/* `span` is NULL for a batch that was not timed. */
void gputop_vk_passes_add(struct gputop_vk_queue *queue, const struct gputop_vk_batch *batch,
			  const struct gputop_vk_span *span);
void gputop_vk_passes_publish(struct gputop_vk_device *device, uint64_t frame);
