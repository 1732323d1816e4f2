#include "demo/load.h"

#include "demo/scene.h"
#include "util/clock.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define IMAGE_SIZE 1024
/* Some drivers cut long shader loops short. */
#define MAX_SHADER_STEPS 2048
#define MAX_CALIBRATION_STEPS 32768

static unsigned char pixels[IMAGE_SIZE * IMAGE_SIZE * 4];
static GLuint image_target, image_texture, burner;
static double ms_per_step;
static void (*stall_display)(double ms);

double
now_ms(void)
{
	return (double)gputop_now_ns() / 1e6;
}

void
sleep_until_ms(double time_ms)
{
	struct timespec until = { (time_t)(time_ms / 1000), (long)(fmod(time_ms, 1000) * 1e6) };

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		continue;
}

static void
build_shaders(double ms)
{
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;) {
		char body[16384];
		/* The time makes each one new to the driver's cache. */
		int length = sprintf(body, "colour = vec4(at, %.6f, 1.0);", fmod(now_ms(), 1e4));

		for (int i = 0; i < 100; i++)
			length += sprintf(body + length,
					  "colour = sin(colour.yzwx * %d.5 + colour);", i);
		glDeleteProgram(scene_build_program(scene_fullscreen_vertices, body));
	}
}

static void
prepare_image(const struct window *window)
{
	(void)window;
	if (image_target)
		return;
	memset(pixels, 0x80, sizeof(pixels));
	image_target = scene_make_target(IMAGE_SIZE, IMAGE_SIZE, &image_texture);
	glClear(GL_COLOR_BUFFER_BIT);
}

static void
upload_textures(double ms)
{
	glBindTexture(GL_TEXTURE_2D, image_texture);
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;)
		glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, IMAGE_SIZE, IMAGE_SIZE, GL_RGBA,
				GL_UNSIGNED_BYTE, pixels);
}

static void
read_pixels_back(double ms)
{
	glBindFramebuffer(GL_FRAMEBUFFER, image_target);
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;)
		glReadPixels(0, 0, IMAGE_SIZE, IMAGE_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static void
draw_steps(double steps)
{
	int draws = (int)ceil(steps / MAX_SHADER_STEPS);

	glUseProgram(burner);
	glUniform2f(glGetUniformLocation(burner, "values"), (float)ceil(steps / draws), 0);
	while (draws--)
		glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void
wait_for_gpu(void)
{
	GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);

	glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 10 * GPUTOP_NS_PER_S);
	glDeleteSync(fence);
}

/* Finds how long the GPU takes for one step of a shader's loop over the whole window. */
static void
prepare_burner(const struct window *window)
{
	if (burner)
		return;
	burner = scene_build_program(
		scene_fullscreen_vertices,
		"vec2 z = at;"
		"for (float i = 0.0; i < values.x; i++) z = sin(z.yx * 1.7 + z);"
		"colour = vec4(z, 0.5, 0.004);");
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	glViewport(0, 0, window->width, window->height);
	draw_steps(1);
	wait_for_gpu();

	double taken_ms = 0;
	for (int steps = 4; taken_ms < 20 && steps <= MAX_CALIBRATION_STEPS; steps *= 2) {
		double start_ms = now_ms();

		draw_steps(steps);
		wait_for_gpu();
		taken_ms = now_ms() - start_ms;
		/* A simulated GPU takes no time at all. */
		ms_per_step = fmax(taken_ms, 5) / steps;
	}
}

static void
shade_pixels(double ms)
{
	draw_steps(ms / ms_per_step);
}

static void
shade_and_wait(double ms)
{
	for (double end_ms = now_ms() + ms; now_ms() < end_ms;) {
		shade_pixels(ms / 4);
		wait_for_gpu();
	}
}

/* Not inlined, so that `--cpu` has its name to show. */
static __attribute__((noinline)) void
simulate_physics(double ms)
{
	int64_t end_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) + (int64_t)(ms * 1e6);
	volatile double position = 1;

	while (gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
		for (int i = 0; i < 20000; i++)
			position = position * 0.999 + 0.001;
	}
}

static void
wait_for_disk(double ms)
{
	sleep_until_ms(now_ms() + ms);
}

static void
prepare_stall(const struct window *window)
{
	stall_display = window->stall_display;
	if (!stall_display)
		fail("a present hitch needs a window");
}

static void
hold_up_swap(double ms)
{
	stall_display(ms);
}

const struct load loads[] = {
	{ "shader", IN_SCENE, NULL, build_shaders },
	{ "upload", IN_SCENE, prepare_image, upload_textures },
	{ "readback", IN_SCENE, prepare_image, read_pixels_back },
	{ "sync", IN_POST, prepare_burner, shade_and_wait },
	{ "cpu", IN_SCENE, NULL, simulate_physics },
	{ "wait", IN_SCENE, NULL, wait_for_disk },
	{ "gpu", IN_POST, prepare_burner, shade_pixels },
	{ "present", BEFORE_SWAP, prepare_stall, hold_up_swap },
	{ 0 },
};

const struct load *
load_find(const char *name, size_t length)
{
	for (const struct load *load = loads; load->name; load++) {
		if (strlen(load->name) == length && !strncmp(load->name, name, length))
			return load;
	}
	return NULL;
}
