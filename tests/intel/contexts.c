/*
 * contexts FRAMES: a first context shows that many frames and is left, then a second shows 30.
 * Fails if its standard input has been closed by the end.
 */
#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static EGLContext
show(EGLDisplay display, EGLConfig config, long frames)
{
	EGLSurface surface = eglCreatePbufferSurface(
		display, config, (EGLint[]){ EGL_WIDTH, 16, EGL_HEIGHT, 16, EGL_NONE });
	EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, NULL);

	eglMakeCurrent(display, surface, surface, context);
	for (long i = 0; i < frames; i++) {
		glRectf(0, 0, 1, 1);
		glFinish();
		eglSwapBuffers(display, surface);
	}
	return context;
}

int
main(int argc, char **argv)
{
	EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	EGLConfig config;
	EGLint count;

	if (argc != 2 || !eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
	    !eglChooseConfig(display,
			     (EGLint[]){ EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
					 EGL_OPENGL_BIT, EGL_NONE },
			     &config, 1, &count))
		return 2;
	show(display, config, strtol(argv[1], NULL, 10));

	EGLContext second = show(display, config, 30);
	eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
	eglDestroyContext(display, second);
	return fcntl(STDIN_FILENO, F_GETFD) < 0;
}
