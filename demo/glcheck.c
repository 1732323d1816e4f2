/* gputop-glcheck glx|egl|gles|vulkan: shows a few empty frames, for `doctor` and `--counters list`.
 */
#include "demo/window.h"

#ifdef HAVE_DEMO_VULKAN
#include "demo/vulkan/gpu.h"
#endif

#include <string.h>

#define SIZE 64
#define FRAMES 16

static void
check_vulkan(void)
{
#ifdef HAVE_DEMO_VULKAN
	vulkan_open(&(struct vulkan_setup){ VK_API_VERSION_1_0 });

	VkCommandBuffer commands =
		vulkan_make_commands(vulkan.family, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	vulkan_begin(commands, 0);
	VULKAN_CHECK(vkEndCommandBuffer(commands));
	for (int i = 0; i < FRAMES; i++) {
		vulkan_submit(vulkan.queue, commands, VK_NULL_HANDLE);
		VULKAN_CHECK(vkQueueWaitIdle(vulkan.queue));
	}
	vulkan_close();
#else
	fail("built without its Vulkan test");
#endif
}

int
main(int argc, char **argv)
{
	if (argc != 2)
		fail("usage: gputop-glcheck glx|egl|gles|vulkan");
	if (strcmp(argv[1], "vulkan") == 0) {
		check_vulkan();
		return 0;
	}

	struct window window =
		strcmp(argv[1], "glx")
			? window_open_egl(SIZE, SIZE, strcmp(argv[1], "gles") ? 0 : 2)
			: window_open_glx(SIZE, SIZE, false, false);
	for (int i = 0; i < FRAMES; i++) {
		glClear(GL_COLOR_BUFFER_BIT);
		glFinish();
		window.swap();
	}
	return 0;
}
