#include "launcher/remote/remote.h"

#include <errno.h>

static struct {
	bool requested;
	int64_t port;
	const char *listen;
	int64_t for_pid;
} settings;

const struct gputop_option_group gputop_remote_options = {
	"Web UI",
	(const struct gputop_option[]){
		{ "remote", 0, NULL, "show it in a browser", gputop_option_switch,
		  &settings.requested },
		{ "port", 0, "N", "its port (7890)", gputop_option_count, &settings.port },
		{ "listen", 0, "ADDR", "its address", gputop_option_text, &settings.listen },
		{ "for-pid", 0, "PID", NULL, gputop_option_count, &settings.for_pid },
		{ 0 },
	},
};

bool
gputop_remote_requested(void)
{
	return settings.requested;
}

pid_t
gputop_remote_for_pid(void)
{
	return (pid_t)settings.for_pid;
}

int
gputop_remote_view(const struct gputop_web_run *runs, size_t count, struct gputop_error *error)
{
	(void)runs;
	(void)count;
	return gputop_fail(error, -ENOTSUP, "this gputop was built without the web UI");
}

static int
open_server(struct gputop_live *live, struct gputop_error *error)
{
	(void)live;
	return settings.requested ? gputop_remote_view(NULL, 0, error) : 0;
}

const struct gputop_service gputop_remote_service = { .open = open_server };
