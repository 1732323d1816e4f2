/* The timed calls of the frame in progress, by function and thread. */
#pragma once

#include "protocol/frame_records.h"
#include "protocol/object_records.h"
#include "util/clock.h"

#include <stdbool.h>

/* clang-format off */
#define GPUTOP_VK_TIMED(X) \
	X(CreateGraphicsPipelines, SHADER) X(CreateComputePipelines, SHADER) \
	X(CreateRayTracingPipelinesKHR, SHADER) X(CreateShaderModule, SHADER) \
	X(CreateShadersEXT, SHADER) \
	X(AllocateMemory, ALLOCATE) X(FreeMemory, ALLOCATE) X(MapMemory, ALLOCATE) \
	X(MapMemory2, ALLOCATE) \
	X(WaitForFences, SYNC) X(WaitSemaphores, SYNC) X(QueueWaitIdle, SYNC) \
	X(DeviceWaitIdle, SYNC) X(GetQueryPoolResults, SYNC) \
	X(AcquireNextImageKHR, ACQUIRE) X(AcquireNextImage2KHR, ACQUIRE) \
	X(WaitForPresentKHR, ACQUIRE) X(QueuePresentKHR, ACQUIRE) \
	X(CreateSwapchainKHR, DRIVER) X(QueueSubmit, DRIVER) X(QueueSubmit2, DRIVER)
/* clang-format on */

enum gputop_vk_timed {
#define GPUTOP_VK_TIMED_VALUE(name, call_class) GPUTOP_VK_##name,
	GPUTOP_VK_TIMED(GPUTOP_VK_TIMED_VALUE)
	/* Waits for a copy of an image. */
	GPUTOP_VK_READ_BY_FENCE,
	GPUTOP_VK_READ_BY_IDLE,
	GPUTOP_VK_TIMED_COUNT
};

#define GPUTOP_VK_MAX_FRAME_CALLS 256U
/* A call that takes this long is worth naming the object of. */
#define GPUTOP_VK_SLOW_CALL_NS (GPUTOP_NS_PER_MS / 2)

struct gputop_vk_calls {
	uint32_t count;
	struct gputop_call_entry totals[GPUTOP_VK_MAX_FRAME_CALLS]; /* `name` is the function */
	uint32_t named, with_object;                                /* by function, a bit */
	uint16_t names[GPUTOP_VK_TIMED_COUNT];
	/* What each function's slowest call worked on. */
	struct gputop_vk_call_object {
		int64_t call_ns;
		uint64_t handle;
		char text[GPUTOP_OBJECT_TEXT_BYTES];
	} objects[GPUTOP_VK_TIMED_COUNT];
};

_Static_assert(GPUTOP_VK_TIMED_COUNT <= 32, "a bit for each");

struct gputop_vk_call {
	enum gputop_vk_timed function;
	int64_t begin_ns, end_ns;
	int64_t bytes; /* or GPUTOP_UNKNOWN */
	/* Optional, for a slow call. */
	uint64_t handle;
	const char *object;
};

struct gputop_vk_device;

static inline struct gputop_vk_call
gputop_vk_call_begin(enum gputop_vk_timed function)
{
	return (struct gputop_vk_call){ function, gputop_now_ns(), .bytes = GPUTOP_UNKNOWN };
}

/* Notes the call's end. Returns whether it was slow. */
static inline bool
gputop_vk_call_end(struct gputop_vk_call *call)
{
	call->end_ns = gputop_now_ns();
	return call->end_ns - call->begin_ns >= GPUTOP_VK_SLOW_CALL_NS;
}

/* These two take the device's lock. The second also ends the call, and returns `result`. */
void gputop_vk_calls_record(struct gputop_vk_device *device, const struct gputop_vk_call *call);
int gputop_vk_calls_finish(struct gputop_vk_device *device, struct gputop_vk_call *call,
			   int result);

/* The rest need it held. */
void gputop_vk_calls_add(struct gputop_vk_device *device, const struct gputop_vk_call *call);

/* A program names an object just after it makes it. */
void gputop_vk_calls_rename(struct gputop_vk_calls *calls, uint64_t handle, const char *object);

/* Publishes the totals as those of the frame that is ending, and starts again. */
void gputop_vk_calls_publish(struct gputop_vk_device *device);
