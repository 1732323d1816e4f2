#include "web/report.h"

#include "web/page.h"
#include "web/snapshot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int
gputop_web_write_report(const struct gputop_session *session, const char *name, FILE *out,
			struct gputop_error *error)
{
	/* Only the controls write to a session, and a snapshot uses none. */
	struct gputop_web_run run = { (struct gputop_session *)session, name };
	char *snapshot = gputop_web_snapshot(&run, INT64_MAX);
	int result = 0;

	if (fprintf(out, "%s%s%s", gputop_page_head, snapshot, gputop_page_tail) < 0 ||
	    fflush(out) != 0)
		result = gputop_fail(error, -errno, "cannot write the report: %s", strerror(errno));
	free(snapshot);
	return result;
}
