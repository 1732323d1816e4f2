/* The JSON routes. They know nothing of HTTP, so a saved report holds the same answers. */
#pragma once

#include "capture/json.h"
#include "web/api/query.h"
#include "web/server.h"

struct gputop_question {
	const struct gputop_web_run *runs;
	size_t run_count;
	struct gputop_session *session; /* of the run that the query names */
	const struct gputop_query *query;
};

/* Adds to the object `answer`, or fails with a negative errno. */
typedef int gputop_api_handler(const struct gputop_question *question, json_t *answer,
			       struct gputop_error *error);

gputop_api_handler gputop_api_session, gputop_api_report, gputop_api_summary, gputop_api_timeline,
	gputop_api_frame, gputop_api_shader, gputop_api_tree, gputop_api_log, gputop_api_compare,
	gputop_api_counter_set, gputop_api_experiments, gputop_api_time_draws, gputop_api_mark;

struct gputop_api_route {
	const char *name; /* what follows /api/ */
	gputop_api_handler *handler;
	bool ranged;  /* its answer starts with the time that it covers */
	bool control; /* it changes something */
};

/* Returns NULL if there is none. */
const struct gputop_api_route *gputop_api_find(const char *name);

/* Gives the answer as JSON text, to be freed. */
int gputop_api_answer(const struct gputop_api_route *route, const struct gputop_web_run *runs,
		      size_t run_count, const struct gputop_query *query, char **text,
		      struct gputop_error *error);

/* Returns compact JSON, to be freed, and drops the reference. */
char *gputop_api_dump(json_t *json);

/* Moves the members of the object `more` into `object`, which it returns. */
json_t *gputop_api_merge(json_t *object, json_t *more);

/* The GPUTOP_EXPERIMENT_* bits that a view asked for, or else those of the last frame. */
int32_t gputop_api_wanted_experiments(const struct gputop_stream *stream);
