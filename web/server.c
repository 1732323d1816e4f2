#include "web/server.h"

#include "util/memory.h"
#include "web/http/clients.h"
#include "web/http/listener.h"
#include "web/http/request.h"
#include "web/http/response.h"
#include "web/http/sse.h"
#include "web/page.h"
#include "web/snapshot.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#define MAX_REQUEST_BYTES 32768U
#define IDLE_TIMEOUT_S 30U
#define LIVE_EVENT_NS (200 * GPUTOP_NS_PER_MS)
/* A file never changes, but only a write finds out that a client has gone. */
#define FILE_EVENT_NS GPUTOP_NS_PER_S
/* A page that is gone for this long is not being reloaded. */
#define RELOAD_NS (4 * GPUTOP_NS_PER_S)
/* The longest that sending keeps the caller from its other work. */
#define SENDING_NS (3 * GPUTOP_NS_PER_MS)
/* On closing: the time for making the last copy of a live run, and for finishing what is sent. */
#define SNAPSHOT_NS GPUTOP_NS_PER_S
#define FAREWELL_NS (2 * GPUTOP_NS_PER_S)

struct gputop_web_server {
	struct gputop_listener listener;
	struct gputop_access access;
	struct gputop_http_clients clients;
	struct gputop_sse events;
	struct gputop_work work;
	struct MHD_Daemon *daemon;
	int epoll;
	size_t open_requests;
	int64_t opened_ns; /* tells a page that a new server has taken the port */
	int64_t event_due_ns;
	int64_t page_seen_ns;
	bool was_live; /* at the last event */
};

static enum MHD_Result
serve(struct gputop_web_server *server, struct gputop_request *request)
{
	const struct gputop_error closing = { "gputop is closing" };
	struct MHD_Connection *connection = request->job.connection;

	if (server->events.ended)
		return gputop_refuse(connection, -ESHUTDOWN, &closing);
	if (request->target == GPUTOP_TARGET_JOB)
		return gputop_work_submit(&server->work, &request->job);
	if (request->target == GPUTOP_TARGET_EVENTS) {
		bool is_page =
			MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "page");

		return gputop_respond(connection, MHD_HTTP_OK,
				      gputop_sse_subscribe(&server->events, connection, is_page));
	}
	return gputop_respond(
		connection, MHD_HTTP_OK,
		gputop_response_text(gputop_format("%s%s", gputop_page_head, gputop_page_tail),
				     "text/html; charset=utf-8"));
}

/* Called after the headers, and again when the request is whole. Refusing early hangs up. */
static enum MHD_Result
on_request(void *data, struct MHD_Connection *connection, const char *path, const char *method,
	   const char *version, const char *body, size_t *body_size, void **context)
{
	struct gputop_web_server *server = data;
	struct gputop_error error;
	int result;

	(void)version;
	(void)body;
	if (*context)
		return *body_size ? MHD_NO : serve(server, *context);
	*context = gputop_alloc(1, sizeof(struct gputop_request));
	server->open_requests++;
	result = gputop_request_read(*context, connection, method, path, &server->access, &error);
	return result < 0 ? gputop_refuse(connection, result, &error) : MHD_YES;
}

static void
on_request_done(void *data, struct MHD_Connection *connection, void **context,
		enum MHD_RequestTerminationCode code)
{
	struct gputop_web_server *server = data;

	(void)connection;
	(void)code;
	server->open_requests -= *context != NULL;
	free(*context);
	*context = NULL;
}

static bool
watch(const struct gputop_web_server *server, int fd)
{
	struct epoll_event event = { .events = EPOLLIN };

	return epoll_ctl(server->epoll, EPOLL_CTL_ADD, fd, &event) == 0;
}

