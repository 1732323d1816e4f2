/*
 * Another tool's preloaded hook, which prints "other hook" at each swap. It finds the real swap
 * with RTLD_NEXT, or with -DBY_HANDLE in the library that it opens.
 */
#include <EGL/egl.h>
#include <dlfcn.h>
#include <stdio.h>

EGLBoolean
eglSwapBuffers(EGLDisplay dpy, EGLSurface surface)
{
#ifdef BY_HANDLE
	void *place = dlopen("libEGL.so.1", RTLD_LAZY);
#else
	void *place = RTLD_NEXT;
#endif
	__typeof__(eglSwapBuffers) *next = dlsym(place, "eglSwapBuffers");

	puts("other hook");
	return next(dpy, surface);
}
