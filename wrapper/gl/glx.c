/* The GLX hooks. */
#include "wrapper/core/settings.h"
#include "wrapper/gl/contexts.h"
#include "wrapper/gl/table.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_ATTRIBUTES 64

static bool
has_extension(const struct gputop_probe *probe, const char *name)
{
	__typeof__(glXQueryExtensionsString) *list = GPUTOP_REAL(glXQueryExtensionsString);
	__typeof__(glXQueryContext) *query = GPUTOP_REAL(glXQueryContext);
	int screen = 0;

	if (!list || !query)
		return false;
	query(probe->display, (GLXContext)probe->handle, GLX_SCREEN, &screen);
	return gputop_list_has(list(probe->display, screen), name);
}

static bool
is_current(const void *handle)
{
	static __typeof__(glXGetCurrentContext) *_Atomic get;

	if (!get)
		get = GPUTOP_REAL(glXGetCurrentContext);
	return !get || get() == handle;
}

static void
identify(struct gputop_probe *probe)
{
	PFNGLXQUERYCURRENTRENDERERINTEGERMESAPROC query = NULL;
	unsigned vendor = 0, device = 0;
	char text[24];

	if (has_extension(probe, "GLX_MESA_query_renderer"))
		query = GPUTOP_REAL(glXQueryCurrentRendererIntegerMESA);
	/* A GPU that is not on PCI has all ones. */
	if (!query || !query(GLX_RENDERER_VENDOR_ID_MESA, &vendor) ||
	    !query(GLX_RENDERER_DEVICE_ID_MESA, &device) || vendor > 0xffff || device > 0xffff)
		return;
	snprintf(text, sizeof(text), "%04X:%04X", vendor, device);
	gputop_output_info(&probe->writer.output, GPUTOP_INFO_PCI_ID, text);
}

static int
attribute(const struct gputop_probe *probe, int name)
{
	__typeof__(glXQueryDrawable) *query = GPUTOP_REAL(glXQueryDrawable);
	unsigned value = 0;

	if (query)
		query(probe->display, (GLXDrawable)probe->drawable, name, &value);
	return (int)value;
}

static int
read_interval(const struct gputop_probe *probe)
{
	/* Mesa's GLX_LATE_SWAPS_TEAR_EXT is always true, so the sign is the program's own. */
	if (has_extension(probe, "GLX_EXT_swap_control"))
		return abs(attribute(probe, GLX_SWAP_INTERVAL_EXT)) *
		       (probe->drawables.asked_to_tear ? -1 : 1);

	PFNGLXGETSWAPINTERVALMESAPROC get = NULL;
	if (has_extension(probe, "GLX_MESA_swap_control"))
		get = GPUTOP_REAL(glXGetSwapIntervalMESA);
	return get ? get() : GPUTOP_SWAP_INTERVAL_UNKNOWN;
}

static void
measure(struct gputop_probe *probe, struct gputop_drawable *drawable)
{
	drawable->size =
		(struct gputop_size){ attribute(probe, GLX_WIDTH), attribute(probe, GLX_HEIGHT) };
	if (drawable->is_stale)
		drawable->interval = read_interval(probe);
}

static int64_t
refresh_millihertz(struct gputop_probe *probe)
{
	PFNGLXGETMSCRATEOMLPROC get = NULL;
	int32_t numerator = 0, denominator = 0;

	if (has_extension(probe, "GLX_OML_sync_control"))
		get = GPUTOP_REAL(glXGetMscRateOML);
	if (!get || !get(probe->display, (GLXDrawable)probe->drawable, &numerator, &denominator) ||
	    denominator <= 0)
		return 0;
	return (int64_t)numerator * 1000 / denominator;
}

static bool
set_interval(struct gputop_probe *probe, int interval)
{
	PFNGLXSWAPINTERVALEXTPROC set_ext = NULL;
	PFNGLXSWAPINTERVALMESAPROC set_mesa = NULL;

	if (has_extension(probe, "GLX_EXT_swap_control"))
		set_ext = GPUTOP_REAL(glXSwapIntervalEXT);
	else if (has_extension(probe, "GLX_MESA_swap_control"))
		set_mesa = GPUTOP_REAL(glXSwapIntervalMESA);

	if (set_ext)
		set_ext(probe->display, (GLXDrawable)probe->drawable, interval);
	else if (set_mesa)
		set_mesa(interval);
	return read_interval(probe) == interval;
}

static const struct gputop_window_system glx = {
	.name = "glx",
	.is_current = is_current,
	.identify = identify,
	.measure = measure,
	.refresh_millihertz = refresh_millihertz,
	.set_interval = set_interval,
};

__GLXextFuncPtr
gputop_handle_glXGetProcAddress(gputop_glXGetProcAddress_fn *real, const GLubyte *name)
{
	return gputop_substitute((const char *)name, real(name));
}

