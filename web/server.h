/* The web UI's HTTP server. It runs on its caller's thread and event loop, and never blocks. */
#pragma once

#include "model/error.h"
#include "model/session.h"

#include <stdint.h>

#define GPUTOP_WEB_MAX_RUNS 2U

struct gputop_web_run {
	struct gputop_session *session;
	const char *path; /* the file that it was read from; NULL if it is live */
};
