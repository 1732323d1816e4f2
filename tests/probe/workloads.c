/* What real programs do and a demo does not. On the simulated GPU, a draw takes a millisecond. */
#include "tests/probe/scenario.h"

#include "protocol/channel.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define FRAMES 20
#define STALL_MS 150

static void
draws(int count)
{
	while (count-- > 0)
		draw(3);
}

static void
push(const char *word, int number)
{
	char name[32];

	snprintf(name, sizeof(name), "%s %d", word, number);
	glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
}

/* As a GtkGLArea or a QOpenGLWidget draws. */
static void
scene_in_second_context(struct surface *surface)
{
	play_frames(surface, 1, 3);

	struct surface scene = surface_open(surface->options);
	for (int frame = 0; frame < FRAMES; frame++) {
		surface_bind(&scene);
		draws(5);
		glFlush();
		surface_bind(surface);
		play_frames(surface, 1, 3);
	}
	/* Work that reaches the viewer late counts in a later frame. */
	sleep_ms(300);
	play_frames(surface, 1, 3);
}

static sem_t loaded;

static void *
load_and_idle(void *surface)
{
	struct surface loader = surface_open(((struct surface *)surface)->options);

	(void)loader;
	for (int i = 0; i < 3; i++)
		make_compute_program();
	sem_post(&loaded);
	for (;;)
		pause();
	return NULL;
}

static void
idle_loader(struct surface *surface)
{
	pthread_t thread;

	sem_init(&loaded, 0, 0);
	play_frames(surface, FRAMES / 2, 3);
	if (pthread_create(&thread, NULL, load_and_idle, surface) != 0)
		die("cannot start a thread");
	sem_wait(&loaded);
	sleep_ms(100);
	play_frames(surface, FRAMES / 2, 3);
}

/* As GTK does, before any frame. */
static void
shaders_in_first_context(struct surface *surface)
{
	for (int i = 0; i < 5; i++)
		make_compute_program();

	struct surface window = surface_open(surface->options);
	play_frames(&window, FRAMES, 3);
}

static void
swaps_then_finishes(struct surface *surface)
{
	play_frames(surface, FRAMES, 3);
	for (int frame = 0; frame < 50; frame++) {
		draws(2);
		glFinish();
	}
}

static void
finishes_then_is_killed(__attribute__((unused)) struct surface *surface)
{
	for (int frame = 0; frame < 10; frame++) {
		draws(1);
		glFinish();
	}
	raise(SIGKILL);
}

static void
flushes_between_swaps(struct surface *surface)
{
	for (int frame = 0; frame < FRAMES; frame++) {
		for (int part = 0; part < 70; part++) {
			draws(1);
			glFlush();
		}
		surface_swap(surface);
	}
}

static void
numbered_groups(struct surface *surface)
{
	for (int frame = 1; frame <= 2 * FRAMES; frame++) {
		push("Frame", frame);
		push("tick", 1000 + frame);
		glPopDebugGroup();
		for (int cascade = 0; cascade < 2; cascade++) {
			push("cascade", cascade);
			draws(1 + cascade);
			glPopDebugGroup();
		}
		glPopDebugGroup();
		surface_swap(surface);
	}
}

/* Most of these groups go untimed. Some overflow the stack, and one outlasts its frame. */
static void
crowded_groups(struct surface *surface)
{
	GLint places;

	glGetIntegerv(GL_MAX_DEBUG_GROUP_STACK_DEPTH, &places);
	for (int frame = 1; frame <= 3 * FRAMES; frame++) {
		push("scene", 1);
		for (int object = 0; object < 1000; object++) {
			int depth = object == 500 ? places : 2;

			for (int i = 0; i < depth; i++)
				push("part", 1);
			if (frame == 2 * FRAMES && object == 700)
				surface_swap(surface);
			for (int i = 0; i < depth && i < places - 2; i++)
				glPopDebugGroup();
		}
		draws(2);
		glPopDebugGroup();
		push("menu", 1);
		draws(3);
		glPopDebugGroup();
		surface_swap(surface);
	}
	while (glGetError() != GL_NO_ERROR)
		continue;
}

static void
equal_canvases(struct surface *surface)
{
	GLuint canvases[3];

	for (int i = 0; i < 3; i++)
		canvases[i] = make_framebuffer(24, 16, GL_RGBA8);
	for (int frame = 0; frame < FRAMES; frame++) {
		for (int i = 0; i < 3; i++) {
			glBindFramebuffer(GL_FRAMEBUFFER, canvases[i]);
			draws(i == 1 ? 5 : 1);
		}
		glBindFramebuffer(GL_FRAMEBUFFER, 0);
		surface_swap(surface);
	}
}

