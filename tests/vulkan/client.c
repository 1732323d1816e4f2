/* usage: client [OPTION[=NUMBER]]... */
#include "tests/vulkan/client.h"

#include "demo/window.h"
#include "util/clock.h"
#include "util/hash.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFINE(name) PFN_vk##name vk##name;
CLIENT_FUNCTIONS(DEFINE)

#define MAX_WINDOWS 2U
#define UNKNOWN_STRUCTURE ((VkStructureType)1000999000)

struct options options = { .frames = 20, .size = 32 };

static struct vulkan_screen screens[MAX_WINDOWS];
static uint32_t screen_count;
static VkSemaphore timeline;
static uint64_t timeline_value;

/* Constant, so that a layer which wrote to them would crash. */
static const VkPhysicalDeviceVulkan13Features vulkan13 = {
	VULKAN_TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), .synchronization2 = VK_TRUE,
	.dynamicRendering = VK_TRUE
};
static const VkPhysicalDeviceVulkan12Features vulkan12 = {
	VULKAN_TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), (void *)&vulkan13,
	.timelineSemaphore = VK_TRUE
};
static const VkPhysicalDeviceVulkan11Features vulkan11 = {
	VULKAN_TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), (void *)&vulkan12, .multiview = VK_TRUE
};
static const VkBaseInStructure strange_features = { UNKNOWN_STRUCTURE, (const void *)&vulkan11 };
static const VkPhysicalDeviceFeatures2 features[] = {
	{ VULKAN_TYPE(PHYSICAL_DEVICE_FEATURES_2), (void *)&vulkan11 },
	{ VULKAN_TYPE(PHYSICAL_DEVICE_FEATURES_2), (void *)&strange_features },
	{ VULKAN_TYPE(PHYSICAL_DEVICE_FEATURES_2),
	  (void *)&vulkan11,
	  { .pipelineStatisticsQuery = VK_TRUE } },
};

static void
parse(const char *argument)
{
#define ROW(name, help) { #name, help, &options.name },
	static const struct {
		const char *name, *help;
		uint32_t *value;
	} rows[] = { CLIENT_OPTIONS(ROW) };
	size_t length = strcspn(argument, "=");

	for (size_t i = 0; i < GPUTOP_COUNT(rows); i++) {
		if (strlen(rows[i].name) == length && !strncmp(rows[i].name, argument, length)) {
			*rows[i].value =
				argument[length] ? (uint32_t)atoi(argument + length + 1) : 1;
			return;
		}
	}
	for (size_t i = 0; i < GPUTOP_COUNT(rows); i++)
		fprintf(stderr, "  %-14s%s\n", rows[i].name, rows[i].help);
	fail("those are the options");
}

/* One batch, which can wait for the next value of the timeline. */
static void
submit(const VkCommandBuffer *commands, uint32_t count, bool is_held, VkFence fence)
{
	const uint64_t value = timeline_value + 1;
	const uint32_t masks[] = { 1, 1, 1, 1 }, index = 0;
	const VkTimelineSemaphoreSubmitInfo values = { VULKAN_TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
						       .waitSemaphoreValueCount = is_held,
						       .pWaitSemaphoreValues = &value };
	const VkDeviceGroupSubmitInfo group = {
		VULKAN_TYPE(DEVICE_GROUP_SUBMIT_INFO), &values, is_held, &index, count, masks
	};
	const VkBaseInStructure strange = { UNKNOWN_STRUCTURE, (const void *)&values };
	const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
	VkSubmitInfo info = {
		VULKAN_TYPE(SUBMIT_INFO), &values, is_held, &timeline, &stage, count, commands
	};

	if (options.device_group || options.strange)
		info.pNext = options.strange ? (const void *)&strange : &group;
	if (!options.submit2) {
		VULKAN_CHECK(vkQueueSubmit(vulkan.queue, 1, &info, fence));
		return;
	}

	VkCommandBufferSubmitInfo buffers[GPUTOP_COUNT(masks)];
	const VkSemaphoreSubmitInfo wait = { VULKAN_TYPE(SEMAPHORE_SUBMIT_INFO),
					     .semaphore = timeline, .value = value,
					     .stageMask = stage };
	const VkSubmitInfo2 info2 = { VULKAN_TYPE(SUBMIT_INFO_2), .waitSemaphoreInfoCount = is_held,
				      .pWaitSemaphoreInfos = &wait, .commandBufferInfoCount = count,
				      .pCommandBufferInfos = buffers };
	for (uint32_t i = 0; i < count; i++)
		buffers[i] = (VkCommandBufferSubmitInfo){ VULKAN_TYPE(COMMAND_BUFFER_SUBMIT_INFO),
							  .commandBuffer = commands[i] };
	VULKAN_CHECK(vkQueueSubmit2(vulkan.queue, 1, &info2, fence));
}

