/* A context and a surface, reached by linking to libGL and libEGL as most programs do. */
#pragma once

#define GL_GLEXT_PROTOTYPES

#include <EGL/egl.h>
#include <GL/gl.h>
#include <GL/glx.h>

enum platform {
	PLATFORM_GLX,
	PLATFORM_EGL_PBUFFER, /* needs no display */
};

struct target {
	enum platform platform;
	Display *x;
	Window window;
	EGLDisplay egl;
	EGLSurface pbuffer;
};

_Noreturn void die(const char *why);

/* Leaves the context current, with no wait for the display's refresh. */
struct target target_open(enum platform platform, int size);
void target_swap(const struct target *target);
