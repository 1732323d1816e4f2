/*
 * 60 frames of steady work, which is the run's top hotspot. Frame 20 also parses a level, and in
 * frame 40 the drawing thread waits for another that decodes a texture.
 */
#include "burn.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <pthread.h>
#include <stddef.h>

KEPT static void
steady_work(void)
{
	burn(8);
}

KEPT static void
parse_level(void)
{
	burn(160);
}

KEPT static void *
decode_texture(void *unused)
{
	burn(160);
	return unused;
}

KEPT static void
update(int frame)
{
	pthread_t loader;

	steady_work();
	if (frame == 20)
		parse_level();
	if (frame == 40 && pthread_create(&loader, NULL, decode_texture, NULL) == 0)
		pthread_join(loader, NULL);
	NO_TAIL_CALL();
}

int
main(void)
{
	static const EGLint wanted[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_NONE };
	static const EGLint size[] = { EGL_WIDTH, 16, EGL_HEIGHT, 16, EGL_NONE };
	static const EGLint version[] = { EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE };
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	EGLConfig config;
	EGLint count;

	if (!eglInitialize(display, NULL, NULL) ||
	    !eglChooseConfig(display, wanted, &config, 1, &count) || !count)
		return 1;

	EGLSurface surface = eglCreatePbufferSurface(display, config, size);
	if (!eglMakeCurrent(display, surface, surface,
			    eglCreateContext(display, config, NULL, version)))
		return 1;
	for (int frame = 1; frame <= 60; frame++) {
		update(frame);
		eglSwapBuffers(display, surface);
	}
	return 0;
}
