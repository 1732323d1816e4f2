/*
 * window gl|gles SAMPLES linear|srgb: draws in awkward state until its input ends. It prints the
 * colours at its top left and bottom right as they change, and fails if a swap changes its state.
 */
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 300
#define INSET 9

static const GLenum watched[] = {
	GL_ACTIVE_TEXTURE,
	GL_BLEND,
	GL_COLOR_WRITEMASK,
	GL_CULL_FACE,
	GL_CURRENT_PROGRAM,
	GL_DEPTH_TEST,
	GL_DRAW_FRAMEBUFFER_BINDING,
	GL_PIXEL_UNPACK_BUFFER_BINDING,
	GL_RASTERIZER_DISCARD,
	GL_READ_FRAMEBUFFER_BINDING,
	GL_SCISSOR_TEST,
	GL_TEXTURE_BINDING_2D,
	GL_UNPACK_ROW_LENGTH,
	GL_UNPACK_SKIP_ROWS,
	GL_VERTEX_ARRAY_BINDING,
	GL_VIEWPORT,
};
#define WATCHED (sizeof(watched) / sizeof(watched[0]))

static void
require(bool holds, const char *what)
{
	if (!holds) {
		fprintf(stderr, "failed: %s\n", what);
		exit(1);
	}
}

static EGLSurface
open_surface(EGLDisplay egl, Window window, char **words)
{
	bool is_es = !strcmp(words[0], "gles");
	const EGLint wanted[] = {
		EGL_RENDERABLE_TYPE, is_es ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT, EGL_RED_SIZE, 8,
		EGL_SAMPLES,         (EGLint)strtol(words[1], NULL, 10),          EGL_NONE
	};
	const EGLint space[] = { EGL_GL_COLORSPACE,
				 strcmp(words[2], "srgb") ? EGL_GL_COLORSPACE_LINEAR
							  : EGL_GL_COLORSPACE_SRGB,
				 EGL_NONE };
	const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE };
	EGLConfig configs[64];
	EGLint count = 0, red = 0, chosen = 0;

	eglInitialize(egl, NULL, NULL);
	eglBindAPI(is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
	eglChooseConfig(egl, wanted, configs, 64, &count);
	while (chosen < count && eglGetConfigAttrib(egl, configs[chosen], EGL_RED_SIZE, &red) &&
	       red != 8)
		chosen++;
	require(chosen < count, "a config");

	EGLSurface surface = eglCreateWindowSurface(egl, configs[chosen], window, space);
	require(eglMakeCurrent(egl, surface, surface,
			       eglCreateContext(egl, configs[chosen], NULL, version)),
		"a context");
	return surface;
}

static void
set_awkward_state(void)
{
	glEnable(GL_SCISSOR_TEST);
	glEnable(GL_BLEND);
	glEnable(GL_CULL_FACE);
	glEnable(GL_RASTERIZER_DISCARD);
	glScissor(100, 100, 1, 1);
	glViewport(1, 2, 3, 4);
	glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
	glActiveTexture(GL_TEXTURE3);
	glPixelStorei(GL_UNPACK_ROW_LENGTH, 7);
	glPixelStorei(GL_UNPACK_SKIP_ROWS, 5);
	glBindTexture(GL_TEXTURE_2D, 1);
	glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 1);
	if (epoxy_is_desktop_gl())
		glEnable(GL_FRAMEBUFFER_SRGB);
	/* An error that the program has yet to read. */
	glEnable(0xdead);
}

static void
read_state(GLint state[WATCHED][4])
{
	memset(state, 0, WATCHED * sizeof(*state));
	for (size_t i = 0; i < WATCHED; i++)
		glGetIntegerv(watched[i], state[i]);
}

static unsigned long
colour_at(Display *x, Window window, int at)
{
	XImage *image = XGetImage(x, window, at, at, 1, 1, AllPlanes, ZPixmap);
	unsigned long colour = XGetPixel(image, 0, 0) & 0xffffff;

	XDestroyImage(image);
	return colour;
}

int
main(int argc, char **argv)
{
	Display *x = XOpenDisplay(NULL);
	GLint before[WATCHED][4], after[WATCHED][4];
	unsigned long last[2] = { 0 };
	GLuint framebuffer;

	require(argc == 4 && x, "three arguments and a display");

	Window window = XCreateSimpleWindow(x, DefaultRootWindow(x), 0, 0, SIZE, SIZE, 0, 0, 0);
	EGLDisplay egl = eglGetDisplay(x);
	XMapWindow(x, window);
	EGLSurface surface = open_surface(egl, window, argv + 1);
	glGenFramebuffers(1, &framebuffer);
	glClearColor(0, 0, 1, 1);

	while (poll(&(struct pollfd){ 0, POLLIN }, 1, 20) == 0) {
		glBindFramebuffer(GL_FRAMEBUFFER, 0);
		glDisable(GL_SCISSOR_TEST);
		glDisable(GL_RASTERIZER_DISCARD);
		glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
		glClear(GL_COLOR_BUFFER_BIT);
		glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
		set_awkward_state();
		read_state(before);
		require(eglSwapBuffers(egl, surface), "the swap");
		read_state(after);
		require(!memcmp(before, after, sizeof(before)), "the same state");
		require(glGetError() == GL_INVALID_ENUM, "the program's error");
		require(glGetError() == GL_NO_ERROR, "no other error");

		unsigned long now[2] = { colour_at(x, window, INSET),
					 colour_at(x, window, SIZE - 1 - INSET) };
		if (memcmp(now, last, sizeof(now)) != 0)
			printf("%06lx %06lx\n", now[0], now[1]);
		memcpy(last, now, sizeof(now));
		fflush(stdout);
	}
	return 0;
}
