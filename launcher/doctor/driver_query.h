/* Runs a GL program under the probe for a few frames, to learn what its driver offers. */
#pragma once

#include "model/session.h"
#include "util/error.h"

/* The ways in which gputop's own test program can get a context. Ends with a NULL name. */
struct gputop_driver_query_api {
	const char *name, *label, *needs;
};

extern const struct gputop_driver_query_api gputop_driver_query_apis[];

/* Runs `program`. Returns the session, for the caller to free, or NULL with `error` set. */
struct gputop_session *gputop_driver_query(char **program, struct gputop_error *error);

/* The same with gputop's own test program, whose messages become the session's output. */
struct gputop_session *gputop_driver_query_own(const char *api, struct gputop_error *error);

/* `--counters list`: prints the sets of the driver that `program` gets, which may be empty. */
int gputop_driver_query_list_counters(char **program, struct gputop_error *error);
