#include "web/http/work.h"

#include "capture/writer.h"
#include "util/memory.h"
#include "web/http/response.h"
#include "web/metrics.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Returns a descriptor of a capture that has no name, or a negative errno. */
static int
save_capture(const struct gputop_session *session, struct gputop_error *error)
{
	const char *parent = getenv("TMPDIR");
	char *folder = gputop_format("%s/gputop-XXXXXX", parent && *parent ? parent : P_tmpdir);
	int result;

	if (mkdtemp(folder)) {
		char *path = gputop_format("%s/capture", folder);

		result = gputop_write_capture(session, path, error) < 0 ? -EIO : 0;
		if (result == 0 && (result = open(path, O_RDONLY | O_CLOEXEC)) < 0)
			result = gputop_fail(error, -EIO, "cannot read %s: %s", path,
					     strerror(errno));
		unlink(path);
		rmdir(folder);
		free(path);
	} else {
		result = gputop_fail(error, -EIO, "cannot make %s: %s", folder, strerror(errno));
	}
	free(folder);
	return result;
}

/* Can the run's own file be sent? Not if it is another tool's log, or was never closed. */
static bool
is_whole_capture(int fd)
{
	static const char magic[] = "SQLite format 3";
	const size_t write_version_at = 18; /* 2 while rows may be in a -wal file */
	char header[20];

	return pread(fd, header, sizeof(header), 0) == sizeof(header) &&
	       memcmp(header, magic, sizeof(magic)) == 0 && header[write_version_at] == 1;
}

static int
answer_capture(const struct gputop_work *work, size_t run, struct MHD_Response **response,
	       struct gputop_error *error)
{
	const struct gputop_session *session = work->runs[run].session;
	struct stat status;
	int fd = -1;

	if (is_whole_capture(work->files[run]))
		fd = fcntl(work->files[run], F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		fd = save_capture(session, error);
	if (fd < 0)
		return fd;
	fstat(fd, &status);
	*response = gputop_response_typed(MHD_create_response_from_fd64(status.st_size, fd),
					  "application/vnd.sqlite3");
	MHD_add_response_header(*response, "Content-Disposition", "attachment");
	return 0;
}

static int
compute(const struct gputop_work *work, const struct gputop_http_job *job,
	struct MHD_Response **response, struct gputop_error *error)
{
	size_t run = (size_t)job->query.run;
	char *text;
	int result;

	if (run >= work->run_count)
		return gputop_fail(error, -ENOENT, "only one run is open");
	if (job->kind == GPUTOP_JOB_CAPTURE)
		return answer_capture(work, run, response, error);
	if (job->kind == GPUTOP_JOB_METRICS) {
		*response = gputop_response_text(gputop_web_metrics(work->runs[run].session),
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
answer_first(struct gputop_work *work)
{
	struct gputop_http_job *job = work->waiting;
	struct MHD_Response *response = NULL;
	struct gputop_error error;
	int result = compute(work, job, &response, &error);

	work->waiting = job->next;
	if (result < 0) {
		gputop_refuse(job->connection, result, &error);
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

void
gputop_work_step(struct gputop_work *work)
{
	if (work->waiting && gputop_now_ns() >= work->rest_until_ns) {
		int64_t before_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID);

		answer_first(work);
		/* Beside a program that is being measured, answers get half of a core at most. */
		if (work->runs[0].session->live)
			work->rest_until_ns = gputop_now_ns() +
					      gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
	}
}

void
gputop_work_cancel(struct gputop_work *work)
{
	const struct gputop_error error = { "gputop is closing" };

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
