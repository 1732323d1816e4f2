/*
 * The EGL hooks. Every EGL call replaces the thread's error, so ours come only after one of the
 * program's that succeeded, and they leave EGL_SUCCESS behind.
 */
#include "wrapper/core/settings.h"
#include "wrapper/gl/contexts.h"
#include "wrapper/gl/table.h"

#define MAX_ATTRIBUTES 64

static void
clear_error(void)
{
	__typeof__(eglGetError) *get = GPUTOP_REAL(eglGetError);

	if (get)
		get();
}

static bool
has_extension(EGLDisplay display, const char *name)
{
	__typeof__(eglQueryString) *query = GPUTOP_REAL(eglQueryString);

	return query && gputop_list_has(query(display, EGL_EXTENSIONS), name);
}

static const char *
device_node(EGLDisplay display)
{
	if (!has_extension(EGL_NO_DISPLAY, "EGL_EXT_device_query") &&
	    !has_extension(EGL_NO_DISPLAY, "EGL_EXT_device_base"))
		return NULL;

	PFNEGLQUERYDISPLAYATTRIBEXTPROC query_display = GPUTOP_REAL(eglQueryDisplayAttribEXT);
	PFNEGLQUERYDEVICESTRINGEXTPROC query = GPUTOP_REAL(eglQueryDeviceStringEXT);
	EGLAttrib device = 0;
	if (!query_display || !query || !query_display(display, EGL_DEVICE_EXT, &device) || !device)
		return NULL;

	const char *extensions = query((EGLDeviceEXT)device, EGL_EXTENSIONS);
	const char *node = NULL;
	if (gputop_list_has(extensions, "EGL_EXT_device_drm_render_node"))
		node = query((EGLDeviceEXT)device, EGL_DRM_RENDER_NODE_FILE_EXT);
	if (!node && gputop_list_has(extensions, "EGL_EXT_device_drm"))
		node = query((EGLDeviceEXT)device, EGL_DRM_DEVICE_FILE_EXT);
	return node;
}

static void
identify(struct gputop_probe *probe)
{
	gputop_output_info(&probe->writer.output, GPUTOP_INFO_DEVICE_NODE,
			   device_node(probe->display));
	clear_error();
}

static EGLSurface
bound_surface(const struct gputop_probe *probe)
{
	return (EGLSurface)(uintptr_t)probe->drawable;
}

static EGLint
attribute(const struct gputop_probe *probe, EGLint name)
{
	__typeof__(eglQuerySurface) *query = GPUTOP_REAL(eglQuerySurface);
	EGLint value = -1;

	if (query)
		query(probe->display, bound_surface(probe), name, &value);
	return value;
}

/* EGL silently keeps an interval within the config's limits, which is how vblank_mode works. */
static int
clamp_interval(const struct gputop_probe *probe, int interval)
{
	__typeof__(eglChooseConfig) *choose = GPUTOP_REAL(eglChooseConfig);
	__typeof__(eglGetConfigAttrib) *get = GPUTOP_REAL(eglGetConfigAttrib);
	const EGLint wanted[] = { EGL_CONFIG_ID, attribute(probe, EGL_CONFIG_ID), EGL_NONE };
	EGLint count = 0, least = interval, most = interval;
	EGLConfig config;

	if (choose && get && wanted[1] > 0 && choose(probe->display, wanted, &config, 1, &count) &&
	    count == 1) {
		get(probe->display, config, EGL_MIN_SWAP_INTERVAL, &least);
		get(probe->display, config, EGL_MAX_SWAP_INTERVAL, &most);
	}
	return interval < least ? least : interval > most ? most : interval;
}

static void
measure(struct gputop_probe *probe, struct gputop_drawable *drawable)
{
	drawable->size =
		(struct gputop_size){ attribute(probe, EGL_WIDTH), attribute(probe, EGL_HEIGHT) };
	if (drawable->is_stale) {
		bool is_default = drawable->interval == GPUTOP_SWAP_INTERVAL_UNKNOWN;

		/* For any other kind of surface, the query leaves the value alone. */
		drawable->is_offscreen = attribute(probe, EGL_LARGEST_PBUFFER) != -1;
		drawable->interval =
			drawable->is_offscreen
				? 0
				: clamp_interval(probe, is_default ? 1 : drawable->interval);
	}
	clear_error();
}

static bool
set_interval(struct gputop_probe *probe, int interval)
{
	__typeof__(eglSwapInterval) *set = GPUTOP_REAL(eglSwapInterval);
	bool done =
		set && clamp_interval(probe, interval) == interval && set(probe->display, interval);

	clear_error();
	return done;
}

/* No refresh rate: Mesa 22.3 offers eglGetMscRateANGLE on software renderers, and crashes in it. */
static const struct gputop_window_system egl = {
	.name = "egl",
	.identify = identify,
	.measure = measure,
	.set_interval = set_interval,
};

__eglMustCastToProperFunctionPointerType
gputop_handle_eglGetProcAddress(gputop_eglGetProcAddress_fn *real, const char *name)
{
	return gputop_substitute(name, real(name));
}

