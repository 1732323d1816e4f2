#include "web/api/api.h"

#include "util/memory.h"

#include <errno.h>
#include <string.h>

static const struct gputop_api_route routes[] = {
	{ "session", gputop_api_session },
	{ "report", gputop_api_report },
	{ "summary", gputop_api_summary, .ranged = true },
	{ "timeline", gputop_api_timeline, .ranged = true },
	{ "frame", gputop_api_frame },
	{ "shader", gputop_api_shader },
	{ "tree", gputop_api_tree, .ranged = true },
	{ "log", gputop_api_log },
	{ "compare", gputop_api_compare },
	{ "counter-set", gputop_api_counter_set, .control = true },
	{ "experiments", gputop_api_experiments, .control = true },
	{ "time-draws", gputop_api_time_draws, .control = true },
	{ "mark", gputop_api_mark, .control = true },
};

const struct gputop_api_route *
gputop_api_find(const char *name)
{
	for (size_t i = 0; i < GPUTOP_COUNT(routes); i++) {
		if (strcmp(name, routes[i].name) == 0)
			return &routes[i];
	}
	return NULL;
}

char *
gputop_api_dump(json_t *json)
{
	char *text = json_dumps(json, GPUTOP_JSON_FLAGS | JSON_COMPACT);

	json_decref(json);
	return text ? text : gputop_strdup("null");
}

int
gputop_api_answer(const struct gputop_api_route *route, const struct gputop_web_run *runs,
		  size_t run_count, const struct gputop_query *query, char **text,
		  struct gputop_error *error)
{
	struct gputop_question question = { runs, run_count, NULL, query };
	json_t *answer;
	int result;

	if ((size_t)query->run >= run_count)
		return gputop_fail(error, -ENOENT, "only one run is open");
	question.session = runs[query->run].session;
	answer = json_object();
	if (route->ranged) {
		struct gputop_range range = gputop_query_range(query, question.session);

		json_object_set_new(answer, "from_s",
				    gputop_json_time(question.session, range.begin_ns));
		json_object_set_new(answer, "to_s",
				    gputop_json_time(question.session, range.end_ns));
	}
	result = route->handler(&question, answer, error);
	if (result < 0) {
		json_decref(answer);
		return result;
	}
	*text = gputop_api_dump(answer);
	return 0;
}

json_t *
gputop_api_merge(json_t *object, json_t *more)
{
	json_object_update(object, more);
	json_decref(more);
	return object;
}
