/* The X display and its windows. Any failure ends the program with a message. */
#pragma once

#include "demo/window.h"

#include <X11/Xutil.h>

Display *x11_display(void);

/* It keeps its size. `visual` is NULL for the screen's own. */
Window x11_create_window(const XVisualInfo *visual, int width, int height, bool visible);

/* Handles events. Returns false once the user has closed a window. */
bool x11_is_open(void);

/* Keeps the display busy for a while from now. */
void x11_stall(double ms);
