/*
 * Programs that a careless profiler would disturb. Each prints all that it sees, and that must be
 * the same under gputop. They end with plain frames, which show that the probe still measures.
 */
#include "tests/probe/scenario.h"

#include <errno.h>
#include <stdio.h>

#define ROUNDS 6
#define PLAIN_FRAMES 12

static void
finish(const struct surface *surface)
{
	observe(surface);
	play_frames(surface, PLAIN_FRAMES, 9);
	observe(surface);
}

static GLuint
result(GLuint query)
{
	GLuint value = 12345;

	glGetQueryObjectuiv(query, GL_QUERY_RESULT, &value);
	return value;
}

static void
own_timer(struct surface *surface)
{
	GLuint query;

	print_messages("message");
	glGenQueries(1, &query);
	for (int round = 0; round < ROUNDS; round++) {
		glBeginQuery(GL_TIME_ELAPSED, query);
		play_frames(surface, 2, 3);
		glEndQuery(GL_TIME_ELAPSED);
		printf("answered:%d\n", result(query) != 12345);
	}
	finish(surface);
}

static void
own_statistics(struct surface *surface)
{
	GLuint queries[2];

	print_messages("message");
	glGenQueries(2, queries);
	glEndQuery(GL_VERTICES_SUBMITTED); /* an error, unless a profiler's query takes it */
	observe(surface);
	for (int round = 0; round < ROUNDS; round++) {
		draw(30);
		glBeginQuery(GL_VERTICES_SUBMITTED, queries[0]);
		glBeginQueryIndexed(GL_PRIMITIVES_SUBMITTED, 0, queries[1]);
		draw(6);
		play_frames(surface, round % 3, 3);
		observe(surface);
		glEndQueryIndexed(GL_PRIMITIVES_SUBMITTED, 0);
		glEndQuery(GL_VERTICES_SUBMITTED);
		printf("vertices:%u primitives:%u\n", result(queries[0]), result(queries[1]));
		play_frames(surface, 2, 3);
	}
	finish(surface);
}

/* A compatibility context accepts any name, and the others refuse one that was not generated. */
static void
chosen_names(struct surface *surface)
{
	print_messages("message");
	play_frames(surface, 4, 3);
	for (GLuint name = 1; name <= 60; name++) {
		if (name % 4 == 0)
			printf("is_query:%d\n", glIsQuery(name));
		if (name % 5 == 0)
			glDeleteQueries(1, &name);
		glBeginQuery(GL_ANY_SAMPLES_PASSED, name);
		draw(3);
		glEndQuery(GL_ANY_SAMPLES_PASSED);
		if (name % 10 == 0)
			surface_swap(surface);
		GLenum error = glGetError();
		printf("%u:%u error:%x\n", name, error ? 0 : result(name), error);
	}
	finish(surface);
}

/* Deleting a name that is not in use does nothing, and programs rely on that. */
static void
stale_names(struct surface *surface)
{
	GLuint names[200];

	print_messages("message");
	play_frames(surface, 4, 3);
	for (GLuint i = 0; i < 200; i++)
		names[i] = 200 - i;
	glDeleteQueries(200, names);
	glDeleteQueries(-1, names);
	finish(surface);
}

static void
query_buffer(struct surface *surface)
{
	GLuint buffer, words[16] = { 0 }, sum = 0;

	print_messages("message");
	glGenBuffers(1, &buffer);
	glBindBuffer(GL_QUERY_BUFFER, buffer);
	glBufferData(GL_QUERY_BUFFER, sizeof(words), words, GL_DYNAMIC_READ);
	finish(surface);
	glGetBufferSubData(GL_QUERY_BUFFER, 0, sizeof(words), words);
	for (int i = 0; i < 16; i++)
		sum |= words[i];
	printf("buffer:%u\n", sum);
}

static void
display_lists(struct surface *surface)
{
	GLuint query;

	print_messages("message");
	glGenQueries(1, &query);
	for (GLuint list = 1; list <= ROUNDS; list++) {
		glNewList(list, list % 2 ? GL_COMPILE : GL_COMPILE_AND_EXECUTE);
		glBeginQuery(GL_PRIMITIVES_SUBMITTED, query);
		glRecti(0, 0, 1, 1);
		glEndQuery(GL_PRIMITIVES_SUBMITTED);
		glFlush();
		for (GLuint swaps = 0; swaps < list % 3; swaps++)
			surface_swap(surface);
		glEndList();
		for (int call = 0; call < 3; call++) {
			glCallList(list);
			printf("primitives:%u\n", result(query));
			surface_swap(surface);
		}
		observe(surface);
	}
	finish(surface);
}

