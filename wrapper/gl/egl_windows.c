/* The EGL hooks that tell which native window a surface stands for. */
#include "wrapper/gl/table.h"
#include "wrapper/gl/windows.h"

EGLDisplay
gputop_handle_eglGetDisplay(gputop_eglGetDisplay_fn *real, EGLNativeDisplayType native)
{
	EGLDisplay made = real(native);

	gputop_windows_add_egl_display(made, (void *)native, 0);
	return made;
}

EGLDisplay
gputop_handle_eglGetPlatformDisplay(gputop_eglGetPlatformDisplay_fn *real, EGLenum platform,
				    void *native, const EGLAttrib *attributes)
{
	EGLDisplay made = real(platform, native, attributes);

	gputop_windows_add_egl_display(made, native, platform);
	return made;
}

EGLDisplay
gputop_handle_eglGetPlatformDisplayEXT(gputop_eglGetPlatformDisplayEXT_fn *real, EGLenum platform,
				       void *native, const EGLint *attributes)
{
	EGLDisplay made = real(platform, native, attributes);

	gputop_windows_add_egl_display(made, native, platform);
	return made;
}

EGLSurface
gputop_handle_eglCreateWindowSurface(gputop_eglCreateWindowSurface_fn *real, EGLDisplay display,
				     EGLConfig config, EGLNativeWindowType native,
				     const EGLint *attributes)
{
	EGLSurface made = real(display, config, native, attributes);

	gputop_windows_add_egl_surface(display, made, (uintptr_t)native, false);
	return made;
}

EGLSurface
gputop_handle_eglCreatePlatformWindowSurface(gputop_eglCreatePlatformWindowSurface_fn *real,
					     EGLDisplay display, EGLConfig config, void *native,
					     const EGLAttrib *attributes)
{
	EGLSurface made = real(display, config, native, attributes);

	gputop_windows_add_egl_surface(display, made, (uintptr_t)native, true);
	return made;
}

EGLSurface
gputop_handle_eglCreatePlatformWindowSurfaceEXT(gputop_eglCreatePlatformWindowSurfaceEXT_fn *real,
						EGLDisplay display, EGLConfig config, void *native,
						const EGLint *attributes)
{
	EGLSurface made = real(display, config, native, attributes);

	gputop_windows_add_egl_surface(display, made, (uintptr_t)native, true);
	return made;
}

EGLBoolean
gputop_handle_eglDestroySurface(gputop_eglDestroySurface_fn *real, EGLDisplay display,
				EGLSurface surface)
{
	if (surface)
		gputop_windows_forget_egl_surface(surface);
	return real(display, surface);
}
