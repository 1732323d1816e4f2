/* The web UI's HTTP server. It runs on its caller's thread and event loop. */
#pragma once

#include "model/session.h"
#include "util/error.h"

#include <stdint.h>

#define GPUTOP_WEB_MAX_RUNS 2U
#define GPUTOP_WEB_DEFAULT_PORT 7890

/* What every entry point says in a build that leaves the web UI out. */
#define GPUTOP_WEB_ABSENT                                                                          \
	"this gputop was built without the web UI; configure's summary says what it needs"

struct gputop_web_run {
	struct gputop_session *session;
	const char *path; /* the file that it was read from; NULL if it is live */
};

struct gputop_web_settings {
	const char *address;    /* NULL: loopback */
	uint16_t port;          /* 0: any free one */
	const char *token_file; /* NULL: a random token */
};

struct gputop_web_server;

/* Starts to listen. The runs' sessions must outlive the server. */
int gputop_web_server_open(const struct gputop_web_settings *settings,
			   const struct gputop_web_run *runs, size_t run_count,
			   struct gputop_web_server **opened, struct gputop_error *error);

/* Tells the user where to point a browser. */
void gputop_web_server_print_address(const struct gputop_web_server *server);

int gputop_web_server_fd(const struct gputop_web_server *server);

/*
 * Computes at most one answer, so that the caller's other work goes on between them. Call it when
 * the descriptor is readable, and else after the milliseconds that it returns.
 */
int gputop_web_server_dispatch(struct gputop_web_server *server);

/* Is the page open in a browser, or was it a moment ago? Other clients do not count. */
bool gputop_web_server_has_pages(const struct gputop_web_server *server);

/* Hands open pages a copy of a live run, lets downloads finish, and stops: 3 s or so at most. */
void gputop_web_server_close(struct gputop_web_server *server);
