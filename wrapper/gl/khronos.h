/* The types and constants of GL, GLX and EGL. */
#pragma once

#include "query/gl/api.h"

#include <stddef.h>

#define EGL_NO_X11
#define EGL_EGLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>

#ifdef HAVE_GLX
#define GLX_GLXEXT_PROTOTYPES
#include <GL/glx.h>
#endif

/* OpenGL ES has the same callback type under another name. */
typedef GLDEBUGPROC GLDEBUGPROCKHR;