/* Between glBegin and glEnd nearly every call is an error, but glCallList is not. */
static void
immediate_mode(struct surface *surface)
{
	print_messages("message");
	glNewList(1, GL_COMPILE);
	glVertex2f(0, 1);
	glEndList();
	for (int round = 0; round < ROUNDS; round++) {
		glBegin(GL_TRIANGLES);
		glVertex2f(0, 0);
		if (round == 2)
			glFlush();
		glCallList(1);
		glVertex2f(1, 0);
		glEnd();
		surface_swap(surface);
		observe(surface);
	}
	finish(surface);
}

static void
pending_error(struct surface *surface)
{
	for (int round = 0; round < ROUNDS; round++) {
		glEnable(0x1234);
		play_frames(surface, round, 3);
		if (round % 2)
			glLineWidth(-1);
		play_frames(surface, 2, 3);
		observe(surface);
	}
	finish(surface);
}

static void
no_error_context(struct surface *surface)
{
	make_framebuffer(64, 64, GL_RGBA8);
	finish(surface);
}

/* The probe asks about these to name its passes. */
static void
odd_framebuffers(struct surface *surface)
{
	GLuint framebuffers[3], renderbuffers[2], texture;

	print_messages("message");
	glGenRenderbuffers(2, renderbuffers);
	glGenFramebuffers(3, framebuffers);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[0]);
	glClear(GL_COLOR_BUFFER_BIT); /* it has no attachment */

	glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[1]);
	glBindRenderbuffer(GL_RENDERBUFFER, renderbuffers[0]);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 64, 64);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
				  renderbuffers[0]);
	glBindRenderbuffer(GL_RENDERBUFFER, renderbuffers[1]);
	play_frames(surface, 1, 3);
	observe(surface);

	GLuint orphan = make_framebuffer(64, 64, GL_RGBA8);
	glGetIntegerv(GL_TEXTURE_BINDING_2D, (GLint *)&texture);
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	glDeleteTextures(1, &texture);
	glBindFramebuffer(GL_FRAMEBUFFER, orphan);
	play_frames(surface, 1, 3);
	glDeleteFramebuffers(1, &orphan);
	glBindFramebuffer(GL_FRAMEBUFFER, 4000); /* an error in a core context */
	glClear(GL_COLOR_BUFFER_BIT);
	glBindFramebuffer(GL_FRAMEBUFFER, 0);
	finish(surface);
}

static void
own_vendor_query(struct surface *surface)
{
	static char name[] = "Compute Metrics Basic set";
	GLuint id = 0, handle = 0, written = 0;
	GLubyte data[4096];

	print_messages("message");
	play_frames(surface, ROUNDS, 3);
	if (epoxy_has_gl_extension("GL_INTEL_performance_query")) {
		glGetPerfQueryIdByNameINTEL(name, &id);
		glCreatePerfQueryINTEL(id, &handle);
		glBeginPerfQueryINTEL(handle);
		play_frames(surface, 2, 3);
		glEndPerfQueryINTEL(handle);
		glGetPerfQueryDataINTEL(handle, GL_PERFQUERY_WAIT_INTEL, sizeof(data), data,
					&written);
		printf("written:%u\n", written);
		glDeletePerfQueryINTEL(handle);
	}
	finish(surface);
}

static void
failing_egl_calls(struct surface *surface)
{
	for (int round = 0; round < ROUNDS; round++) {
		draw(3);
		printf("swapped:%d", eglSwapBuffers(surface->egl, EGL_NO_SURFACE));
		glFinish();
		printf(" error:%x", eglGetError());
		printf(" bound:%d", eglMakeCurrent(surface->egl, surface->egl_surface,
						   EGL_NO_SURFACE, surface->egl_context));
		printf(" error:%x\n", eglGetError());
		play_frames(surface, 1, 3);
	}
	finish(surface);
}

static void
kept_errno(struct surface *surface)
{
	for (int round = 0; round < ROUNDS; round++) {
		glViewport(0, 0, 64 - round, 64);
		draw(3);
		glFinish();
		errno = EDOM;
		glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "group");
		glPopDebugGroup();
		printf("errno:%d\n", errno);
		surface_swap(surface);
	}
	finish(surface);
}

const struct scenario hazards[] = {
	{ "own-timer", own_timer, .needs_desktop = true, .debug = true },
	{ "own-statistics", own_statistics, .needs_desktop = true, .debug = true },
	{ "chosen-names", chosen_names, .debug = true },
	{ "stale-names", stale_names, .debug = true },
	{ "query-buffer", query_buffer, .needs_desktop = true, .debug = true },
	{ "display-lists", display_lists, .needs_compatibility = true, .debug = true },
	{ "immediate-mode", immediate_mode, .needs_compatibility = true, .debug = true },
	{ "pending-error", pending_error },
	{ "no-error", no_error_context, .needs_egl = true, .no_error = true },
	{ "odd-framebuffers", odd_framebuffers, .debug = true },
	{ "own-vendor-query", own_vendor_query, .debug = true },
	{ "failing-egl-calls", failing_egl_calls, .needs_egl = true },
	{ "errno", kept_errno },
	{ 0 },
};
