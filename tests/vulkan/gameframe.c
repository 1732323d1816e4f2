/*
 * A frame shaped like a game's, as the GL gameframe is: 20 passes, 2,000 draws, a change of
 * pipeline every 10 draws, and a small upload every 4. It prints the time of a frame.
 *
 *   -n N  frames (600)      -p N  passes (20)      -d N  draws (2000)      -x  in a window
 *   -s N  the side of a draw, in pixels (8: bound by the CPU)
 *   -g N  1: a label for each pass; 2: and one for each draw
 *   -t N  the floor: write a timestamp at pipeline stage N (8192 is the bottom) on either side of
 *         the frame and between its passes, and read them back
 *   -b N  1: a barrier before each pass; 2: subpass dependencies instead. Without either, no pass
 *         waits for another, as in the GL gameframe
 *   -i    run the frames again for each byte of input
 *
 * Material 5 loops 400 times for each pixel, material 2 loops 100 times, and the rest 10.
 */
#include "demo/vulkan/gpu.h"
#include "util/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Under callgrind it counts this thread's instructions after the warm-up. */
#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_START_INSTRUMENTATION
#define CALLGRIND_STOP_INSTRUMENTATION
#define CALLGRIND_TOGGLE_COLLECT
#endif

#define MATERIALS 8
#define RUN 10
#define TARGET_SIDE 512
#define MAX_PASSES 64
#define WARM_UP 50
#define UPLOADS (VULKAN_DATA_BYTES / VULKAN_BINDING_BYTES)

static int frames = 600, passes = 20, draws = 2000, side = 8, labels, stamp_stage, barriers;
static struct vulkan_screen screen = { .pass.size = 64 };
static struct vulkan_pass pass = { TARGET_SIDE };
static struct vulkan_target targets[MAX_PASSES];
static VkPipeline materials[MATERIALS];
static VkQueryPool stamps[VULKAN_FRAMES_IN_FLIGHT];

#define STAMP_FUNCTIONS(X)                                                                         \
	X(CmdWriteTimestamp)                                                                       \
	X(CreateQueryPool) X(DestroyQueryPool) X(GetQueryPoolResults) X(ResetQueryPool)
#define DEFINE(name) static PFN_vk##name vk##name;
STAMP_FUNCTIONS(DEFINE)

static void
make_stamps(void)
{
#define LOAD(name) vk##name = (PFN_vk##name)vkGetDeviceProcAddr(vulkan.device, "vk" #name);
	STAMP_FUNCTIONS(LOAD)
	for (uint32_t i = 0; i < VULKAN_FRAMES_IN_FLIGHT; i++) {
		VULKAN_MAKE(QueryPool, stamps[i], VULKAN_TYPE(QUERY_POOL_CREATE_INFO),
			    .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = passes + 2);
		vkResetQueryPool(vulkan.device, stamps[i], 0, passes + 2);
	}
}

static void
write_stamp(VkCommandBuffer commands, int index)
{
	if (stamp_stage)
		vkCmdWriteTimestamp(commands, stamp_stage, stamps[screen.slot], index);
}

/* Those of the slot's last frame, which is done. */
static void
read_stamps(void)
{
	uint64_t ticks[MAX_PASSES + 2];

	if (!stamp_stage)
		return;
	vkGetQueryPoolResults(vulkan.device, stamps[screen.slot], 0, passes + 2, sizeof(ticks),
			      ticks, sizeof(*ticks), VK_QUERY_RESULT_64_BIT);
	vkResetQueryPool(vulkan.device, stamps[screen.slot], 0, passes + 2);
}

static void
draw_pass(VkCommandBuffer commands, int first, int end)
{
	static uint32_t uploads;

	for (int draw = first; draw < end; draw++) {
		int material = draw / RUN % MATERIALS;
		float steps = material == 5 ? 400 : material == 2 ? 100 : 10;

		if (draw % RUN == 0 || draw == first)
			vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
					  materials[material]);
		if (draw % 4 == 0 || draw == first) {
			uint32_t offset = uploads++ % UPLOADS * VULKAN_BINDING_BYTES;

			memcpy((char *)vulkan.data + offset, (float[]){ (float)draw, 1, 1, 0 }, 16);
			vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
						vulkan.layout, 0, 1, &vulkan.set, 1, &offset);
		}
		if (labels == 2)
			vulkan_push_label(commands, "object");
		vulkan_draw(commands, (struct vulkan_values){ .steps = steps,
							      .side = (float)side / TARGET_SIDE });
		if (labels == 2)
			vulkan_pop_label(commands);
	}
}