static void *slow_page;
static const struct gputop_channel_header *channel;

static void
find_channel(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512];

	while (maps && fgets(line, sizeof(line), maps)) {
		const struct gputop_channel_header *header = (void *)strtoul(line, NULL, 16);

		if (strstr(line, GPUTOP_CHANNEL_NAME) &&
		    header->layout.kind == GPUTOP_CHANNEL_FRAMES)
			channel = header;
	}
	if (!channel)
		die("a stall needs gputop");
	fclose(maps);
}

/* An untimed call's stall shows by the viewer's heartbeat, and a busy viewer can be late. */
static void
fault_slowly(__attribute__((unused)) int number)
{
	uint32_t heartbeat = channel->heartbeat;

	sleep_ms(STALL_MS);
	while (channel->heartbeat - heartbeat < 2)
		sleep_ms(1);
	mprotect(slow_page, 1, PROT_READ);
}

/* The next call to read this memory stalls, inside the driver. */
static const void *
slow_memory(void)
{
	find_channel();
	slow_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = fault_slowly }, NULL);
	return slow_page;
}

/* Its calls come too fast to time them all. */
static void
stall_in_small_upload(struct surface *surface)
{
	static const char data[16];
	GLuint buffer;

	glGenBuffers(1, &buffer);
	glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
	glBufferData(GL_COPY_WRITE_BUFFER, sizeof(data), NULL, GL_DYNAMIC_DRAW);
	for (int frame = 1; frame <= 100; frame++) {
		for (int i = 0; i < 2000; i++)
			glBufferSubData(GL_COPY_WRITE_BUFFER, 0, sizeof(data),
					frame == 60 && i == 777 ? slow_memory() : data);
		play_frames(surface, 1, 3);
	}
}

static void
stall_in_draw(struct surface *surface)
{
	for (int frame = 1; frame <= 100; frame++) {
		if (frame == 60)
			glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, slow_memory());
		play_frames(surface, 1, 3);
	}
}

/* Shows 100 frames, and as many again for each line of input. It prints a line before it reads. */
static void
on_request(struct surface *surface)
{
	do {
		for (int frame = 0; frame < 100; frame++) {
			sleep_ms(5);
			play_frames(surface, 1, 3);
		}
		puts("waiting");
	} while (getchar() != EOF);
}

GLuint
link_labelled(const char *label, bool is_separable, const char *vertex, const char *fragment)
{
	GLuint program = glCreateProgram();

	glProgramParameteri(program, GL_PROGRAM_SEPARABLE, is_separable);
	if (vertex)
		glAttachShader(program, compile_shader(GL_VERTEX_SHADER, vertex));
	if (fragment)
		glAttachShader(program, compile_shader(GL_FRAGMENT_SHADER, fragment));
	glLinkProgram(program);
	glObjectLabel(GL_PROGRAM, program, -1, label);
	return program;
}

static const char vertex_source[] = "void main() { gl_Position = vec4(gl_VertexID & 1, "
				    "gl_VertexID >> 1, 0, 1); }";

static void
stall_in_first_draw(struct surface *surface)
{
	GLuint late = link_labelled("late", false, vertex_source,
				    "out vec4 color; void main() { color = vec4(0.25); }");

	play_frames(surface, 59, 3);
	glUseProgram(late);
	glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, slow_memory());
	play_frames(surface, 41, 3);
}

static void
kinds_of_shader(struct surface *surface)
{
	GLuint water = link_labelled("water", false, vertex_source,
				     "out vec4 color; void main() { color = vec4(0.5); }");
	GLuint particles = make_compute_program(), pipeline;

	glObjectLabel(GL_PROGRAM, particles, -1, "particles");
	glGenProgramPipelines(1, &pipeline);
	glBindProgramPipeline(pipeline);
	glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT,
			   link_labelled("corner", true, vertex_source, NULL));
	glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT,
			   link_labelled("grey", true, NULL,
					 "out vec4 color; void main() { color = vec4(0.75); }"));
	glObjectLabel(GL_PROGRAM_PIPELINE, pipeline, -1, "separate");
	for (int frame = 0; frame < FRAMES; frame++) {
		glUseProgram(water);
		draws(3);
		glUseProgram(particles);
		glDispatchCompute(1, 1, 1);
		glUseProgram(0);
		glBindProgramPipeline(pipeline);
		draws(2);
		glBindProgramPipeline(0);
		draws(1);
		glUseProgram(water);
		glDrawArraysInstanced(GL_TRIANGLES, 0, 3, 7);
		glBindTexture(GL_TEXTURE_2D, 0);
		surface_swap(surface);
	}
}