static void
release_held(void)
{
	const VkSemaphoreSignalInfo info = { VULKAN_TYPE(SEMAPHORE_SIGNAL_INFO),
					     .semaphore = timeline, .value = ++timeline_value };

	VULKAN_CHECK(vkSignalSemaphore(vulkan.device, &info));
}

static void
submit_backlog(void)
{
	VkCommandBuffer empty =
		vulkan_make_commands(vulkan.family, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

	vulkan_begin(empty, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
	VULKAN_CHECK(vkEndCommandBuffer(empty));
	for (uint32_t i = 0; i < options.backlog; i++)
		submit(&empty, 1, true, VK_NULL_HANDLE);
	release_held();
}

static void
submit_compute(const struct recording *recording)
{
	const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	const VkSubmitInfo work = { VULKAN_TYPE(SUBMIT_INFO), .commandBufferCount = 1,
				    .pCommandBuffers = &recording->compute,
				    .signalSemaphoreCount = 1,
				    .pSignalSemaphores = &recording->computed };
	const VkSubmitInfo join = { VULKAN_TYPE(SUBMIT_INFO), NULL, 1, &recording->computed,
				    &stage };
	VULKAN_CHECK(vkQueueSubmit(vulkan.second_queue, 1, &work, VK_NULL_HANDLE));
	VULKAN_CHECK(vkQueueSubmit(vulkan.queue, 1, &join, VK_NULL_HANDLE));
}

static void
submit_frame(const struct recording *recording, const struct vulkan_screen *screen)
{
	const VkDebugUtilsLabelEXT world = { VULKAN_TYPE(DEBUG_UTILS_LABEL_EXT),
					     .pLabelName = "world" };
	VkCommandBuffer list[4] = { recording->shadow, recording->shadow };
	uint32_t count = options.simultaneous ? 2 : 1;

	if (options.queue_label)
		vkQueueBeginDebugUtilsLabelEXT(vulkan.queue, &world);
	if (options.compute)
		submit_compute(recording);
	if (options.gap_ms) {
		submit(list, count, false, VK_NULL_HANDLE);
		count = 0;
		usleep(options.semaphore ? 0 : options.gap_ms * 1000);
	}
	list[count++] = recording->scene;
	if (options.suspend)
		list[count++] = recording->resumed;
	if (screen->window)
		vulkan_screen_submit(screen, list, count);
	else
		submit(list, count, options.semaphore, screen->fences[screen->slot]);
	if (options.semaphore) {
		usleep(options.gap_ms * 1000);
		release_held();
	}
	if (options.queue_label)
		vkQueueEndDebugUtilsLabelEXT(vulkan.queue);
}

static void *
allocate_slowly(void *is_first, size_t size, size_t alignment, VkSystemAllocationScope scope)
{
	(void)scope;
	usleep(*(bool *)is_first ? 150000 : 0);
	*(bool *)is_first = false;
	return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void *
reallocate(void *is_first, void *memory, size_t size, size_t alignment,
	   VkSystemAllocationScope scope)
{
	(void)is_first, (void)alignment, (void)scope;
	return realloc(memory, size);
}

static void
release(void *is_first, void *memory)
{
	(void)is_first;
	free(memory);
}

/* Its allocator makes this one call slow, on any driver. */
static void *
compile(void *unused)
{
	bool is_first = true;
	const VkAllocationCallbacks slow = { &is_first, allocate_slowly, reallocate, release };
	VkPipeline pipeline = build_compute_pipeline(&slow);

	vulkan_name(VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "lava");
	vkDestroyPipeline(vulkan.device, pipeline, &slow);
	return unused;
}

static void
misbehave(uint32_t frame)
{
	static struct vulkan_pass canvas = { 256, .is_dynamic = true };
	pthread_t thread;

	if (frame == options.compile_in && pthread_create(&thread, NULL, compile, NULL) == 0)
		pthread_join(thread, NULL);
	if (frame == 5 && options.backlog)
		submit_backlog();
	if (options.leak) {
		vulkan_make_pass(&canvas);
		vulkan_make_target(&canvas, VK_NULL_HANDLE);
	}

	FILE *file =
		frame == options.lose_in && getenv("LOSE") ? fopen(getenv("LOSE"), "we") : NULL;
	if (file) {
		fputs("1\n", file);
		fclose(file);
	}
}

static void
print_pixels(const struct vulkan_pass *pass, const struct vulkan_target *target)
{
	VkCommandBuffer commands =
		vulkan_make_commands(vulkan.family, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	size_t size = (size_t)pass->size * pass->size * 4;
	void *pixels;

	vulkan_begin(commands, 0);
	vulkan_copy_pixels(commands, pass, target, vulkan_make_buffer(size, &pixels));
	VULKAN_CHECK(vkEndCommandBuffer(commands));
	vulkan_submit(vulkan.queue, commands, VK_NULL_HANDLE);
	VULKAN_CHECK(vkQueueWaitIdle(vulkan.queue));
	printf("pixels %016" PRIx64 "\n", gputop_hash(GPUTOP_HASH_START, pixels, size));
}

static void
inspect(void)
{
	static const char *const functions[] = { "vkResetQueryPoolEXT",
						 "vkGetCalibratedTimestampsEXT",
						 "vkQueueSubmit2KHR",
						 "vkQueuePresentKHR",
						 "vkCmdDrawMeshTasksEXT",
						 "vkNoSuchFunction",
						 "vkCmdDraw" };
	uint64_t vertices;

	print_pixels(&shadow_pass, &shadow_target);
	print_pixels(&screens->pass, &screens->targets[0]);
	VULKAN_CHECK(vkGetQueryPoolResults(vulkan.device, statistics, 0, 1, sizeof(vertices),
					   &vertices, sizeof(vertices), VK_QUERY_RESULT_64_BIT));
	printf("vertices %" PRIu64 "\n", vertices);
	for (size_t i = 0; i < GPUTOP_COUNT(functions); i++)
		printf("%s %d\n", functions[i],
		       vkGetDeviceProcAddr(vulkan.device, functions[i]) != NULL);
}

static void
set_up(void)
{
	const VkSemaphoreTypeCreateInfo counting = { VULKAN_TYPE(SEMAPHORE_TYPE_CREATE_INFO),
						     .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE };

	vulkan_open(&(struct vulkan_setup){ VK_API_VERSION_1_3, options.windows, options.compute,
					    &features[options.inspect ? 2 : options.strange] });
	vulkan.has_labels = !options.no_labels;
#define LOAD(name) vk##name = (PFN_vk##name)vulkan.get_function(vulkan.instance, "vk" #name);
	CLIENT_FUNCTIONS(LOAD)
	if (options.semaphore || options.backlog)
		VULKAN_MAKE(Semaphore, timeline, VULKAN_TYPE(SEMAPHORE_CREATE_INFO), &counting);

	screen_count = options.windows ? options.windows : 1;
	for (uint32_t i = 0; i < screen_count; i++) {
		screens[i].pass =
			(struct vulkan_pass){ options.size, .is_dynamic = options.dynamic };
		screens[i].vsync = options.vsync;
		vulkan_screen_open(&screens[i], options.windows);
	}
	prepare_scene(screens);
	for (uint32_t i = 0; i < options.hoard; i++) {
		VkCommandBuffer kept =
			vulkan_make_commands(vulkan.family, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

		vulkan_begin(kept, 0);
		vulkan_push_label(kept, "kept");
		vulkan_pop_label(kept);
		VULKAN_CHECK(vkEndCommandBuffer(kept));
	}
}

int
main(int argc, char **argv)
{
	static struct recording recordings[MAX_WINDOWS][VULKAN_FRAMES_IN_FLIGHT][VULKAN_MAX_IMAGES];

	while (--argc)
		parse(*++argv);
	if (options.windows > MAX_WINDOWS || options.threads > MAX_THREADS)
		fail("too many windows or threads");
	options.dynamic |= options.suspend;
	set_up();

	for (uint32_t frame = 1; frame <= options.frames; frame++) {
		for (uint32_t i = 0; i < screen_count; i++) {
			vulkan_screen_begin(&screens[i]);
			misbehave(frame);

			struct recording *recording =
				&recordings[i][screens[i].slot][screens[i].image];
			record_frame(recording, &screens[i], frame);
			submit_frame(recording, &screens[i]);
		}
		vulkan_screen_present(screens, screen_count);
		if (frame == options.remake)
			vulkan_screen_remake(screens);
	}
	if (options.inspect)
		inspect();
	for (uint32_t i = 0; i < screen_count; i++)
		vulkan_screen_close(&screens[i]);
	VULKAN_CHECK(vkDeviceWaitIdle(vulkan.device));
	vulkan_close();
	return 0;
}
