/*
 * Just enough of EGL, GLX and GL for swapper.c, as one library that is not GLVND. It serves where
 * there is no driver (32-bit, aarch64), and as a real library that the user names. Its parameters
 * are mostly left out, so it includes no GL header.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define GL_RENDERER 0x1f01
#define GL_VERSION 0x1f02

#define RETURNS(name, value)                                                                       \
	intptr_t name(void)                                                                        \
	{                                                                                          \
		return value;                                                                      \
	}

static intptr_t current_context;

RETURNS(eglGetPlatformDisplay, 1)
RETURNS(eglInitialize, 1)
RETURNS(eglCreatePbufferSurface, 2)
RETURNS(eglCreateContext, 3)
RETURNS(eglSwapBuffers, 1)
RETURNS(eglTerminate, 1)
RETURNS(eglGetCurrentContext, current_context)
RETURNS(glXCreatePbuffer, 2)
RETURNS(glXCreateNewContext, 3)
RETURNS(glXSwapBuffers, 0)
RETURNS(glXDestroyContext, 0)
RETURNS(glXGetCurrentContext, current_context)
RETURNS(glClear, 0)
RETURNS(glDrawArrays, 0)
RETURNS(glGetIntegerv, 0)
RETURNS(glGetError, 0)
RETURNS(glEnable, 0)
RETURNS(glDisable, 0)
RETURNS(glIsEnabled, 0)
RETURNS(glScissor, 0)

intptr_t
eglSwapBuffersWithDamageKHR(void)
{
	return eglSwapBuffers();
}

int
eglChooseConfig(void *display, const int *wanted, void **configs, int size, int *count)
{
	(void)wanted;
	configs[0] = display;
	return *count = size;
}

void *
glXChooseFBConfig(void *display, int screen, const int *wanted, int *count)
{
	(void)screen, (void)wanted;
	*count = 1;
	return calloc(1, sizeof(display));
}

int
eglMakeCurrent(void *display, void *draw, void *read, intptr_t context)
{
	(void)display, (void)draw, (void)read;
	current_context = context;
	return 1;
}

int glXMakeContextCurrent(void *, void *, void *, intptr_t)
	__attribute__((alias("eglMakeCurrent")));

void *
eglGetProcAddress(const char *name)
{
	Dl_info self;

	dladdr(&current_context, &self);
	return dlsym(dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
}

void *glXGetProcAddressARB(const char *) __attribute__((alias("eglGetProcAddress")));

const char *
glGetString(unsigned name)
{
	return name == GL_RENDERER ? "fake" : name == GL_VERSION ? "OpenGL ES 2.0" : "";
}

/* Floating-point arguments travel in other registers, which the stubs must keep too. */
void
glClearColor(float red, float green, float blue, float alpha)
{
	if (red != 0.25F || green != 0.5F || blue != 0.75F || alpha != 1)
		abort();
}

#ifdef CALLS_ITSELF
/* This reaches the stand-in, whose constructor has not run yet. */
__attribute__((constructor)) static void
call_early(void)
{
	glClearColor(0.25F, 0.5F, 0.75F, 1);
	if (strcmp(glGetString(GL_RENDERER), "fake") != 0)
		abort();
}
#endif
