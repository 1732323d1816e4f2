/* Checks a request, and works out what it asks for. */
#pragma once

#include "web/http/access.h"
#include "web/http/work.h"

enum gputop_target {
	GPUTOP_TARGET_PAGE,
	GPUTOP_TARGET_EVENTS,
	GPUTOP_TARGET_JOB,
};

struct gputop_request {
	enum gputop_target target;
	struct gputop_http_job job;
};

/* Needs only the headers. Fails with what gputop_refuse() takes. */
int gputop_request_read(struct gputop_request *request, struct MHD_Connection *connection,
			const char *method, const char *path, const struct gputop_access *access,
			struct gputop_error *error);
