/* The sockets that the server listens on. */
#pragma once

#include "util/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct gputop_listener {
	int fds[4]; /* non-blocking */
	size_t count;
	uint16_t port;
	bool loopback; /* every one of them is */
	bool wildcard;
};

/*
 * Listens on each address of a name or number. NULL is loopback in both IP versions: a browser
 * tries either for "localhost", so another user must not be able to take one.
 */
int gputop_listener_open(struct gputop_listener *listener, const char *address, uint16_t port,
			 struct gputop_error *error);

void gputop_listener_close(struct gputop_listener *listener);
