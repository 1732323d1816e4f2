/*
 * The requests that take time to answer. They wait in line and are answered one at a time, so that
 * no number of clients can keep a live run from reading its frames.
 */
#pragma once

#include "web/api/api.h"
#include "web/http/download.h"

enum gputop_job_kind {
	GPUTOP_JOB_API,
	GPUTOP_JOB_METRICS,
	GPUTOP_JOB_CAPTURE,
};

struct gputop_http_job {
	enum gputop_job_kind kind;
	const struct gputop_api_route *route; /* for GPUTOP_JOB_API */
	struct gputop_query query;
	struct MHD_Connection *connection;
	struct gputop_http_job *next;
};

struct gputop_work {
	struct gputop_web_run runs[GPUTOP_WEB_MAX_RUNS];
	size_t run_count;
	int files[GPUTOP_WEB_MAX_RUNS]; /* open from the start: no request makes us open a path */
	struct gputop_http_job *waiting;
	struct gputop_http_job *downloader; /* waits for `download` */
	struct gputop_download download;
	int64_t rest_until_ns;
	/* The latest answers, for the other clients that ask the same. */
	struct gputop_cached {
		struct gputop_http_job job;
		struct MHD_Response *response;
	} cache[32];
	size_t cached_count; /* ever */
};

void gputop_work_init(struct gputop_work *work, const struct gputop_web_run *runs, size_t count);

/* Answers from the cache, or else suspends the connection. `job` must last until it is resumed. */
enum MHD_Result gputop_work_submit(struct gputop_work *work, struct gputop_http_job *job);

/* Answers the next job, unless it is before `rest_until_ns`. */
void gputop_work_step(struct gputop_work *work);

/* When the next step has something to do. */
int64_t gputop_work_due_ns(const struct gputop_work *work);

/* Empties the cache, when the run has moved on. */
void gputop_work_forget(struct gputop_work *work);

/* Finishes a download, and refuses the jobs that wait. */
void gputop_work_cancel(struct gputop_work *work);

void gputop_work_free(struct gputop_work *work);
