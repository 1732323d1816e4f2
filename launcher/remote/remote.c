#include "launcher/remote/remote.h"

#include "launcher/live/signals.h"
#include "protocol/variables.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct {
	bool requested;
	int64_t port;
	int64_t for_pid;
	struct gputop_web_settings web;
} options = { .port = GPUTOP_UNKNOWN };

struct serving {
	struct gputop_web_server *server;
	uv_poll_t readable;
	uv_timer_t due;
	bool ends_with_pages;
};

/* The server of a live run that has ended under an open page, until gputop_remote_linger(). */
static struct gputop_web_server *lingering;

static int
parse_port(const char *text, void *target, struct gputop_error *error)
{
	int64_t *port = target;

	*port = 0;
	if (strcmp(text, "0") != 0 &&
	    (gputop_option_count(text, port, error) < 0 || *port > UINT16_MAX))
		return gputop_fail(error, -EINVAL, "expected a port from 0 to 65535, not '%s'",
				   text);
	return 0;
}

const struct gputop_option_group gputop_remote_options = {
	"Web UI",
	(const struct gputop_option[]){
		{ "remote", 0, NULL, "show it in a browser, at http://localhost:7890",
		  gputop_option_switch, &options.requested },
		{ "port", 0, "N", "serve on this port; 0 picks a free one", parse_port,
		  &options.port },
		{ "listen", 0, "ADDR", "serve on this address, to those who have the token",
		  gputop_option_text, &options.web.address },
		{ "token-file", 0, "FILE", "take the token from a file, so that it never changes",
		  gputop_option_text, &options.web.token_file },
		{ "for-pid", 0, "PID", NULL, gputop_option_count, &options.for_pid },
		{ 0 },
	},
};

bool
gputop_remote_requested(void)
{
	return options.requested;
}

pid_t
gputop_remote_for_pid(void)
{
	return (pid_t)options.for_pid;
}

static void
on_due(uv_timer_t *timer)
{
	struct serving *serving = timer->data;
	/* Never 0: libuv would run the timer again before it polled anything else. */
	int wait_ms = gputop_web_server_dispatch(serving->server);

	uv_update_time(timer->loop);
	uv_timer_start(timer, on_due, wait_ms > 1 ? wait_ms : 1, 0);
	if (serving->ends_with_pages && !gputop_web_server_has_pages(serving->server))
		uv_stop(timer->loop);
}

static void
on_readable(uv_poll_t *poll, int status, int events)
{
	struct serving *serving = poll->data;

	(void)status;
	(void)events;
	on_due(&serving->due);
}

static int
choose_port(struct gputop_error *error)
{
	const char *inherited = getenv(GPUTOP_ENV_PORT);

	if (options.port == GPUTOP_UNKNOWN && inherited && *inherited &&
	    parse_port(inherited, &options.port, error) < 0)
		return gputop_fail(error, -EINVAL, GPUTOP_ENV_PORT " is no port: '%s'", inherited);
	options.web.port =
		options.port == GPUTOP_UNKNOWN ? GPUTOP_WEB_DEFAULT_PORT : (uint16_t)options.port;
	return 0;
}

static int
open_server(struct serving *serving, const struct gputop_web_run *runs, size_t count,
	    struct gputop_error *error)
{
	int result = choose_port(error);

	return result < 0
		       ? result
		       : gputop_web_server_open(&options.web, runs, count, &serving->server, error);
}

static void
start_serving(struct serving *serving, uv_loop_t *loop)
{
	uv_timer_init(loop, &serving->due);
	uv_poll_init(loop, &serving->readable, gputop_web_server_fd(serving->server));
	serving->due.data = serving->readable.data = serving;
	uv_poll_start(&serving->readable, UV_READABLE, on_readable);
	uv_timer_start(&serving->due, on_due, 0, 0);
}

static void
stop_serving(struct serving *serving)
{
	uv_close((uv_handle_t *)&serving->readable, NULL);
	uv_close((uv_handle_t *)&serving->due, NULL);
}

static void
on_signal(uv_signal_t *handle, int number)
{
	(void)number;
	uv_stop(handle->loop);
}

/* Runs a loop of its own until a signal, and closes the server. */
static int
serve_alone(struct serving *serving, struct gputop_error *error)
{
	static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
	uv_signal_t signals[GPUTOP_COUNT(endings)];
	uv_loop_t loop;
	int result = uv_loop_init(&loop);

	if (result < 0) {
		gputop_web_server_close(serving->server);
		return gputop_fail(error, result, "no event loop: %s", uv_strerror(result));
	}
	for (size_t i = 0; i < GPUTOP_COUNT(signals); i++) {
		uv_signal_init(&loop, &signals[i]);
		uv_signal_start(&signals[i], on_signal, endings[i]);
	}
	if (serving->ends_with_pages)
		gputop_log(
			"the run stays in the browser until you close its page, or press Ctrl-C");
	else
		gputop_web_server_print_address(serving->server);
	start_serving(serving, &loop);
	uv_run(&loop, UV_RUN_DEFAULT);
	stop_serving(serving);
	gputop_web_server_close(serving->server);
	for (size_t i = 0; i < GPUTOP_COUNT(signals); i++)
		uv_close((uv_handle_t *)&signals[i], NULL);
	uv_run(&loop, UV_RUN_DEFAULT);
	uv_loop_close(&loop);
	return 0;
}

int
gputop_remote_view(const struct gputop_web_run *runs, size_t count, struct gputop_error *error)
{
	struct serving serving = { 0 };
	int result = open_server(&serving, runs, count, error);

	return result < 0 ? result : serve_alone(&serving, error);
}

bool
gputop_remote_has_pages(struct gputop_live *live)
{
	const struct serving *serving = gputop_live_service_state(live, &gputop_remote_service);

	return serving && serving->server && gputop_web_server_has_pages(serving->server);
}

void
gputop_remote_linger(void)
{
	struct serving serving = { lingering, .ends_with_pages = true };
	struct gputop_error error;

	lingering = NULL;
	fflush(stdout);
	if (serving.server && serve_alone(&serving, &error) < 0)
		gputop_log("%s", error.message);
}

static int
open_live(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct serving *serving = state;
	struct gputop_web_run run = { .session = live->session };

	if (options.requested) {
		int result = open_server(serving, &run, 1, error);

		if (result == 0) {
			start_serving(serving, &live->loop);
			gputop_web_server_print_address(serving->server);
		}
		return result;
	}
	if (options.port != GPUTOP_UNKNOWN || options.web.address || options.web.token_file)
		return gputop_fail(error, -EINVAL,
				   "--port, --listen and --token-file need --remote");
	return 0;
}

static int
close_live(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct serving *serving = state;

	(void)error;
	if (!serving->server)
		return 0;
	stop_serving(serving);
	if (live->begun && !gputop_signals_stop_request() &&
	    gputop_web_server_has_pages(serving->server))
		lingering = serving->server;
	else
		gputop_web_server_close(serving->server);
	return 0;
}

const struct gputop_service gputop_remote_service = {
	.state_bytes = sizeof(struct serving),
	.open = open_live,
	.close = close_live,
};
