/*
 * Another tool's preloaded hook, which prints "other hook" at each swap. It finds the real swap
 * with RTLD_NEXT, or with -DBY_HANDLE in the library that it opens. With -DHOOK_DLSYM it also
 * gives its swap to a program that asks dlsym for one, as overlays do.
 */
#include <EGL/egl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef HOOK_DLSYM
static void *
real_dlsym(void *handle, const char *name)
{
	__typeof__(dlsym) *real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");

	return real(handle, name);
}

void *
dlsym(void *handle, const char *name)
{
	void *found = real_dlsym(handle, name);

	return found && !strcmp(name, "eglSwapBuffers") ? (void *)eglSwapBuffers : found;
}

#define dlsym real_dlsym
#endif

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