static GLXContext
created(Display *display, GLXContext share, GLXContext context, bool forced_debug)
{
	gputop_contexts_created(&glx, display, context, share, forced_debug);
	return context;
}

GLXContext
gputop_handle_glXCreateContext(gputop_glXCreateContext_fn *real, Display *display,
			       XVisualInfo *visual, GLXContext share, Bool direct)
{
	return created(display, share, real(display, visual, share, direct), false);
}

GLXContext
gputop_handle_glXCreateNewContext(gputop_glXCreateNewContext_fn *real, Display *display,
				  GLXFBConfig config, int type, GLXContext share, Bool direct)
{
	return created(display, share, real(display, config, type, share, direct), false);
}

GLXContext
gputop_handle_glXCreateContextWithConfigSGIX(gputop_glXCreateContextWithConfigSGIX_fn *real,
					     Display *display, GLXFBConfigSGIX config, int type,
					     GLXContext share, Bool direct)
{
	return created(display, share, real(display, config, type, share, direct), false);
}

/* Returns false if the program's own list has to do. */
static bool
add_debug_flag(const int *attributes, int changed[MAX_ATTRIBUTES])
{
	int count = 0, flags = 0;

	for (const int *pair = attributes; pair && pair[0] != None; pair += 2) {
		if (count + 5 > MAX_ATTRIBUTES ||
		    (pair[0] == GLX_CONTEXT_OPENGL_NO_ERROR_ARB && pair[1]))
			return false;
		if (pair[0] == GLX_CONTEXT_FLAGS_ARB) {
			flags = pair[1];
			continue;
		}
		changed[count++] = pair[0];
		changed[count++] = pair[1];
	}
	changed[count++] = GLX_CONTEXT_FLAGS_ARB;
	changed[count++] = flags | GLX_CONTEXT_DEBUG_BIT_ARB;
	changed[count] = None;
	return !(flags & GLX_CONTEXT_DEBUG_BIT_ARB);
}

GLXContext
gputop_handle_glXCreateContextAttribsARB(gputop_glXCreateContextAttribsARB_fn *real,
					 Display *display, GLXFBConfig config, GLXContext share,
					 Bool direct, const int *attributes)
{
	int changed[MAX_ATTRIBUTES];
	bool forced = gputop_settings()->debug_context && add_debug_flag(attributes, changed);

	return created(display, share,
		       real(display, config, share, direct, forced ? changed : attributes), forced);
}

void
gputop_handle_glXDestroyContext(gputop_glXDestroyContext_fn *real, Display *display,
				GLXContext context)
{
	struct gputop_probe *probe = gputop_contexts_before_destroy(&glx, context);

	real(display, context);
	gputop_contexts_after_destroy(probe, true);
}

Bool
gputop_handle_glXMakeCurrent(gputop_glXMakeCurrent_fn *real, Display *display, GLXDrawable drawable,
			     GLXContext context)
{
	struct gputop_binding binding = { &glx, display, context, drawable };
	struct gputop_outer_call call = gputop_contexts_before_bind(&binding);
	Bool result = real(display, drawable, context);

	gputop_contexts_after_bind(call, &binding, result);
	return result;
}

Bool
gputop_handle_glXMakeContextCurrent(gputop_glXMakeContextCurrent_fn *real, Display *display,
				    GLXDrawable draw, GLXDrawable read, GLXContext context)
{
	struct gputop_binding binding = { &glx, display, context, draw };
	struct gputop_outer_call call = gputop_contexts_before_bind(&binding);
	Bool result = real(display, draw, read, context);

	gputop_contexts_after_bind(call, &binding, result);
	return result;
}

GLXWindow
gputop_handle_glXCreateWindow(gputop_glXCreateWindow_fn *real, Display *display, GLXFBConfig config,
			      Window window, const int *attributes)
{
	GLXWindow drawable = real(display, config, window, attributes);

	gputop_windows_add_glx_window(drawable, window);
	return drawable;
}

void
gputop_handle_glXSwapBuffers(gputop_glXSwapBuffers_fn *real, Display *display, GLXDrawable drawable)
{
	struct gputop_outer_call call = gputop_contexts_before_swap(&glx, drawable);

	real(display, drawable);
	gputop_contexts_after_swap(&call, &glx, drawable, true);
}

int64_t
gputop_handle_glXSwapBuffersMscOML(gputop_glXSwapBuffersMscOML_fn *real, Display *display,
				   GLXDrawable drawable, int64_t target, int64_t divisor,
				   int64_t remainder)
{
	struct gputop_outer_call call = gputop_contexts_before_swap(&glx, drawable);
	int64_t result = real(display, drawable, target, divisor, remainder);

	gputop_contexts_after_swap(&call, &glx, drawable, result >= 0);
	return result;
}
