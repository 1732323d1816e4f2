/* One run of gputop-loads, and what gputop made of it. */
#pragma once

#include "model/summary.h"
#include "util/error.h"

enum gputop_load_watch {
	GPUTOP_LOAD_UNWATCHED,
	GPUTOP_LOAD_AS_USUAL,
	GPUTOP_LOAD_IN_FULL, /* with every draw timed, pipeline statistics and device readings */
};

struct gputop_load_run {
	struct gputop_session *session;
	char output[4096];
	struct gputop_error failure; /* why there is nothing to compare; else empty */
	/* Of the time that the load names. NULL after a failure, and when unwatched. */
	struct gputop_summary *summary;
	const struct gputop_stream_summary *frames;
};

void gputop_load_run(struct gputop_load_run *run, const char *api, const char *load,
		     enum gputop_load_watch watch);
void gputop_load_run_free(struct gputop_load_run *run);

/* Returns the last figure of this name that the load printed, or NAN. */
double gputop_load_figure(const struct gputop_load_run *run, const char *name);

/* Summarizes the time between two such figures. */
struct gputop_summary *gputop_load_summarize(const struct gputop_load_run *run, const char *begin,
					     const char *end);