static void
wait_for_earlier_work(VkCommandBuffer commands)
{
	const VkMemoryBarrier writes = { VULKAN_TYPE(MEMORY_BARRIER),
					 .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
					 .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT };

	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
			     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &writes, 0, NULL, 0, NULL);
}

static void
draw_frame(const VkCommandBuffer *buffers)
{
	vulkan_screen_begin(&screen);
	read_stamps();

	VkCommandBuffer commands = buffers[screen.slot];
	vulkan_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
	write_stamp(commands, 0);
	for (int i = 0; i < passes; i++) {
		char name[] = "pass a";

		name[5] = (char)('a' + i % 26);
		if (barriers == 1 || (barriers == 0 && i == 0))
			wait_for_earlier_work(commands);
		vulkan_push_label(commands, name);
		vulkan_begin_pass(commands, &pass, &targets[i], VK_SUBPASS_CONTENTS_INLINE);
		draw_pass(commands, draws * i / passes, draws * (i + 1) / passes);
		vkCmdEndRenderPass(commands);
		vulkan_pop_label(commands);
		write_stamp(commands, i + 1);
	}
	vulkan_begin_pass(commands, &screen.pass, &screen.targets[screen.image],
			  VK_SUBPASS_CONTENTS_INLINE);
	vkCmdEndRenderPass(commands);
	write_stamp(commands, passes + 1);
	VULKAN_CHECK(vkEndCommandBuffer(commands));
	vulkan_screen_submit(&screen, &commands, 1);
	vulkan_screen_present(&screen, 1);
}

static void
measure(const VkCommandBuffer *buffers)
{
	int warm_up = frames > WARM_UP ? WARM_UP : 0;
	int64_t start_ns = 0;

	for (int frame = 0; frame < frames; frame++) {
		if (frame == warm_up) {
			CALLGRIND_START_INSTRUMENTATION;
			CALLGRIND_TOGGLE_COLLECT;
			start_ns = gputop_now_ns();
		}
		draw_frame(buffers);
	}
	CALLGRIND_STOP_INSTRUMENTATION;
	VULKAN_CHECK(vkDeviceWaitIdle(vulkan.device));
	printf("frame_ms=%.5f", (double)(gputop_now_ns() - start_ns) / 1e6 / (frames - warm_up));

	char status[4096] = "";
	FILE *file = fopen("/proc/self/status", "re");
	if (file && fread(status, 1, sizeof(status) - 1, file) && strstr(status, "VmRSS:"))
		printf(" resident_kb=%d", atoi(strstr(status, "VmRSS:") + 6));
	if (file)
		fclose(file);
	putchar('\n');
	fflush(stdout);
}

int
main(int argc, char **argv)
{
	static const char letters[] = "npdsgtb";
	int *const values[] = { &frames, &passes, &draws, &side, &labels, &stamp_stage, &barriers };
	VkCommandBuffer buffers[VULKAN_FRAMES_IN_FLIGHT];
	bool has_window = false, repeats = false;

	for (int option; (option = getopt(argc, argv, "xin:p:d:s:g:t:b:")) != -1;) {
		if (option == '?')
			return 2;
		if (option == 'x')
			has_window = true;
		else if (option == 'i')
			repeats = true;
		else
			*values[strchr(letters, option) - letters] = atoi(optarg);
	}
	if (frames < 1 || passes < 1 || passes > MAX_PASSES)
		return 2;

	const VkPhysicalDeviceHostQueryResetFeatures host_reset = {
		VULKAN_TYPE(PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES), .hostQueryReset = true
	};
	vulkan_open(&(struct vulkan_setup){ stamp_stage ? VK_API_VERSION_1_2 : VK_API_VERSION_1_1,
					    has_window,
					    .features = stamp_stage ? &host_reset : NULL });
	if (stamp_stage)
		make_stamps();
	vulkan.has_labels = labels > 0;
	vulkan_screen_open(&screen, has_window);
	pass.is_unordered = barriers != 2;
	vulkan_make_pass(&pass);
	for (int i = 0; i < passes; i++)
		targets[i] = vulkan_make_target(&pass, VK_NULL_HANDLE);
	for (int i = 0; i < MATERIALS; i++) {
		char name[32];

		snprintf(name, sizeof(name), "material %d", i);
		materials[i] = vulkan_make_pipeline(&pass, VULKAN_BURNER, name);
	}
	for (uint32_t i = 0; i < VULKAN_FRAMES_IN_FLIGHT; i++)
		buffers[i] = vulkan_make_commands(vulkan.family, VK_COMMAND_BUFFER_LEVEL_PRIMARY);

	do
		measure(buffers);
	while (repeats && getchar() != EOF);
	vulkan_screen_close(&screen);
	vulkan_close();
	return 0;
}
