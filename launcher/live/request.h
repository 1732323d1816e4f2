/*
 * Requests from `gputop mark` and the like to a run. One travels as a program's channel does: the
 * descriptor sent to the run's socket is then a socket, which holds the request and takes the
 * reply.
 */
#pragma once

#include "launcher/live/live.h"

#define GPUTOP_REQUEST_TEXT_BYTES 1024

struct gputop_run_request {
	char verb[16];
	int64_t time_ns; /* when it was made */
	char text[GPUTOP_REQUEST_TEXT_BYTES];
};

/*
 * Asks the run that this process was started from, or else each of the user's runs, and prints
 * their replies. Returns how many did as asked, or a negative errno if none did and one failed.
 */
int gputop_request_send(const char *verb, const char *text, struct gputop_error *error);

/* If `fd` holds a request, answers it and returns true. It never waits. */
bool gputop_request_serve(struct gputop_live *live, int fd);
