#include "tests/loader/glbench/target.h"

#include <EGL/eglext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void
die(const char *why)
{
	fprintf(stderr, "glbench: %s\n", why);
	exit(1);
}

static Window
open_window(Display *x, const XVisualInfo *visual, int size)
{
	Window root = DefaultRootWindow(x);
	XSetWindowAttributes attributes = {
		.colormap = XCreateColormap(x, root, visual->visual, AllocNone),
	};
	Window window = XCreateWindow(x, root, 0, 0, size, size, 0, visual->depth, InputOutput,
				      visual->visual, CWColormap | CWBorderPixel, &attributes);

	XMapWindow(x, window);
	XSync(x, False);
	return window;
}

static void
open_glx(struct target *target, int size)
{
	int wanted[] = { GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None };
	Display *x = target->x = XOpenDisplay(NULL);

	if (!x)
		die("cannot open the X display");
	XVisualInfo *visual = glXChooseVisual(x, DefaultScreen(x), wanted);
	if (!visual)
		die("no suitable X visual");
	target->window = open_window(x, visual, size);
	GLXContext context = glXCreateContext(x, visual, NULL, True);
	XFree(visual);
	if (!context || !glXMakeCurrent(x, target->window, context))
		die("cannot make a GLX context current");

	if (strstr(glXQueryExtensionsString(x, DefaultScreen(x)), "GLX_EXT_swap_control")) {
		PFNGLXSWAPINTERVALEXTPROC set_interval =
			(PFNGLXSWAPINTERVALEXTPROC)glXGetProcAddressARB(
				(const GLubyte *)"glXSwapIntervalEXT");
		set_interval(x, target->window, 0);
	}
}

static void
open_egl(struct target *target, int size)
{
	const EGLint wanted[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
				  EGL_OPENGL_BIT,   EGL_RED_SIZE,    8,
				  EGL_NONE };
	const EGLint extent[] = { EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE };
	EGLDisplay egl = target->egl =
		eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	EGLConfig config;
	EGLint found = 0;

	if (!eglInitialize(egl, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
		die("cannot initialise EGL");
	if (!eglChooseConfig(egl, wanted, &config, 1, &found) || !found)
		die("no suitable EGL config");
	target->pbuffer = eglCreatePbufferSurface(egl, config, extent);
	EGLContext context = eglCreateContext(egl, config, EGL_NO_CONTEXT, NULL);
	if (!context || !eglMakeCurrent(egl, target->pbuffer, target->pbuffer, context))
		die("cannot make an EGL context current");
}

struct target
target_open(enum platform platform, int size)
{
	struct target target = { .platform = platform };

	if (platform == PLATFORM_GLX)
		open_glx(&target, size);
	else
		open_egl(&target, size);
	return target;
}

void
target_swap(const struct target *target)
{
	if (target->platform == PLATFORM_GLX) {
		glXSwapBuffers(target->x, target->window);
		return;
	}
	glFlush(); /* swapping a pbuffer submits nothing */
	eglSwapBuffers(target->egl, target->pbuffer);
}
