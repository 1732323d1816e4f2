/* Frames with a known make-up. On the simulated GPU, each draw takes exactly a millisecond. */
#include "tests/probe/scenario.h"

#include <stdio.h>

#define FRAMES 20

static void
draws(int count)
{
	while (count-- > 0)
		draw(3);
}

static void
push(const char *name)
{
	glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
}

static void
groups(struct surface *surface)
{
	push("level"); /* it stays open from frame to frame */
	for (int frame = 0; frame < FRAMES; frame++) {
		draws(1);
		glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 7, "shadows, and not this");
		draws(2);
		glFlush();
		draws(1);
		glPopDebugGroup();
		push("scene");
		push("empty");
		spin_ms(2);
		glPopDebugGroup();
		push("water");
		draws(4);
		glPopDebugGroup();
		draws(1);
		glPopDebugGroup();
		surface_swap(surface);
	}
	glPopDebugGroup();
}

/* Mesa lacks EXT_debug_marker, so libepoxy would refuse these. The calls do nothing there. */
static void
markers(struct surface *surface)
{
	PFNGLPUSHGROUPMARKEREXTPROC push_marker =
		(PFNGLPUSHGROUPMARKEREXTPROC)eglGetProcAddress("glPushGroupMarkerEXT");
	PFNGLPOPGROUPMARKEREXTPROC pop_marker = eglGetProcAddress("glPopGroupMarkerEXT");

	for (int frame = 0; frame < FRAMES; frame++) {
		push_marker(0, "world");
		draws(2);
		push_marker(3, "skybox");
		draws(1);
		pop_marker();
		pop_marker();
		pop_marker(); /* one too many is ignored */
		surface_swap(surface);
	}
}

static void
targets(struct surface *surface)
{
	GLuint compute = make_compute_program();
	GLuint shadow = make_framebuffer(32, 16, GL_DEPTH_COMPONENT24);
	GLuint plain = make_framebuffer(128, 96, GL_RGBA8);
	GLuint labelled = make_framebuffer(16, 16, GL_RGBA8);
	GLint program;

	glGetIntegerv(GL_CURRENT_PROGRAM, &program);
	glObjectLabel(GL_FRAMEBUFFER, labelled, -1, "bloom");
	glObjectLabel(GL_PROGRAM, compute, -1, "particles");
	for (int frame = 0; frame < FRAMES; frame++) {
		glBindFramebuffer(GL_FRAMEBUFFER, shadow);
		glClear(GL_DEPTH_BUFFER_BIT);
		glViewport(0, 0, 32, 16);
		draws(2);
		glViewport(0, 0, 128, 96);
		glBindFramebuffer(GL_FRAMEBUFFER, plain);
		draws(3);
		glBindFramebuffer(GL_FRAMEBUFFER, labelled);
		draws(4);
		glUseProgram(compute);
		glDispatchCompute(1, 1, 1);
		glDispatchCompute(1, 1, 1);
		glUseProgram(program);
		glBindFramebuffer(GL_FRAMEBUFFER, 0);
		draws(1);
		surface_swap(surface);
	}
}

static void
too_many_passes(struct surface *surface)
{
	char name[32];

	for (int frame = 0; frame < 6; frame++) {
		for (int i = 0; i < 1100; i++) {
			snprintf(name, sizeof(name), "object %d", frame * 1100 + i);
			push(name);
			glPopDebugGroup();
		}
		play_frames(surface, 1, 3);
	}
}

static void
begin_and_end(struct surface *surface)
{
	for (int frame = 0; frame < FRAMES; frame++) {
		glBegin(GL_TRIANGLES);
		glVertex2f(0, 0);
		glVertex2f(0, 1);
		glVertex2f(1, 0);
		glEnd();
		surface_swap(surface);
	}
}

static void
rectangles(struct surface *surface)
{
	for (int frame = 0; frame < FRAMES; frame++) {
		glRecti(0, 0, 1, 1);
		surface_swap(surface);
	}
}

static void
slow_loading(struct surface *surface)
{
	for (int step = 0; step < 40; step++) {
		draws(1);
		glFinish();
	}
	play_frames(surface, FRAMES, 3);
}

static void
flushes_then_finish(__attribute__((unused)) struct surface *surface)
{
	for (int frame = 0; frame < FRAMES; frame++) {
		for (int part = 0; part < 4; part++) {
			draws(1);
			glFlush();
		}
		glFinish();
		glFinish();
	}
}

static void
warnings(struct surface *surface)
{
	for (int frame = 1; frame <= FRAMES; frame++) {
		if (frame >= 5 && frame <= 7)
			glDebugMessageInsert(GL_DEBUG_SOURCE_THIRD_PARTY, GL_DEBUG_TYPE_PERFORMANCE,
					     1, GL_DEBUG_SEVERITY_LOW, -1, "slow path");
		glDebugMessageInsert(GL_DEBUG_SOURCE_THIRD_PARTY, GL_DEBUG_TYPE_OTHER, 2,
				     GL_DEBUG_SEVERITY_HIGH, -1, "chatter");
		play_frames(surface, 1, 3);
	}
}

/* Writing to a buffer that the GPU is still reading makes Mesa's hardware drivers warn. */
static void
stalls(struct surface *surface)
{
	GLfloat data[64] = { 0 };
	GLuint buffer;

	glGenBuffers(1, &buffer);
	glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
	glBufferData(GL_PIXEL_PACK_BUFFER, sizeof(data), data, GL_STATIC_DRAW);
	for (int frame = 0; frame < FRAMES; frame++) {
		draws(1);
		glReadPixels(0, 0, 4, 4, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
		glBufferSubData(GL_PIXEL_PACK_BUFFER, 0, sizeof(data), data);
		surface_swap(surface);
	}
}

/* Prints its own scissor, and how many pixels a clear reaches, until its input ends. */
static void
scissored(struct surface *surface)
{
	static GLubyte pixels[64 * 64][4];
	GLint box[4];

	for (int frame = 0; getchar() != EOF; frame++) {
		int count = 0;

		surface_swap(surface);
		glDisable(GL_SCISSOR_TEST);
		glClearColor((float)(frame + 1) / 255, 0, 0, 1);
		glScissor(8, 8, 10, 10 + frame);
		draws(1);
		glEnable(GL_SCISSOR_TEST);
		glClear(GL_COLOR_BUFFER_BIT);
		glReadPixels(0, 0, 64, 64, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
		for (int i = 0; i < 64 * 64; i++)
			count += pixels[i][0] == frame + 1 && pixels[i][1] == 0;
		glGetIntegerv(GL_SCISSOR_BOX, box);
		printf("%d %d,%d,%d,%d %d\n", glIsEnabled(GL_SCISSOR_TEST), box[0], box[1], box[2],
		       box[3], count);
		draws(1);
	}
}

const struct scenario scenes[] = {
	{ "groups", groups },
	{ "markers", markers },
	{ "targets", targets },
	{ "too-many-passes", too_many_passes },
	{ "begin-and-end", begin_and_end, .needs_compatibility = true },
	{ "rectangles", rectangles, .needs_compatibility = true },
	{ "slow-loading", slow_loading },
	{ "flushes-then-finish", flushes_then_finish },
	{ "warnings", warnings },
	{ "stalls", stalls },
	{ "scissored", scissored },
	{ 0 },
};
