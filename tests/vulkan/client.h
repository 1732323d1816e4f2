/*
 * A Vulkan program with known answers. Its frame is the pass "shadow" (1 draw of the pipeline
 * "caster") and the pass "scene", which holds "opaque" (1 draw of "stone" and 3 of "water").
 * The options record and submit that frame in each way that Vulkan allows.
 */
#pragma once

#include "demo/vulkan/gpu.h"

/* clang-format off */
#define CLIENT_OPTIONS(X) \
	X(frames, "how many (20)") X(size, "of a side (32)") X(windows, "how many (0: offscreen)") \
	X(vsync, "present in FIFO mode") X(remake, "remake the swapchain after this frame") \
	X(no_labels, "use no labels") X(name_targets, "name the shadow's image") \
	X(gap_ms, "submit shadow, sleep this long, then submit scene") \
	X(semaphore, "submit scene before that sleep, held by a semaphore") \
	X(submit2, "use vkQueueSubmit2") X(dynamic, "use dynamic rendering") \
	X(suspend, "suspend scene, and resume it in another command buffer") \
	X(gap_label, "open the label \"resumed\" between those two") \
	X(hoard, "first record this many labelled command buffers, and keep them") \
	X(reuse, "record once") X(simultaneous, "record shadow for simultaneous use, and run it twice") \
	X(threads, "record opaque in this many secondary command buffers, each on a thread") \
	X(multiview, "draw shadow to two views, inside the label \"views\"") \
	X(span_label, "put the label \"world\" across the command buffers") \
	X(queue_label, "put the label \"world\" on the queue") \
	X(compute, "add the pass \"particles\", on a second queue if there is one") \
	X(device_group, "submit with a VkDeviceGroupSubmitInfo") \
	X(strange, "chain a structure that nobody knows to the device and each submission") \
	X(inspect, "print the pixels' hash, own statistics, features and functions") \
	X(backlog, "submit this many more batches in frame 5, all held by a semaphore") \
	X(compile_in, "in this frame, wait for a thread that takes 150 ms over a pipeline") \
	X(leak, "leak a 256 by 256 image in each frame") \
	X(mark_in, "insert the label \"level 2\" in this frame") \
	X(lose_in, "in this frame, write 1 to the file that $LOSE names")
/* clang-format on */

extern struct options {
#define CLIENT_MEMBER(name, help) uint32_t name;
	CLIENT_OPTIONS(CLIENT_MEMBER)
} options;

/* clang-format off */
#define CLIENT_FUNCTIONS(X) \
	X(CmdBeginQuery) X(CmdBeginRendering) X(CmdDispatch) X(CmdEndQuery) X(CmdEndRendering) \
	X(CmdExecuteCommands) X(CmdInsertDebugUtilsLabelEXT) X(CmdResetQueryPool) \
	X(CreateComputePipelines) X(CreateQueryPool) X(DestroyQueryPool) X(GetQueryPoolResults) \
	X(QueueBeginDebugUtilsLabelEXT) X(QueueEndDebugUtilsLabelEXT) X(QueueSubmit2) \
	X(SignalSemaphore)
/* clang-format on */
CLIENT_FUNCTIONS(VULKAN_DECLARE)

#define MAX_THREADS 8U

struct recording {
	VkCommandBuffer shadow, scene, resumed, compute, opaque[MAX_THREADS];
	VkSemaphore computed;
	bool is_recorded;
};

/* recording.c */
extern struct vulkan_pass shadow_pass;
extern struct vulkan_target shadow_target;
extern VkQueryPool statistics; /* with --inspect: around shadow, a query for each slot */

VkPipeline build_compute_pipeline(const VkAllocationCallbacks *allocator);
void prepare_scene(const struct vulkan_screen *screen);
void record_frame(struct recording *recording, const struct vulkan_screen *screen, uint32_t frame);
