/* What ends a frame, and what happens there. */
#pragma once

#include "wrapper/core/frame_writer.h"
#include "wrapper/vulkan/calls.h"
#include "wrapper/vulkan/objects.h"

enum gputop_vk_boundary {
	GPUTOP_VK_AT_PRESENT,
	GPUTOP_VK_AT_WAIT, /* for the GPU, with a submission since the last one */
	GPUTOP_VK_AT_SUBMIT,
	GPUTOP_VK_AT_LABEL, /* the submission that ends it */
};

struct gputop_vk_frames {
	/* These do not change once the device is made. */
	enum gputop_vk_boundary boundary;
	bool is_auto;
	uint16_t label;

	bool has_work;
	bool has_had_work;
	atomic_bool is_muted; /* the GL probe reports these frames */
	bool has_had_overlay, has_explained_overlay;
	bool has_present_mode;
	VkPresentModeKHR present_mode;
	uint64_t mode_window;
	int32_t default_counter_set;
	uint32_t draws, dispatches;
	/* Of the latest submission, if it copies an image to a buffer. */
	VkQueue readback_queue;
	VkFence readback_fence;

	/* These can be read without the lock. */
	atomic_uint count;
	atomic_uint ledger_count; /* how many of them the ledger knows of */
};

/* A call that may end the frame, as it began. */
struct gputop_vk_swap {
	int64_t begin_ns;
	int64_t cpu_before_ns;
};

void gputop_vk_frames_start(struct gputop_vk_device *device);
/* Publishes all that is still owed, as the device goes. */
void gputop_vk_frames_conclude(struct gputop_vk_device *device);

/* The rest need the device's lock. */

struct gputop_vk_swap gputop_vk_frames_begin_swap(struct gputop_vk_device *device);

/* `swapchain` is NULL for a frame that was not presented. */
void gputop_vk_frames_end(struct gputop_vk_device *device, const struct gputop_vk_swap *swap,
			  int64_t end_ns, const struct gputop_vk_swapchain *swapchain);

/* What is done about once a second, at `writer.next_check_in_ns`. */
void gputop_vk_frames_check_in(struct gputop_vk_device *device, int64_t now_ns);
