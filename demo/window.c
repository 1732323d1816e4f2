#include "demo/window.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

void
fail(const char *why)
{
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, why);
	exit(EXIT_FAILURE);
}

#ifndef HAVE_DEMO_GLX
struct window
window_open_glx(int width, int height, bool visible, bool vsync)
{
	(void)width, (void)height, (void)visible, (void)vsync;
	fail("built without GLX");
}
#endif
