#include "launcher/live/listener.h"

#include "launcher/live/endpoint.h"
#include "launcher/live/feeds.h"
#include "launcher/live/request.h"
#include "launcher/program/user.h"
#include "launcher/remote/remote.h"
#include "protocol/variables.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* Connections that have sent nothing yet. A newcomer takes the oldest one's place. */
#define MAX_WAITING 64
#define PATIENCE_NS (10 * GPUTOP_NS_PER_S)
/* So that a flood of connections cannot starve the programs that are being read. */
#define ACCEPTS_AT_ONCE 64

struct connection {
	bool is_open;
	int fd;
	pid_t pid;
	int64_t accepted_ns;
};

struct listener {
	struct gputop_live *live;
	struct gputop_endpoint endpoint;
	uv_poll_t poll;
	struct connection waiting[MAX_WAITING];
	size_t next_waiting;
};

/* Takes the channel if it has come. Hangs up then, and also on the last try. */
static void
serve(struct gputop_live *live, struct connection *connection, bool is_last_try)
{
	if (!connection->is_open)
		return;

	int fd = gputop_socket_receive(connection->fd);
	if (fd == -EAGAIN && !is_last_try)
		return;
	close(connection->fd);
	connection->is_open = false;
	if (fd >= 0) {
		if (!gputop_request_serve(live, fd))
			gputop_feeds_add(live, fd, connection->pid);
		close(fd);
	}
}

static void
serve_waiting(struct listener *listener, int64_t patience_ns)
{
	int64_t now_ns = gputop_now_ns();

	for (size_t i = 0; i < MAX_WAITING; i++)
		serve(listener->live, &listener->waiting[i],
		      now_ns - listener->waiting[i].accepted_ns >= patience_ns);
}

static void
accept_connections(struct listener *listener, int limit)
{
	int fd;

	while (limit-- && (fd = accept4(listener->endpoint.fd, NULL, NULL,
					SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0) {
		struct ucred peer;

		if (gputop_socket_peer(fd, &peer) < 0 ||
		    (peer.uid != gputop_user()->uid && peer.uid != geteuid())) {
			close(fd);
			continue;
		}

		struct connection connection = { true, fd, peer.pid, gputop_now_ns() };
		serve(listener->live, &connection, false);
		/* We usually wake between a probe's connect and its send. */
		if (connection.is_open && poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, 1) > 0)
			serve(listener->live, &connection, false);
		if (connection.is_open) {
			struct connection *slot =
				&listener->waiting[listener->next_waiting++ % MAX_WAITING];

			serve(listener->live, slot, true);
			*slot = connection;
			limit = limit < ACCEPTS_AT_ONCE ? 0 : limit;
		}
	}
}

static void
on_connection(uv_poll_t *handle, int status, int events)
{
	(void)status, (void)events;
	accept_connections(handle->data, ACCEPTS_AT_ONCE);
}

static int
open_endpoint(struct listener *listener, struct gputop_live *live, struct gputop_error *error)
{
	const char *chosen = getenv(GPUTOP_ENV_SOCKET);

	/* An attached run listens only for requests. */
	if (live->pid || (live->program && !(chosen && *chosen)))
		return gputop_endpoint_open_private(&listener->endpoint, error);

	int result = gputop_endpoint_open_shared(&listener->endpoint, error);
	if (result == -EADDRINUSE && live->program)
		return gputop_endpoint_open_private(&listener->endpoint, error);
	if (result == 0 || live->program || gputop_remote_for_pid())
		return result;

	/* The devices are still worth watching. */
	gputop_session_notice(live->session, GPUTOP_TOPIC_RUN,
			      "No program can connect: %s. `gputop attach PID` works regardless.",
			      error->message);
	return 0;
}

static int
open_listener(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct listener *listener = state;
	int result = open_endpoint(listener, live, error);

	listener->live = live;
	if (listener->endpoint.fd < 0)
		return live->pid ? 0 : result;
	live->socket = listener->endpoint.path;
	if (listener->endpoint.is_private)
		live->private_socket = listener->endpoint.path;
	uv_poll_init(&live->loop, &listener->poll, listener->endpoint.fd);
	listener->poll.data = listener;
	uv_poll_start(&listener->poll, UV_READABLE, on_connection);
	return 0;
}

static int
add_socket_variable(struct gputop_environment *environment, struct gputop_error *error)
{
	const char *path = getenv(GPUTOP_ENV_SOCKET);

	(void)error;
	if (path && *path)
		gputop_environment_set(environment, GPUTOP_ENV_SOCKET, path);
	return 0;
}

/* After a stall the timers run first, and would commit frames without a waiting context's work. */
static void
catch_up_listener(void *state, __attribute__((unused)) struct gputop_live *live)
{
	struct listener *listener = state;

	if (listener->endpoint.fd >= 0)
		accept_connections(listener, ACCEPTS_AT_ONCE);
	serve_waiting(listener, PATIENCE_NS);
}

/* A short program can be over before its connection is accepted. */
static void
finish_listener(void *state, __attribute__((unused)) struct gputop_live *live)
{
	struct listener *listener = state;

	if (listener->endpoint.fd < 0)
		return;
	uv_poll_stop(&listener->poll);
	accept_connections(listener, SOMAXCONN);
	serve_waiting(listener, 0);
}

static int
close_listener(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct listener *listener = state;

	(void)live, (void)error;
	if (listener->endpoint.fd >= 0)
		uv_close((uv_handle_t *)&listener->poll, NULL);
	gputop_endpoint_close(&listener->endpoint);
	return 0;
}

const struct gputop_service gputop_listener_service = {
	.state_bytes = sizeof(struct listener),
	.environment = add_socket_variable,
	.open = open_listener,
	.catch_up = catch_up_listener,
	.finish = finish_listener,
	.close = close_listener,
};