/* Returns false if the program's own list has to do. */
static bool
add_debug_flag(const EGLint *attributes, EGLint changed[MAX_ATTRIBUTES])
{
	EGLint count = 0, flags = 0;

	for (const EGLint *pair = attributes; pair && pair[0] != EGL_NONE; pair += 2) {
		bool is_switch = pair[0] == EGL_CONTEXT_OPENGL_NO_ERROR_KHR ||
				 pair[0] == EGL_CONTEXT_OPENGL_DEBUG;

		if (count + 5 > MAX_ATTRIBUTES || (is_switch && pair[1]))
			return false;
		if (pair[0] == EGL_CONTEXT_FLAGS_KHR) {
			flags = pair[1];
		} else if (!is_switch) {
			changed[count++] = pair[0];
			changed[count++] = pair[1];
		}
	}
	changed[count++] = EGL_CONTEXT_FLAGS_KHR;
	changed[count++] = flags | EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR;
	changed[count] = EGL_NONE;
	return !(flags & EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR);
}

EGLContext
gputop_handle_eglCreateContext(gputop_eglCreateContext_fn *real, EGLDisplay display,
			       EGLConfig config, EGLContext share, const EGLint *attributes)
{
	EGLint changed[MAX_ATTRIBUTES];
	EGLContext context = EGL_NO_CONTEXT;

	if (gputop_settings()->debug_context && add_debug_flag(attributes, changed))
		context = real(display, config, share, changed);

	bool forced = context != EGL_NO_CONTEXT;
	if (!forced)
		context = real(display, config, share, attributes);
	gputop_contexts_created(&egl, display, context, share, forced);
	return context;
}

EGLBoolean
gputop_handle_eglDestroyContext(gputop_eglDestroyContext_fn *real, EGLDisplay display,
				EGLContext context)
{
	struct gputop_probe *probe = gputop_contexts_before_destroy(&egl, context);
	EGLBoolean result = real(display, context);

	gputop_contexts_after_destroy(probe, result);
	return result;
}

EGLBoolean
gputop_handle_eglTerminate(gputop_eglTerminate_fn *real, EGLDisplay display)
{
	EGLBoolean result = real(display);

	if (result) {
		gputop_windows_forget_egl_surface(NULL);
		gputop_contexts_destroyed(&egl, display, NULL);
	}
	return result;
}

EGLBoolean
gputop_handle_eglMakeCurrent(gputop_eglMakeCurrent_fn *real, EGLDisplay display, EGLSurface draw,
			     EGLSurface read, EGLContext context)
{
	struct gputop_binding binding = { &egl, display, context, (uintptr_t)draw };
	struct gputop_outer_call call = gputop_contexts_before_bind(&binding);
	EGLBoolean result = real(display, draw, read, context);

	gputop_contexts_after_bind(call, &binding, result);
	return result;
}

EGLBoolean
gputop_handle_eglReleaseThread(gputop_eglReleaseThread_fn *real)
{
	struct gputop_binding binding = { &egl };
	struct gputop_outer_call call = gputop_contexts_before_bind(&binding);
	EGLBoolean result = real();

	gputop_contexts_after_bind(call, &binding, result);
	return result;
}

static EGLBoolean
swapped(const struct gputop_outer_call *call, EGLSurface surface, EGLBoolean result)
{
	gputop_contexts_after_swap(call, &egl, (uintptr_t)surface, result);
	return result;
}

EGLBoolean
gputop_handle_eglSwapBuffers(gputop_eglSwapBuffers_fn *real, EGLDisplay display, EGLSurface surface)
{
	struct gputop_outer_call call = gputop_contexts_before_swap(&egl, (uintptr_t)surface);

	return swapped(&call, surface, real(display, surface));
}

EGLBoolean
gputop_handle_eglSwapBuffersWithDamageKHR(gputop_eglSwapBuffersWithDamageKHR_fn *real,
					  EGLDisplay display, EGLSurface surface,
					  const EGLint *rectangles, EGLint count)
{
	struct gputop_outer_call call = gputop_contexts_before_swap(&egl, (uintptr_t)surface);

	/* The compositor would not see the overlay come, change or go. No rectangles means all. */
	if (call.probe && call.probe->windows.overlay.drawable && count > 0)
		count = 0;
	return swapped(&call, surface, real(display, surface, rectangles, count));
}

EGLBoolean
gputop_handle_eglSwapBuffersRegionNOK(gputop_eglSwapBuffersRegionNOK_fn *real, EGLDisplay display,
				      EGLSurface surface, EGLint count, const EGLint *rectangles)
{
	struct gputop_outer_call call = gputop_contexts_before_swap(&egl, (uintptr_t)surface);

	return swapped(&call, surface, real(display, surface, count, rectangles));
}

EGLBoolean
gputop_handle_eglPostSubBufferNV(gputop_eglPostSubBufferNV_fn *real, EGLDisplay display,
				 EGLSurface surface, EGLint x, EGLint y, EGLint width,
				 EGLint height)
{
	struct gputop_outer_call call = gputop_contexts_before_swap(&egl, (uintptr_t)surface);

	return swapped(&call, surface, real(display, surface, x, y, width, height));
}
