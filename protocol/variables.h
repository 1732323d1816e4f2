/* The environment variables by which a launcher, or a user, sets up the probe. */
#pragma once

/* "ncurses" or "remote". The probe is inert without it. */
#define GPUTOP_ENV_MODE "GPUTOP_MODE"
#define GPUTOP_ENV_SOCKET "GPUTOP_SOCKET"
#define GPUTOP_ENV_GL_LIBRARY "GPUTOP_GL_LIBRARY"
#define GPUTOP_ENV_EGL_LIBRARY "GPUTOP_EGL_LIBRARY"
/* These hold the text of --counters and --frame. */
#define GPUTOP_ENV_COUNTERS "GPUTOP_COUNTERS"
#define GPUTOP_ENV_FRAME "GPUTOP_FRAME"
/* Switches: on unless unset, empty or "0". */
#define GPUTOP_ENV_DEBUG_CONTEXT "GPUTOP_FORCE_DEBUG_CONTEXT"
#define GPUTOP_ENV_SCISSOR_TEST "GPUTOP_GL_SCISSOR_TEST"
#define GPUTOP_ENV_NO_AUDIT "GPUTOP_NO_AUDIT"
#define GPUTOP_ENV_SHADER_SOURCE "GPUTOP_SHADER_SOURCE"
/* The port of the server that the probe starts for GPUTOP_MODE=remote. */
#define GPUTOP_ENV_PORT "GPUTOP_PORT"
/* The text of --detail: "light", "auto" or "full". */
#define GPUTOP_ENV_DETAIL "GPUTOP_DETAIL"
