/* The demo's scene, and its loads, in Vulkan. */
#include "demo/scene.h"
#include "demo/vulkan/gpu.h"
#include "demo/x11.h"

#include <math.h>

#define SHADOW_SIZE 128
#define IMAGE_SIZE 1024
#define OBJECTS 3
#define ALLOCATION_BYTES (64U << 20)

static struct vulkan_screen screen;
static struct vulkan_pass shadow_pass = { SHADOW_SIZE }, image_pass = { IMAGE_SIZE }, spare_pass;
static struct vulkan_target shadow_target, image_target, spare_target;
static VkPipeline caster, terrain, object, vignette, burner, spare_burner;
static VkCommandBuffer frames[VULKAN_FRAMES_IN_FLIGHT], commands, spare;
static VkBuffer pixels;
static VkFence fence;
static bool is_begun;
static double ms_per_step;

static void
build_pipelines(double ms)
{
	/* The time makes each one new to the driver's cache. */
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;)
		vkDestroyPipeline(vulkan.device,
				  vulkan_build_pipeline(&screen.pass, VULKAN_BURNER,
							(float)fmod(now_ms(), 1e4)),
				  NULL);
}

/* An upload is a copy by the program, which Vulkan sees only as it allocates and maps. */
static void
allocate_memory(double ms)
{
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;) {
		VkDeviceMemory memory =
			vulkan_allocate((VkMemoryRequirements){ ALLOCATION_BYTES, 0, ~0U },
					VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT);
		void *mapped;

		VULKAN_CHECK(vkMapMemory(vulkan.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
		vkFreeMemory(vulkan.device, memory, NULL);
	}
}

static void
run_spare(void)
{
	VULKAN_CHECK(vkEndCommandBuffer(spare));
	vulkan_submit(vulkan.queue, spare, fence);
	vulkan_wait(fence);
}

static void
prepare_image(const struct window *window)
{
	void *mapped;

	(void)window;
	vulkan_make_pass(&image_pass);
	image_target = vulkan_make_target(&image_pass, VK_NULL_HANDLE);
	pixels = vulkan_make_buffer((VkDeviceSize)IMAGE_SIZE * IMAGE_SIZE * 4, &mapped);
}

static void
read_pixels_back(double ms)
{
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;) {
		vulkan_begin(spare, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
		vulkan_begin_pass(spare, &image_pass, &image_target, VK_SUBPASS_CONTENTS_INLINE);
		vkCmdEndRenderPass(spare);
		for (int i = 0; i < 8; i++)
			vulkan_copy_pixels(spare, &image_pass, &image_target, pixels);
		run_spare();
	}
}

static void
draw_steps(VkCommandBuffer into, VkPipeline pipeline, double steps)
{
	int draws = (int)ceil(steps / LOAD_MAX_SHADER_STEPS);
	const struct vulkan_values values = { .steps = (float)ceil(steps / draws), .side = 1 };

	vulkan_bind(into, pipeline);
	while (draws--)
		vulkan_draw(into, values);
}

static void
draw_steps_and_wait(double steps)
{
	vulkan_begin(spare, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
	vulkan_begin_pass(spare, &spare_pass, &spare_target, VK_SUBPASS_CONTENTS_INLINE);
	draw_steps(spare, spare_burner, steps);
	vkCmdEndRenderPass(spare);
	run_spare();
}

static void
prepare_burner(const struct window *window)
{
	if (burner)
		return;
	spare_pass.size = (uint32_t)window->width;
	vulkan_make_pass(&spare_pass);
	spare_target = vulkan_make_target(&spare_pass, VK_NULL_HANDLE);
	spare_burner = vulkan_make_pipeline(&spare_pass, VULKAN_BURNER, "burner");
	burner = vulkan_make_pipeline(&screen.pass, VULKAN_BURNER, "burner");
	ms_per_step = load_time_step(draw_steps_and_wait);
}

static void
shade_pixels(double ms)
{
	draw_steps(commands, burner, ms / ms_per_step);
}

static void
shade_and_wait(double ms)
{
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;)
		draw_steps_and_wait(ms / 4 / ms_per_step);
}

static bool
swap(void)
{
	VULKAN_CHECK(vkEndCommandBuffer(commands));
	vulkan_screen_submit(&screen, &commands, 1);
	/* Offscreen the wait ends the frame, so it comes at once. */
	is_begun = !screen.window;
	if (is_begun)
		vulkan_screen_begin(&screen);
	return vulkan_screen_present(&screen, 1);
}

static struct window
open_scene(const struct scene_options *options)
{
	bool has_window = !options->offscreen;

	vulkan_open(&(struct vulkan_setup){ VK_API_VERSION_1_0, has_window });
	screen.pass.size = (uint32_t)options->size;
	screen.vsync = options->vsync;
	vulkan_screen_open(&screen, has_window);
	vulkan_make_pass(&shadow_pass);
	shadow_target = vulkan_make_target(&shadow_pass, VK_NULL_HANDLE);
	caster = vulkan_make_pipeline(&shadow_pass, VULKAN_OBJECT, "object");
	terrain = vulkan_make_pipeline(&screen.pass, VULKAN_TERRAIN, "terrain");
	object = vulkan_make_pipeline(&screen.pass, VULKAN_OBJECT, "object");
	vignette = vulkan_make_pipeline(&screen.pass, VULKAN_VIGNETTE, "vignette");
	for (uint32_t i = 0; i < VULKAN_FRAMES_IN_FLIGHT; i++)
		frames[i] = vulkan_make_commands(vulkan.family, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	spare = vulkan_make_commands(vulkan.family, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
	fence = vulkan_make_fence(false);
	return (struct window){ options->size, options->size, !has_window, swap,
				has_window ? x11_stall : NULL };
}

static void
draw_triangles(const char *label, VkPipeline pipeline, int count, double seconds)
{
	if (label)
		vulkan_push_label(commands, label);
	vulkan_bind(commands, pipeline);
	for (int i = 0; i < count; i++)
		vulkan_draw(commands,
			    (struct vulkan_values){ (float)seconds, (float)i, .side = 1 });
	if (label)
		vulkan_pop_label(commands);
}

static void
draw_scene(double seconds, void (*in_scene)(void), void (*in_post)(void))
{
	if (!is_begun)
		vulkan_screen_begin(&screen);
	commands = frames[screen.slot];
	vulkan_begin(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);

	vulkan_push_label(commands, "shadows");
	vulkan_begin_pass(commands, &shadow_pass, &shadow_target, VK_SUBPASS_CONTENTS_INLINE);
	draw_triangles(NULL, caster, OBJECTS, seconds);
	vkCmdEndRenderPass(commands);
	vulkan_pop_label(commands);

	vulkan_begin_pass(commands, &screen.pass, &screen.targets[screen.image],
			  VK_SUBPASS_CONTENTS_INLINE);
	vulkan_push_label(commands, "scene");
	in_scene();
	draw_triangles("terrain", terrain, 1, seconds);
	draw_triangles("objects", object, OBJECTS, seconds);
	vulkan_pop_label(commands);

	vulkan_push_label(commands, "post");
	draw_triangles(NULL, vignette, 1, seconds);
	in_post();
	vulkan_pop_label(commands);
	vkCmdEndRenderPass(commands);
}

static void
close_scene(void)
{
	vulkan_screen_close(&screen);
	vulkan_close();
}

const struct scene vulkan_scene = {
	.open = open_scene,
	.draw = draw_scene,
	.close = close_scene,
	.work = {
		[LOAD_SHADER] = { NULL, build_pipelines },
		[LOAD_UPLOAD] = { NULL, allocate_memory },
		[LOAD_READBACK] = { prepare_image, read_pixels_back },
		[LOAD_SYNC] = { prepare_burner, shade_and_wait },
		[LOAD_GPU] = { prepare_burner, shade_pixels },
	},
};
