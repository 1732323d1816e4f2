#include "web/http/work.h"

#include "capture/writer.h"
#include "web/http/response.h"
#include "web/metrics.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define DOWNLOAD_POLL_NS (20 * GPUTOP_NS_PER_MS)

void
gputop_work_init(struct gputop_work *work, const struct gputop_web_run *runs, size_t count)
{
	*work = (struct gputop_work){ .run_count = count };
	for (size_t i = 0; i < count; i++) {
		work->runs[i] = runs[i];
		work->files[i] =
			runs[i].path ? open(runs[i].path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	}
}

/* Gives no response if it has begun a download. */
static int
compute(struct gputop_work *work, const struct gputop_http_job *job, struct MHD_Response **response,
	struct gputop_error *error)
{
	size_t run = (size_t)job->query.run;
	char *text;
	int result;

	if (run >= work->run_count)
		return gputop_fail(error, -ENOENT, "only one run is open");
	if (job->kind == GPUTOP_JOB_CAPTURE) {
		*response = gputop_download_file(work->files[run]);
		return *response ? 0
				 : gputop_download_begin(&work->download, work->runs[run].session,
							 error);
	}
	if (job->kind == GPUTOP_JOB_METRICS) {
		*response = gputop_response_text(gputop_web_metrics(&work->runs[run]),
						 "text/plain; version=0.0.4; charset=utf-8");
		return 0;
	}
	result = gputop_api_answer(job->route, work->runs, work->run_count, &job->query, &text,
				   error);
	if (result == 0)
		*response = gputop_response_text(text, GPUTOP_JSON_TYPE);
	return result;
}

static struct MHD_Response *
recall(const struct gputop_work *work, const struct gputop_http_job *job)
{
	for (size_t i = 0; i < GPUTOP_COUNT(work->cache); i++) {
		const struct gputop_cached *cached = &work->cache[i];

		if (cached->response && cached->job.kind == job->kind &&
		    cached->job.route == job->route &&
		    memcmp(&cached->job.query, &job->query, sizeof(job->query)) == 0)
			return cached->response;
	}
	return NULL;
}

static void
remember(struct gputop_work *work, const struct gputop_http_job *job, struct MHD_Response *response)
{
	struct gputop_cached *cached =
		&work->cache[work->cached_count++ % GPUTOP_COUNT(work->cache)];

	if (cached->response)
		MHD_destroy_response(cached->response);
	*cached = (struct gputop_cached){ *job, response };
}

void
gputop_work_forget(struct gputop_work *work)
{
	for (size_t i = 0; i < GPUTOP_COUNT(work->cache); i++) {
		if (work->cache[i].response)
			MHD_destroy_response(work->cache[i].response);
		work->cache[i].response = NULL;
	}
}

enum MHD_Result
gputop_work_submit(struct gputop_work *work, struct gputop_http_job *job)
{
	struct MHD_Response *response = recall(work, job);
	struct gputop_http_job **link = &work->waiting;

	if (response)
		return MHD_queue_response(job->connection, MHD_HTTP_OK, response);
	while (*link)
		link = &(*link)->next;
	job->next = NULL;
	*link = job;
	MHD_suspend_connection(job->connection);
	return MHD_YES;
}

/* Sends each waiting job the answer that the cache has for it. */
static void
share_answers(struct gputop_work *work)
{
	for (struct gputop_http_job **link = &work->waiting; *link;) {
		struct gputop_http_job *job = *link;
		struct MHD_Response *response = recall(work, job);

		if (!response) {
			link = &job->next;
			continue;
		}
		*link = job->next;
		MHD_queue_response(job->connection, MHD_HTTP_OK, response);
		MHD_resume_connection(job->connection);
	}
}

static void
deliver(struct gputop_work *work, struct gputop_http_job *job, int result,
	struct MHD_Response *response, const struct gputop_error *error)
{
	if (result < 0) {
		gputop_refuse(job->connection, result, error);
	} else if (job->route && job->route->control) {
		gputop_respond(job->connection, MHD_HTTP_OK, response);
		gputop_work_forget(work);
	} else {
		MHD_queue_response(job->connection, MHD_HTTP_OK, response);
		remember(work, job, response);
		share_answers(work);
	}
	MHD_resume_connection(job->connection);
}

static void
end_download(struct gputop_work *work)
{
	struct MHD_Response *response = NULL;
	struct gputop_error error;
	int result = gputop_download_end(&work->download, &response, &error);

	deliver(work, work->downloader, result, response, &error);
	work->downloader = NULL;
}

/* One capture is written at a time. Other requests pass those that wait for it. */
static void
answer_next(struct gputop_work *work)
{
	struct gputop_http_job **link = &work->waiting, *job;
	struct MHD_Response *response = NULL;
	struct gputop_error error;
	int result;

	while (*link && work->downloader && (*link)->kind == GPUTOP_JOB_CAPTURE)
		link = &(*link)->next;
	job = *link;
	if (!job)
		return;
	*link = job->next;
	result = compute(work, job, &response, &error);
	if (result == 0 && job->kind == GPUTOP_JOB_CAPTURE && !response)
		work->downloader = job;
	else
		deliver(work, job, result, response, &error);
}

void
gputop_work_step(struct gputop_work *work)
{
	if (work->downloader && gputop_saving_is_done(work->download.saving))
		end_download(work);
	if (work->waiting && gputop_now_ns() >= work->rest_until_ns) {
		int64_t before_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);

		answer_next(work);
		/* Beside a program that is being measured, answers get half of a core at most. */
		if (work->runs[0].session->live)
			work->rest_until_ns = gputop_now_ns() +
					      gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
	}
}

int64_t
gputop_work_due_ns(const struct gputop_work *work)
{
	if (work->waiting)
		return work->rest_until_ns;
	return work->downloader ? gputop_now_ns() + DOWNLOAD_POLL_NS : INT64_MAX;
}

void
gputop_work_cancel(struct gputop_work *work)
{
	const struct gputop_error error = { "gputop is closing" };

	if (work->downloader)
		end_download(work);
	for (; work->waiting; work->waiting = work->waiting->next) {
		gputop_refuse(work->waiting->connection, -ESHUTDOWN, &error);
		MHD_resume_connection(work->waiting->connection);
	}
}

void
gputop_work_free(struct gputop_work *work)
{
	gputop_work_forget(work);
	for (size_t i = 0; i < work->run_count; i++) {
		if (work->files[i] >= 0)
			close(work->files[i]);
	}
}
