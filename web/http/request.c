#include "web/http/request.h"

#include "web/http/clients.h"

#include <errno.h>
#include <string.h>

struct parsing {
	struct gputop_query *query;
	struct gputop_error *error;
	int result;
};

static const char *
header(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static int
check_access(struct MHD_Connection *connection, const struct gputop_access *access,
	     struct gputop_error *error)
{
	struct gputop_credentials credentials = {
		.from_owner = gputop_client_is_owner(connection),
		.host = header(connection, "Host"),
		.origin = header(connection, "Origin"),
		.authorization = header(connection, "Authorization"),
		.token = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token"),
	};

	return gputop_access_check(access, &credentials, error);
}

static bool
find_target(struct gputop_request *request, const char *path)
{
	static const char prefix[] = "/api/";
	static const struct {
		const char *path;
		enum gputop_target target;
		enum gputop_job_kind kind;
	} places[] = {
		{ "/", GPUTOP_TARGET_PAGE },
		{ "/api/events", GPUTOP_TARGET_EVENTS },
		{ "/api/capture", GPUTOP_TARGET_JOB, GPUTOP_JOB_CAPTURE },
		{ "/metrics", GPUTOP_TARGET_JOB, GPUTOP_JOB_METRICS },
	};

	for (size_t i = 0; i < GPUTOP_COUNT(places); i++) {
		if (strcmp(path, places[i].path) == 0) {
			request->target = places[i].target;
			request->job.kind = places[i].kind;
			return true;
		}
	}
	request->target = GPUTOP_TARGET_JOB;
	if (strncmp(path, prefix, strlen(prefix)) == 0)
		request->job.route = gputop_api_find(path + strlen(prefix));
	return request->job.route;
}

static int
check_form(const struct gputop_request *request, const char *method, struct gputop_error *error)
{
	struct MHD_Connection *connection = request->job.connection;
	const char *length = header(connection, "Content-Length");
	const char *site = header(connection, "Sec-Fetch-Site");
	bool control = request->job.route && request->job.route->control;

	/* An <img> on another site sends no Origin. It could read nothing, but would make work. */
	if (request->target != GPUTOP_TARGET_PAGE && site && strcmp(site, "same-origin") != 0 &&
	    strcmp(site, "none") != 0)
		return gputop_fail(error, -EPERM, "other sites cannot use this server");
	if (control && strcmp(method, "POST") != 0)
		return gputop_fail(error, -EOPNOTSUPP, "a control takes POST only");
	if (!control && strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return gputop_fail(error, -EROFS, "this takes GET only");
	if ((length && strcmp(length, "0") != 0) || header(connection, "Transfer-Encoding"))
		return gputop_fail(error, -E2BIG, "requests have no body: use the query string");
	return 0;
}

static enum MHD_Result
parse_argument(void *data, enum MHD_ValueKind kind, const char *name, const char *value)
{
	struct parsing *parsing = data;

	(void)kind;
	if (*name && strcmp(name, "token") != 0)
		parsing->result = gputop_query_set(parsing->query, name, value, parsing->error);
	return parsing->result == 0 ? MHD_YES : MHD_NO;
}

int
gputop_request_read(struct gputop_request *request, struct MHD_Connection *connection,
		    const char *method, const char *path, const struct gputop_access *access,
		    struct gputop_error *error)
{
	struct parsing parsing = { &request->job.query, error };
	int result = check_access(connection, access, error);

	request->job = (struct gputop_http_job){ .query = gputop_query_defaults(),
						 .connection = connection };
	if (result < 0)
		return result;
	if (!find_target(request, path))
		return gputop_fail(error, -ENOENT, "there is no such route");
	result = check_form(request, method, error);
	if (result < 0 || request->target != GPUTOP_TARGET_JOB)
		return result;
	MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, parse_argument, &parsing);
	return parsing.result;
}
