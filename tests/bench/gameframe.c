/*
 * A frame shaped like a game's, whose costs are known: passes to targets of one size, runs of ten
 * draws with each of eight materials, and a small upload for every fourth draw. Material 5 loops
 * 400 times for each pixel, material 2 loops 100 times, and the others 10.
 */
#include "tests/loader/glbench/target.h"
#include "util/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#else
#define CALLGRIND_START_INSTRUMENTATION
#define CALLGRIND_ZERO_STATS
#endif

enum {
	MATERIALS = 8,
	RUN = 10,
	TARGET_SIDE = 512,
	MAX_PASSES = 512,
	IN_FLIGHT = 3
};

static const char usage[] =
	"usage: gameframe [OPTION]...\n"
	"  -x          a GLX window, not an EGL pbuffer\n"
	"  -z SIDE     of either (64)\n"
	"  -n FRAMES (600)   -p PASSES (20)   -d DRAWS (2000)\n"
	"  -s SIDE     of each draw in pixels: 8 is bound by the CPU, and 128 by a real GPU\n"
	"  -g 1|2      a debug group for each pass; 2 adds one for each draw\n"
	"  -o MATERIAL leaves out its draws; the time saved is its true cost\n"
	"  -t          a timestamp of its own between passes: the least that a profiler needs\n"
	"  -i          measures again for each character on its input\n"
	"  -w FRAMES   of warm-up before those (30)   -W MS   and this long at least";

static struct {
	enum platform platform;
	int frames, passes, draws, side, groups, omitted, warm_up_frames, warm_up_ms, window;
	bool stamps, repeats;
} options = { PLATFORM_EGL_PBUFFER, 600, 20, 2000, 8, 0, -1, 30, 0, 64 };

static GLuint materials[MATERIALS], framebuffers[MAX_PASSES];
static GLuint queries[IN_FLIGHT][MAX_PASSES + 1];
static unsigned frame_count;

static void
attach(GLuint program, GLenum stage, const char *source)
{
	GLuint shader = glCreateShader(stage);

	glShaderSource(shader, 1, &source, NULL);
	glCompileShader(shader);
	glAttachShader(program, shader);
}

static GLuint
make_material(int number)
{
	GLuint program = glCreateProgram();
	char text[400];

	attach(program, GL_VERTEX_SHADER,
	       "#version 330\n"
	       "uniform float size;\n"
	       "void main() {\n"
	       "  gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * size - 1.0, 0, 1);\n"
	       "}\n");
	snprintf(text, sizeof(text),
		 "#version 330\n"
		 "layout(std140) uniform Object { vec4 tint; };\n"
		 "out vec4 colour;\n"
		 "void main() {\n"
		 "  float a = gl_FragCoord.x + %d.0;\n"
		 "  for (int i = 0; i < %d; i++) a = sin(a) + gl_FragCoord.y;\n"
		 "  colour = tint * a;\n"
		 "}\n",
		 number,
		 number == 5   ? 400
		 : number == 2 ? 100
			       : 10);
	attach(program, GL_FRAGMENT_SHADER, text);
	glLinkProgram(program);
	snprintf(text, sizeof(text), "material %d", number);
	glObjectLabel(GL_PROGRAM, program, -1, text);
	return program;
}

static void
load(void)
{
	GLuint texture, buffer;

	for (int i = 0; i < MATERIALS; i++)
		materials[i] = make_material(i);
	glGenFramebuffers(options.passes, framebuffers);
	for (int i = 0; i < options.passes; i++) {
		glGenTextures(1, &texture);
		glBindTexture(GL_TEXTURE_2D, texture);
		glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, TARGET_SIDE, TARGET_SIDE);
		glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[i]);
		glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture,
				       0);
	}
	for (int i = 0; options.stamps && i < IN_FLIGHT; i++)
		glGenQueries(options.passes + 1, queries[i]);
	glGenBuffers(1, &buffer);
	glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
	glBufferData(GL_UNIFORM_BUFFER, 16, NULL, GL_DYNAMIC_DRAW);
}

static inline void
draw_object(int number)
{
	int material = number / RUN % MATERIALS;

	if (material == options.omitted)
		return;
	if (number % RUN == 0)
		glUseProgram(materials[material]);
	if (number % 4 == 0)
		glBufferSubData(GL_UNIFORM_BUFFER, 0, 16, (float[]){ (float)number, 1, 1, 1 });
	if (options.groups == 2)
		glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "object");
	glUniform1f(0, 2.0F * (float)options.side / TARGET_SIDE);
	glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
	if (options.groups == 2)
		glPopDebugGroup();
}

static inline void
stamp(int pass)
{
	if (options.stamps)
		glQueryCounter(queries[frame_count % IN_FLIGHT][pass], GL_TIMESTAMP);
}

