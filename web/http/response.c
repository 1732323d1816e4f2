#include "web/http/response.h"

#include "util/clock.h"
#include "util/memory.h"

#include <errno.h>
#include <string.h>

struct MHD_Response *
gputop_response_typed(struct MHD_Response *response, const char *type)
{
	const char *const headers[][2] = {
		{ "Content-Type", type },
		{ "Cache-Control", "no-store" },
		{ "X-Content-Type-Options", "nosniff" },
		{ "Referrer-Policy", "no-referrer" },
		{ "Cross-Origin-Resource-Policy", "same-origin" },
		/* The page carries the rest of its policy, so that a saved report has it too. */
		{ "Content-Security-Policy", "frame-ancestors 'none'" },
	};

	for (size_t i = 0; response && i < GPUTOP_COUNT(headers); i++)
		MHD_add_response_header(response, headers[i][0], headers[i][1]);
	return response;
}

struct MHD_Response *
gputop_response_text(char *text, const char *type)
{
	return gputop_response_typed(
		MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE), type);
}

enum MHD_Result
gputop_respond(struct MHD_Connection *connection, unsigned status, struct MHD_Response *response)
{
	enum MHD_Result result = MHD_queue_response(connection, status, response);

	MHD_destroy_response(response);
	return result;
}

enum MHD_Result
gputop_refuse(struct MHD_Connection *connection, int code, const struct gputop_error *error)
{
	static const struct {
		int code;
		unsigned status;
		const char *header, *value;
	} refusals[] = {
		{ -EINVAL, 400 },
		{ -EACCES, 401, "WWW-Authenticate", "Bearer" },
		{ -EPERM, 403 },
		{ -ENOENT, 404 },
		{ -EROFS, 405, "Allow", "GET, HEAD" },
		{ -EOPNOTSUPP, 405, "Allow", "POST" },
		{ -EBUSY, 409 },
		{ -E2BIG, 413 },
		{ -ESHUTDOWN, 503 },
	};
	struct MHD_Response *response = gputop_response_text(gputop_format("%s\n", error->message),
							     "text/plain; charset=utf-8");

	for (size_t i = 0; i < GPUTOP_COUNT(refusals); i++) {
		if (refusals[i].code != code)
			continue;
		if (refusals[i].header)
			MHD_add_response_header(response, refusals[i].header, refusals[i].value);
		return gputop_respond(connection, refusals[i].status, response);
	}
	return gputop_respond(connection, MHD_HTTP_INTERNAL_SERVER_ERROR, response);
}