static int
start_daemon(struct gputop_web_server *server, struct gputop_error *error)
{
	bool started;

	server->epoll = epoll_create1(EPOLL_CLOEXEC);
	server->daemon = MHD_start_daemon(
		MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
		on_request, server, MHD_OPTION_NOTIFY_COMPLETED, on_request_done, server,
		MHD_OPTION_NOTIFY_CONNECTION, gputop_clients_notify, &server->clients,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MAX_REQUEST_BYTES,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, MHD_OPTION_END);
	started = server->daemon &&
		  watch(server,
			MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
	for (size_t i = 0; started && i < server->listener.count; i++)
		started = watch(server, server->listener.fds[i]);
	if (!started)
		return gputop_fail(error, -EIO, "cannot start the web server: %s", strerror(errno));
	return 0;
}

static void
free_server(struct gputop_web_server *server)
{
	if (server->daemon)
		MHD_stop_daemon(server->daemon);
	if (server->epoll >= 0)
		close(server->epoll);
	gputop_listener_close(&server->listener);
	gputop_sse_free(&server->events);
	gputop_work_free(&server->work);
	free(server);
}

int
gputop_web_server_open(const struct gputop_web_settings *settings,
		       const struct gputop_web_run *runs, size_t run_count,
		       struct gputop_web_server **opened, struct gputop_error *error)
{
	struct gputop_web_server *server;
	int result;

	if (run_count > GPUTOP_WEB_MAX_RUNS)
		return gputop_fail(error, -EINVAL, "the web UI shows one file, or compares two");
	server = gputop_alloc(1, sizeof(*server));
	server->epoll = -1;
	server->opened_ns = gputop_now_ns();
	gputop_work_init(&server->work, runs, run_count);
	result = gputop_listener_open(&server->listener, settings->address, settings->port, error);
	if (result == 0)
		result = gputop_access_init(&server->access, server->listener.loopback,
					    settings->address, settings->token_file, error);
	if (result == 0)
		result = start_daemon(server, error);
	if (result < 0)
		free_server(server);
	else
		*opened = server;
	return result;
}

void
gputop_web_server_print_address(const struct gputop_web_server *server)
{
	const struct gputop_access *access = &server->access;
	const char *host = access->address ? access->address : "localhost";
	char *url;

	if (server->listener.wildcard)
		host = access->machine;
	url = strchr(host, ':') ? gputop_format("http://[%s]:%u", host, server->listener.port)
				: gputop_format("http://%s:%u", host, server->listener.port);
	if (access->loopback)
		gputop_log("open %s (other users: %s/?token=%s)", url, url, access->token);
	else
		gputop_log("open %s/?token=%s", url, access->token);
	free(url);
}

int
gputop_web_server_fd(const struct gputop_web_server *server)
{
	return server->epoll;
}

static void
publish_tick(struct gputop_web_server *server)
{
	const struct gputop_session *session = server->work.runs[0].session;
	char *tick = gputop_api_dump(
		json_pack("{so so}", "server", json_sprintf("%llx", (long long)server->opened_ns),
			  "end_s", gputop_json_time(session, session->end_ns)));

	gputop_sse_publish(&server->events, "tick", tick);
	free(tick);
	if (server->was_live)
		gputop_work_forget(&server->work);
	server->was_live = session->live;
	if (server->events.page_count > 0)
		server->page_seen_ns = gputop_now_ns();
	server->event_due_ns = gputop_now_ns() + (session->live ? LIVE_EVENT_NS : FILE_EVENT_NS);
}

/* Returns the milliseconds until `due_ns`, or until the daemon needs to run if that is sooner. */
static int
wait_ms(const struct gputop_web_server *server, int64_t due_ns)
{
	int64_t left_ns = due_ns - gputop_now_ns();
	MHD_UNSIGNED_LONG_LONG ms = left_ns > 0 ? left_ns / GPUTOP_NS_PER_MS + 1 : 0, daemon_ms;

	if (MHD_get_timeout(server->daemon, &daemon_ms) == MHD_YES && daemon_ms < ms)
		ms = daemon_ms;
	return (int)ms;
}

/* Each run sends one block to each client, so a download needs many of them. */
static void
run_daemon(const struct gputop_web_server *server)
{
	int64_t deadline_ns = gputop_now_ns() + SENDING_NS;
	MHD_UNSIGNED_LONG_LONG ms;

	do
		MHD_run(server->daemon);
	while (MHD_get_timeout(server->daemon, &ms) == MHD_YES && ms == 0 &&
	       gputop_now_ns() < deadline_ns);
}

bool
gputop_web_server_has_pages(const struct gputop_web_server *server)
{
	return server->page_seen_ns && gputop_now_ns() - server->page_seen_ns < RELOAD_NS;
}

int
gputop_web_server_dispatch(struct gputop_web_server *server)
{
	int64_t due_ns;

	for (size_t i = 0; i < server->listener.count; i++)
		gputop_clients_accept(&server->clients, server->listener.fds[i], &server->access,
				      server->daemon);
	if (gputop_now_ns() >= server->event_due_ns ||
	    server->was_live != server->work.runs[0].session->live)
		publish_tick(server);
	MHD_run(server->daemon);
	gputop_work_step(&server->work);
	run_daemon(server);
	due_ns = gputop_work_due_ns(&server->work);
	return wait_ms(server, due_ns < server->event_due_ns ? due_ns : server->event_due_ns);
}

static void
say_farewell(struct gputop_web_server *server)
{
	const struct gputop_web_run *run = &server->work.runs[0];
	char *snapshot = !run->path && server->events.subscribers
				 ? gputop_web_snapshot(run, gputop_now_ns() + SNAPSHOT_NS)
				 : gputop_strdup("null");
	int64_t deadline_ns = gputop_now_ns() + FAREWELL_NS;

	server->events.ended = true;
	gputop_sse_publish(&server->events, "end", snapshot);
	free(snapshot);
	gputop_work_cancel(&server->work);
	MHD_run(server->daemon);
	while (server->open_requests && gputop_now_ns() < deadline_ns) {
		struct pollfd ready = { server->epoll, POLLIN };

		poll(&ready, 1, wait_ms(server, deadline_ns));
		MHD_run(server->daemon);
	}
}

void
gputop_web_server_close(struct gputop_web_server *server)
{
	gputop_listener_close(&server->listener);
	say_farewell(server);
	free_server(server);
}