/* The benchmark counts the instructions inside this, by its name. */
static __attribute__((noinline)) void
draw_frame(void)
{
	char name[32];

	for (int pass = 0, number = 0; pass < options.passes; pass++) {
		snprintf(name, sizeof(name), "pass %d", pass);
		if (options.groups)
			glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
		glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[pass]);
		stamp(pass);
		glViewport(0, 0, TARGET_SIDE, TARGET_SIDE);
		glClear(GL_COLOR_BUFFER_BIT);
		for (; number < options.draws * (pass + 1) / options.passes; number++)
			draw_object(number);
		if (options.groups)
			glPopDebugGroup();
	}
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	glClear(GL_COLOR_BUFFER_BIT);
	stamp(options.passes);
}

static void
play_frame(const struct target *target)
{
	static GLsync fences[IN_FLIGHT];
	GLsync *fence = &fences[++frame_count % IN_FLIGHT];
	GLuint64 time;

	if (*fence) {
		glClientWaitSync(*fence, GL_SYNC_FLUSH_COMMANDS_BIT, GL_TIMEOUT_IGNORED);
		glDeleteSync(*fence);
		for (int i = 0; options.stamps && i <= options.passes; i++)
			glGetQueryObjectui64v(queries[frame_count % IN_FLIGHT][i], GL_QUERY_RESULT,
					      &time);
	}
	draw_frame();
	*fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
	target_swap(target);
}

static void
read_options(int argc, char **argv)
{
	int *const numbers[128] = {
		['n'] = &options.frames,         ['p'] = &options.passes,
		['d'] = &options.draws,          ['s'] = &options.side,
		['g'] = &options.groups,         ['o'] = &options.omitted,
		['w'] = &options.warm_up_frames, ['W'] = &options.warm_up_ms,
		['z'] = &options.window,
	};

	for (int option; (option = getopt(argc, argv, "xtin:p:d:s:g:o:w:W:z:")) != -1;) {
		if (option == 'x')
			options.platform = PLATFORM_GLX;
		else if (option == 't')
			options.stamps = true;
		else if (option == 'i')
			options.repeats = true;
		else if (numbers[option])
			*numbers[option] = (int)strtol(optarg, NULL, 10);
		else
			die(usage);
	}
	if (options.frames < 1 || options.passes < 1 || options.passes > MAX_PASSES)
		die(usage);
}

static int
compare_times(const void *one, const void *other)
{
	int64_t first = *(const int64_t *)one, second = *(const int64_t *)other;

	return (first > second) - (first < second);
}

static void
measure(const struct target *target, int64_t *frame_ns)
{
	int64_t begin_ns = gputop_now_ns(), last_ns = begin_ns;

	for (int i = 0; i < options.frames; i++) {
		play_frame(target);
		frame_ns[i] = gputop_now_ns() - last_ns;
		last_ns += frame_ns[i];
	}
	glFinish();

	double mean_ms = (double)(gputop_now_ns() - begin_ns) / options.frames / 1e6;
	qsort(frame_ns, (size_t)options.frames, sizeof(*frame_ns), compare_times);

	/* The first decile: other work on the machine slows many frames by half. */
	int64_t quick_ns = frame_ns[options.frames / 10];
	printf("frame_ms=%.5f quick_ms=%.5f renderer: %s\n", mean_ms, (double)quick_ns / 1e6,
	       glGetString(GL_RENDERER));
	fflush(stdout);
}

/* The frame leaves the window black, so anything else there is an overlay. */
static void
count_lit_pixels(const struct target *target)
{
	XImage *image = XGetImage(target->x, target->window, 0, 0, options.window, options.window,
				  0xffffff, ZPixmap);
	int count = 0;

	for (int i = 0; image && i < options.window * options.window; i++)
		count += XGetPixel(image, i % options.window, i / options.window) != 0;
	printf("lit_pixels=%d\n", count);
}

int
main(int argc, char **argv)
{
	read_options(argc, argv);

	struct target target = target_open(options.platform, options.window);
	int64_t *frame_ns = calloc((size_t)options.frames, sizeof(*frame_ns));
	if (!frame_ns)
		die("too many frames");
	load();

	/* Valgrind's first frames are ten times slower, and so can afford more detail. */
	CALLGRIND_START_INSTRUMENTATION;
	int64_t warm_ns = gputop_now_ns() + options.warm_up_ms * GPUTOP_NS_PER_MS;
	for (int i = 0; i < options.warm_up_frames || gputop_now_ns() < warm_ns; i++)
		play_frame(&target);
	glFinish();

	CALLGRIND_ZERO_STATS;
	do
		measure(&target, frame_ns);
	while (options.repeats && getchar() != EOF);
	if (options.platform == PLATFORM_GLX)
		count_lit_pixels(&target);
	free(frame_ns);
	return glGetError() != GL_NO_ERROR;
}
