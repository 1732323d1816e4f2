/* Stands in for the web UI in a build that leaves it out. */
#include "web/report.h"
#include "web/server.h"

#include <errno.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

int
gputop_web_write_report(const struct gputop_session *session, const char *name, FILE *out,
			struct gputop_error *error)
{
	return gputop_fail(error, -ENOTSUP, GPUTOP_WEB_ABSENT);
}

int
gputop_web_server_open(const struct gputop_web_settings *settings,
		       const struct gputop_web_run *runs, size_t run_count,
		       struct gputop_web_server **opened, struct gputop_error *error)
{
	return gputop_fail(error, -ENOTSUP, GPUTOP_WEB_ABSENT);
}

/* The rest need a server, and there never is one. */

void
gputop_web_server_print_address(const struct gputop_web_server *server)
{
}

int
gputop_web_server_fd(const struct gputop_web_server *server)
{
	return -1;
}

int
gputop_web_server_dispatch(struct gputop_web_server *server)
{
	return 0;
}

bool
gputop_web_server_has_pages(const struct gputop_web_server *server)
{
	return false;
}

void
gputop_web_server_close(struct gputop_web_server *server)
{
}
