/* Stands in for the web UI in a build that leaves it out. */
#include "web/report.h"

#include <errno.h>

int
gputop_web_write_report(const struct gputop_session *session, const char *name, FILE *out,
			struct gputop_error *error)
{
	(void)session;
	(void)name;
	(void)out;
	return gputop_fail(error, -ENOTSUP, "this gputop was built without the web UI");
}
