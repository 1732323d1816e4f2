/* Sets the variables that put the stand-in libraries under a program. */
#pragma once

#include "launcher/live/live.h"

/* LD_LIBRARY_PATH, LD_AUDIT, GPUTOP_GL_LIBRARY and GPUTOP_EGL_LIBRARY. */
extern const struct gputop_service gputop_interception_service;

/* --libgl, --libegl and --no-audit. */
extern const struct gputop_option_group gputop_interception_options;
