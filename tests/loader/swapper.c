/*
 * Draws once and swaps, 20 times, and prints the renderer. The tests compile it in each way that a
 * program can reach GL:
 *
 *   -DUSE_EGL           EGL and GLES instead of GLX
 *   -DUSE_DLOPEN        opens the libraries that its arguments name, does it all twice, and closes
 *                       them in between
 *   -DUSE_PROC_ADDRESS  with USE_DLOPEN, gets GL's own functions from GetProcAddress
 *   -DUSE_DAMAGE        with USE_EGL, links to a swap that only some libraries export
 *   -DIN_CONSTRUCTOR    for a library: runs as it is loaded
 */
#ifdef USE_EGL
#define EGL_EGLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#else
#include <GL/glx.h>
#endif

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define FRAMES 20

int swapper_run(void);

static _Noreturn void
fail(const char *why)
{
	fprintf(stderr, "swapper: %s\n", why);
	exit(1);
}

#ifdef USE_DLOPEN
static void *libraries[8];

static void *
find(const char *name)
{
	for (void **library = libraries; *library; library++) {
		void *function = dlsym(*library, name);

		if (function)
			return function;
	}
	fail(name);
}
#define CALL(name) ((__typeof__(name) *)find(#name))
#else
#define CALL(name) name
#endif

#if defined(USE_PROC_ADDRESS) && defined(USE_EGL)
#define GL(name) ((__typeof__(name) *)CALL(eglGetProcAddress)(#name))
#elif defined(USE_PROC_ADDRESS)
#define GL(name) ((__typeof__(name) *)CALL(glXGetProcAddressARB)((const GLubyte *)#name))
#else
#define GL(name) CALL(name)
#endif

static void
draw(int frame)
{
	if (frame == 0)
		printf("renderer: %s\n", GL(glGetString)(GL_RENDERER));
	GL(glClearColor)(0.25F, 0.5F, 0.75F, 1);
	GL(glClear)(GL_COLOR_BUFFER_BIT);
	GL(glDrawArrays)(GL_POINTS, 0, 0);
}

#ifdef USE_EGL
int
swapper_run(void)
{
	const EGLint wanted[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
				  EGL_OPENGL_ES2_BIT, EGL_NONE };
	const EGLint size[] = { EGL_WIDTH, 32, EGL_HEIGHT, 32, EGL_NONE };
	const EGLint version[] = { EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE };
	EGLDisplay display = CALL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
	EGLConfig config;
	EGLint count = 0;

	if (!CALL(eglInitialize)(display, NULL, NULL) ||
	    !CALL(eglChooseConfig)(display, wanted, &config, 1, &count) || count == 0)
		fail("no EGL config");
	EGLSurface surface = CALL(eglCreatePbufferSurface)(display, config, size);
	EGLContext context = CALL(eglCreateContext)(display, config, EGL_NO_CONTEXT, version);
	if (!CALL(eglMakeCurrent)(display, surface, surface, context))
		fail("no EGL context");

	for (int frame = 0; frame < FRAMES; frame++) {
		draw(frame);
#ifdef USE_DAMAGE
		CALL(eglSwapBuffersWithDamageKHR)(display, surface, NULL, 0);
#else
		CALL(eglSwapBuffers)(display, surface);
#endif
	}
	CALL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
	CALL(eglTerminate)(display);
	return 0;
}
#else
int
swapper_run(void)
{
	const int wanted[] = { GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_DOUBLEBUFFER, True, None };
	const int size[] = { GLX_PBUFFER_WIDTH, 32, GLX_PBUFFER_HEIGHT, 32, None };
	Display *display = XOpenDisplay(NULL);
	int count = 0;

	if (!display)
		fail("no X display");
	GLXFBConfig *configs = CALL(glXChooseFBConfig)(display, 0, wanted, &count);
	if (count == 0)
		fail("no GLX config");
	GLXPbuffer surface = CALL(glXCreatePbuffer)(display, configs[0], size);
	GLXContext context =
		CALL(glXCreateNewContext)(display, configs[0], GLX_RGBA_TYPE, NULL, True);
	if (!CALL(glXMakeContextCurrent)(display, surface, surface, context))
		fail("no GLX context");

	for (int frame = 0; frame < FRAMES; frame++) {
		draw(frame);
		CALL(glXSwapBuffers)(display, surface);
	}
	CALL(glXMakeContextCurrent)(display, None, None, NULL);
	CALL(glXDestroyContext)(display, context);
	XFree(configs);
	XCloseDisplay(display);
	return 0;
}
#endif

#if defined(IN_CONSTRUCTOR)
__attribute__((constructor)) static void
run_at_load(void)
{
	swapper_run();
}
#elif defined(USE_DLOPEN)
int
main(int argc, char **argv)
{
	for (int round = 0; round < 2; round++) {
		for (int i = 1; i < argc; i++) {
			libraries[i - 1] = dlopen(argv[i], RTLD_LAZY);
			if (!libraries[i - 1])
				fail(dlerror());
		}
		swapper_run();
		for (int i = 1; i < argc; i++)
			dlclose(libraries[i - 1]);
	}
	return 0;
}
#else
int
main(void)
{
	return swapper_run();
}
#endif
