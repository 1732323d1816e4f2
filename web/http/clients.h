/* Accepts connections for the HTTP daemon, up to a limit, and remembers whose each is. */
#pragma once

#include "web/http/access.h"

#include <microhttpd.h>

#define GPUTOP_MAX_CLIENTS 192U
/* On loopback, other users get no more than this, so they cannot lock the owner out. */
#define GPUTOP_MAX_GUESTS 64U

/* A zeroed struct has none. */
struct gputop_http_clients {
	struct gputop_client {
		bool present;
		bool from_owner;
		int fd;
	} slots[GPUTOP_MAX_CLIENTS];
};

/* Takes a few of the connections that wait on `listener`. Past the limit they get a 503. */
void gputop_clients_accept(struct gputop_http_clients *clients, int listener,
			   const struct gputop_access *access, struct MHD_Daemon *daemon);

/* For MHD_OPTION_NOTIFY_CONNECTION, with the clients as `data`. */
void gputop_clients_notify(void *data, struct MHD_Connection *connection, void **context,
			   enum MHD_ConnectionNotificationCode code);

bool gputop_client_is_owner(struct MHD_Connection *connection);
