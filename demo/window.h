/* A current GL context and something to draw on. Any failure ends the program with a message. */
#pragma once

#include <epoxy/gl.h>
#include <stdbool.h>

struct window {
	int width, height;
	bool is_offscreen;
	/* Returns false once the user has closed the window. */
	bool (*swap)(void);
	/* Keeps the display busy for a while from now, as a compositor might. NULL offscreen. */
	void (*stall_display)(double ms);
};

_Noreturn void fail(const char *why);

struct window window_open_glx(int width, int height, bool visible, bool vsync);

/* A pbuffer, which needs no display. `gles_version` is 0 for desktop GL. */
struct window window_open_egl(int width, int height, int gles_version);