/* The first run's binary is kept in a file, as Mesa does not give the same bytes each time. */
static GLuint
through_binary(GLuint program, const char *path)
{
	static char binary[1 << 20];
	GLuint copy = glCreateProgram();
	GLsizei length = 0;
	GLenum format = 0;
	GLint linked = 0;

	glGetProgramBinary(program, sizeof(binary), &length, &format, binary);
	glDeleteProgram(program);

	FILE *file = fopen(path, "a+");
	if (!file)
		die("cannot open the file of a program binary");
	size_t kept = fread(binary, 1, sizeof(binary), file);
	length = (GLsizei)(kept ? kept : fwrite(binary, 1, (size_t)length, file));
	fclose(file);
	glProgramBinary(copy, format, binary, length);
	glGetProgramiv(copy, GL_LINK_STATUS, &linked);
	if (!linked)
		die("the driver took no program binary");
	return copy;
}

static GLuint
make_stage(GLenum type, const char *body)
{
	return glCreateShaderProgramv(type, 2, (const char *[]){ "#version 150\n", body });
}

/*
 * Draws 1, 2, 4, 8 and 16 times: with two binaries, two pipelines and no shader. With $SHIFTED,
 * every object has another number.
 */
static void
unlabelled_shaders(struct surface *surface)
{
	static const char *const fragments[] = {
		"out vec4 color; void main() { color = vec4(0.125); }",
		"out vec4 color; void main() { color = vec4(0.375); }",
	};
	GLuint binaries[2], pipelines[2];

	if (getenv("SHIFTED")) {
		glCreateProgram();
		glGenProgramPipelines(1, pipelines);
	}
	glGenProgramPipelines(2, pipelines);
	for (int i = 0; i < 2; i++) {
		binaries[i] = through_binary(link_labelled("", false, vertex_source, fragments[i]),
					     i ? "second.bin" : "first.bin");
		glUseProgramStages(pipelines[i], GL_VERTEX_SHADER_BIT,
				   make_stage(GL_VERTEX_SHADER, vertex_source));
		glUseProgramStages(pipelines[i], GL_FRAGMENT_SHADER_BIT,
				   make_stage(GL_FRAGMENT_SHADER, fragments[i]));
	}
	for (int frame = 0; frame < FRAMES; frame++) {
		for (int i = 0; i < 5; i++) {
			glUseProgram(i < 2 ? binaries[i] : 0);
			glBindProgramPipeline(i == 2 || i == 3 ? pipelines[i - 2] : 0);
			draws((1 << i) - 1);
			observe(surface);
		}
		surface_swap(surface);
	}
}

static void
markers_and_errors(struct surface *surface)
{
	/* The program wants none of them for itself. */
	print_messages("heard");
	glEnable(GL_DEBUG_OUTPUT);
	glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_FALSE);
	for (int frame = 1; frame <= FRAMES; frame++) {
		if (frame == 5)
			glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 1,
					     GL_DEBUG_SEVERITY_NOTIFICATION, 10,
					     "boss fight begins");
		if (frame > 17) {
			glEnable(0xdead);
			printf("error %x\n", glGetError());
		}
		play_frames(surface, 1, 3);
	}
}

const struct scenario workloads[] = {
	{ "scene-in-second-context", scene_in_second_context },
	{ "idle-loader", idle_loader },
	{ "shaders-in-first-context", shaders_in_first_context },
	{ "swaps-then-finishes", swaps_then_finishes },
	{ "finishes-then-is-killed", finishes_then_is_killed },
	{ "flushes-between-swaps", flushes_between_swaps },
	{ "numbered-groups", numbered_groups },
	{ "crowded-groups", crowded_groups },
	{ "equal-canvases", equal_canvases },
	{ "stall-in-small-upload", stall_in_small_upload },
	{ "stall-in-draw", stall_in_draw, .needs_compatibility = true },
	{ "stall-in-first-draw", stall_in_first_draw, .needs_compatibility = true },
	{ "on-request", on_request },
	{ "unlabelled-shaders", unlabelled_shaders, .needs_compatibility = true },
	{ "kinds-of-shader", kinds_of_shader, .needs_compatibility = true },
	{ "markers-and-errors", markers_and_errors },
	{ 0 },
};
