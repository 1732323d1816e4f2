#include "demo/window.h"

#include <epoxy/egl.h>
#include <stddef.h>

static EGLDisplay display;
static EGLSurface surface;

static bool
swap(void)
{
	/* Swapping a pbuffer submits nothing, so this stands in for a display taking the frame. */
	glFinish();
	return eglSwapBuffers(display, surface);
}

static bool
open_display(void)
{
	EGLDeviceEXT device;
	EGLint count = 0;

	if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless")) {
		display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
		if (eglInitialize(display, NULL, NULL))
			return true;
	}
	if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device") &&
	    eglQueryDevicesEXT(1, &device, &count) && count)
		display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
	else
		display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
	return eglInitialize(display, NULL, NULL);
}

struct window
window_open_egl(int width, int height, int gles_version)
{
	const EGLint wanted[] = { EGL_SURFACE_TYPE,
				  EGL_PBUFFER_BIT,
				  EGL_RED_SIZE,
				  8,
				  EGL_RENDERABLE_TYPE,
				  gles_version ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT,
				  EGL_NONE };
	const EGLint version[] = { EGL_CONTEXT_CLIENT_VERSION, gles_version, EGL_NONE };
	const EGLint size[] = { EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE };
	EGLConfig config;
	EGLint count = 0;

	if (!epoxy_has_egl())
		fail("there is no libEGL");
	if (!open_display())
		fail("no EGL driver answers");
	if (!eglBindAPI(gles_version ? EGL_OPENGL_ES_API : EGL_OPENGL_API) ||
	    !eglChooseConfig(display, wanted, &config, 1, &count) || !count)
		fail(gles_version ? "the EGL driver has no OpenGL ES"
				  : "the EGL driver has no desktop GL");

	EGLContext context =
		eglCreateContext(display, config, EGL_NO_CONTEXT, gles_version ? version : NULL);
	surface = eglCreatePbufferSurface(display, config, size);
	if (!context || !surface || !eglMakeCurrent(display, surface, surface, context))
		fail("cannot make an EGL context");
	return (struct window){ width, height, true, swap, NULL };
}
