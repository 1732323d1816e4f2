#include "demo/x11.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static Display *display, *stalling_display;
static Atom close_request;

Display *
x11_display(void)
{
	if (display)
		return display;
	XInitThreads();
	display = XOpenDisplay(NULL);
	stalling_display = XOpenDisplay(NULL);
	if (!display || !stalling_display)
		fail(getenv("DISPLAY") ? "cannot open the X display" : "DISPLAY is not set");
	return display;
}

Window
x11_create_window(const XVisualInfo *visual, int width, int height, bool visible)
{
	Window root = DefaultRootWindow(x11_display());
	XSetWindowAttributes attributes = {
		.colormap = visual ? XCreateColormap(display, root, visual->visual, AllocNone)
				   : CopyFromParent,
	};
	XSizeHints fixed_size = { .flags = PMinSize | PMaxSize };
	Window window = XCreateWindow(display, root, 0, 0, width, height, 0,
				      visual ? visual->depth : CopyFromParent, InputOutput,
				      visual ? visual->visual : NULL, CWColormap | CWBorderPixel,
				      &attributes);

	fixed_size.min_width = fixed_size.max_width = width;
	fixed_size.min_height = fixed_size.max_height = height;
	XSetWMNormalHints(display, window, &fixed_size);
	XStoreName(display, window, "gputop-demo");
	close_request = XInternAtom(display, "WM_DELETE_WINDOW", False);
	XSetWMProtocols(display, window, &close_request, 1);
	if (visible)
		XMapWindow(display, window);
	return window;
}

bool
x11_is_open(void)
{
	bool is_open = true;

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

void
x11_stall(double ms)
{
	pthread_t thread;

	XGrabServer(stalling_display);
	XSync(stalling_display, False);
	if (pthread_create(&thread, NULL, release_display, (void *)(uintptr_t)(ms * 1000)) != 0)
		fail("cannot start a thread");
	pthread_detach(thread);
}
