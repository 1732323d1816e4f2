/* --remote: shows a run in a browser. Without the web UI in the build, each part says so. */
#pragma once

#include "launcher/live/live.h"
#include "web/server.h"

/* --remote, --port, --listen, and the hidden --for-pid. */
extern const struct gputop_option_group gputop_remote_options;

/* Serves a live run. It does nothing without --remote, so a command can always list it. */
extern const struct gputop_service gputop_remote_service;

/* Was --remote given? */
bool gputop_remote_requested(void);

/* The program whose probe started this server, which ends with it; or 0. */
pid_t gputop_remote_for_pid(void);

/*
 * Serves one loaded file, or two as base and new, until SIGINT, SIGTERM or SIGHUP. The sessions
 * are committed, were loaded with gputop_retain_all, and stay the caller's. Returns as a command's
 * run() does.
 */
int gputop_remote_view(const struct gputop_web_run *runs, size_t count, struct gputop_error *error);

/* Is the live run's page open in a browser? */
bool gputop_remote_has_pages(struct gputop_live *live);

/*
 * Call this after a live run, before its session is freed. If the run ended by itself under an open
 * page, it is served until that closes or a signal comes.
 */
void gputop_remote_linger(void);
