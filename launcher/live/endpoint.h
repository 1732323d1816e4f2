/* A viewer's listening socket, in a folder that only its user can enter. */
#pragma once

#include "protocol/socket.h"
#include "util/error.h"

#include <stdbool.h>

struct gputop_endpoint {
	int fd; /* -1 when closed */
	char path[GPUTOP_SOCKET_PATH_BYTES];
	bool is_private;
};

/* Listens on $GPUTOP_SOCKET, or the user's default. -EADDRINUSE: another viewer does already. */
int gputop_endpoint_open_shared(struct gputop_endpoint *endpoint, struct gputop_error *error);

/* Listens in a new folder, for one run alone. */
int gputop_endpoint_open_private(struct gputop_endpoint *endpoint, struct gputop_error *error);

void gputop_endpoint_close(struct gputop_endpoint *endpoint);
