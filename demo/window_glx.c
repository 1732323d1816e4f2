#include "demo/window.h"

#include <X11/Xutil.h>
#include <epoxy/glx.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static Display *display, *stalling_display;
static Window x_window;
static Atom close_request;

static bool
swap(void)
{
	bool is_open = true;

	glXSwapBuffers(display, x_window);
	while (XPending(display)) {
		XEvent event;

		XNextEvent(display, &event);
		is_open &= event.type != ClientMessage ||
			   (Atom)event.xclient.data.l[0] != close_request;
	}
	return is_open;
}

static void *
release_display(void *microseconds)
{
	usleep((useconds_t)(uintptr_t)microseconds);
	XUngrabServer(stalling_display);
	XFlush(stalling_display);
	return NULL;
}

static void
stall_display(double ms)
{
	pthread_t thread;

	XGrabServer(stalling_display);
	XSync(stalling_display, False);
	if (pthread_create(&thread, NULL, release_display, (void *)(uintptr_t)(ms * 1000)) != 0)
		fail("cannot start a thread");
	pthread_detach(thread);
}

static void
create_window(const XVisualInfo *visual, int width, int height)
{
	Window root = DefaultRootWindow(display);
	XSetWindowAttributes attributes = {
		.colormap = XCreateColormap(display, root, visual->visual, AllocNone),
	};
	XSizeHints fixed_size = { .flags = PMinSize | PMaxSize };

	x_window = XCreateWindow(display, root, 0, 0, width, height, 0, visual->depth, InputOutput,
				 visual->visual, CWColormap | CWBorderPixel, &attributes);
	fixed_size.min_width = fixed_size.max_width = width;
	fixed_size.min_height = fixed_size.max_height = height;
	XSetWMNormalHints(display, x_window, &fixed_size);
	XStoreName(display, x_window, "gputop-demo");
	close_request = XInternAtom(display, "WM_DELETE_WINDOW", False);
	XSetWMProtocols(display, x_window, &close_request, 1);
}

struct window
window_open_glx(int width, int height, bool visible, bool vsync)
{
	int wanted[] = { GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, None };

	XInitThreads();
	display = XOpenDisplay(NULL);
	stalling_display = XOpenDisplay(NULL);
	if (!display || !stalling_display)
		fail(getenv("DISPLAY") ? "cannot open the X display" : "DISPLAY is not set");

	XVisualInfo *visual = epoxy_has_glx(display)
				      ? glXChooseVisual(display, DefaultScreen(display), wanted)
				      : NULL;
	if (!visual)
		fail("there is no libGL, or the X display has no GLX");
	create_window(visual, width, height);
	if (visible)
		XMapWindow(display, x_window);

	GLXContext context = glXCreateContext(display, visual, NULL, True);
	XFree(visual);
	if (!context || !glXMakeCurrent(display, x_window, context))
		fail("cannot make a GLX context");
	if (epoxy_has_glx_extension(display, DefaultScreen(display), "GLX_EXT_swap_control"))
		glXSwapIntervalEXT(display, x_window, vsync);
	return (struct window){ width, height, false, swap, stall_display };
}
