#include "web/http/clients.h"

#include <sys/socket.h>
#include <unistd.h>

#define ACCEPTS_AT_ONCE 8

static struct gputop_client *
find_room(struct gputop_http_clients *clients, bool is_guest)
{
	struct gputop_client *room = NULL;
	size_t guests = 0;

	for (size_t i = 0; i < GPUTOP_MAX_CLIENTS; i++) {
		if (!clients->slots[i].present)
			room = &clients->slots[i];
		else
			guests += !clients->slots[i].from_owner;
	}
	return is_guest && guests >= GPUTOP_MAX_GUESTS ? NULL : room;
}

static void
turn_away(int fd)
{
	static const char busy[] = "HTTP/1.1 503 Service Unavailable\r\n"
				   "Content-Type: text/plain\r\nContent-Length: 17\r\n"
				   "Retry-After: 1\r\nConnection: close\r\n\r\ntoo many clients\n";
	char request[4096];

	/* Closing with the request unread would reset the connection, and lose the answer. */
	recv(fd, request, sizeof(request), 0);
	send(fd, busy, sizeof(busy) - 1, MSG_NOSIGNAL);
	close(fd);
}

void
gputop_clients_accept(struct gputop_http_clients *clients, int listener,
		      const struct gputop_access *access, struct MHD_Daemon *daemon)
{
	for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
		struct sockaddr_storage address;
		socklen_t size = sizeof(address);
		int fd = accept4(listener, (struct sockaddr *)&address, &size,
				 SOCK_NONBLOCK | SOCK_CLOEXEC);
		struct gputop_client *client;
		bool from_owner;

		if (fd < 0)
			return;
		from_owner = gputop_access_is_owner(access, fd);
		client = find_room(clients, access->loopback && !from_owner);
		if (!client) {
			turn_away(fd);
			continue;
		}
		*client = (struct gputop_client){ true, from_owner, fd };
		/* The daemon closes the socket even if this fails. */
		if (MHD_add_connection(daemon, fd, (struct sockaddr *)&address, size) != MHD_YES)
			client->present = false;
	}
}

void
gputop_clients_notify(void *data, struct MHD_Connection *connection, void **context,
		      enum MHD_ConnectionNotificationCode code)
{
	struct gputop_http_clients *clients = data;
	struct gputop_client *client = *context;
	int fd;

	if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
		if (client)
			client->present = false;
		return;
	}
	fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	for (size_t i = 0; i < GPUTOP_MAX_CLIENTS; i++) {
		if (clients->slots[i].present && clients->slots[i].fd == fd)
			*context = &clients->slots[i];
	}
}

bool
gputop_client_is_owner(struct MHD_Connection *connection)
{
	const struct gputop_client *client =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;

	return client && client->from_owner;
}
