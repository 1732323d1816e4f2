#include "demo/x11.h"

#include <epoxy/glx.h>

static Window x_window;

static bool
swap(void)
{
	glXSwapBuffers(x11_display(), x_window);
	return x11_is_open();
}

struct window
window_open_glx(int width, int height, bool visible, bool vsync)
{
	int wanted[] = { GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None };
	Display *display = x11_display();
	XVisualInfo *visual = epoxy_has_glx(display)
				      ? glXChooseVisual(display, DefaultScreen(display), wanted)
				      : NULL;
	if (!visual)
		fail("there is no libGL, or the X display has no GLX");
	x_window = x11_create_window(visual, width, height, visible);

	GLXContext context = glXCreateContext(display, visual, NULL, True);
	XFree(visual);
	if (!context || !glXMakeCurrent(display, x_window, context))
		fail("cannot make a GLX context");
	if (epoxy_has_glx_extension(display, DefaultScreen(display), "GLX_EXT_swap_control"))
		glXSwapIntervalEXT(display, x_window, vsync);
	return (struct window){ width, height, false, swap, x11_stall };
}
