/* A request as lines: Host, Origin, Authorization, the route, and then NAME=VALUE for each. */
#include "tests/web/scene.h"
#include "web/api/api.h"
#include "web/http/access.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void
ask(const char *name, char *parameters)
{
	static struct gputop_web_run runs[2] = { { .path = "base" }, { .path = "new" } };
	const struct gputop_api_route *route = name ? gputop_api_find(name) : NULL;
	struct gputop_query query = gputop_query_defaults();
	struct gputop_error error;
	char *text;

	if (!runs[0].session)
		runs[0].session = runs[1].session =
			scene_build(&(struct scene_order){ .frames = 220, .suffix = "" });
	while (parameters) {
		char *value = strsep(&parameters, "\n");
		const char *key = strsep(&value, "=");

		if (gputop_query_set(&query, key, value, &error) < 0)
			return;
	}
	if (route && gputop_api_answer(route, runs, 2, &query, &text, &error) == 0)
		free(text);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gputop_access access = { "0123456789abcdef", size % 2, NULL, "board" };
	char *copy = strndup((const char *)data, size), *rest = copy;
	struct gputop_credentials credentials = { 0 };
	struct gputop_error error;
	const char *route;

	credentials.host = strsep(&rest, "\n");
	credentials.origin = strsep(&rest, "\n");
	credentials.authorization = strsep(&rest, "\n");
	gputop_access_check(&access, &credentials, &error);
	route = strsep(&rest, "\n");
	ask(route, rest);
	free(copy);
	return 0;
}
