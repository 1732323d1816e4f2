#include "query/device/worker.h"

#include "query/device/report.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define DRAIN_MS 50

struct work {
	const struct gputop_worker *worker;
	const struct gputop_backend *backend;
	void *state;
	struct gputop_job job;
	struct gputop_machine machine;
	struct gputop_selection selected[GPUTOP_MAX_DEVICES];
	size_t selected_count; /* of those with a set */
	struct gputop_report report;
};

/* Returns false when there will be no more. */
static bool
wait_for_job(struct work *work)
{
	struct pollfd jobs = { .fd = work->worker->jobs_fd, .events = POLLIN };
	bool drains = work->backend->drain && work->selected_count;

	while (poll(&jobs, 1, drains ? DRAIN_MS : -1) <= 0)
		if (drains)
			work->backend->drain(work->state);
	if (TEMP_FAILURE_RETRY(recv(jobs.fd, &work->job, sizeof(work->job), 0)) !=
	    sizeof(work->job))
		return false;
	work->machine = (struct gputop_machine){ work->worker->sysroot, work->job.gpus,
						 work->job.gpu_count };
	return true;
}

static void
apply_selections(struct work *work)
{
	work->selected_count = 0;
	for (size_t i = 0; work->backend->select && i < GPUTOP_MAX_DEVICES; i++) {
		const struct gputop_selection *wanted = &work->job.selections[i];

		if (strcmp(wanted->set, work->selected[i].set) != 0 &&
		    gputop_machine_may_touch(&work->machine, wanted->key)) {
			work->selected[i] = *wanted;
			work->backend->select(work->state, wanted->key,
					      *wanted->set ? wanted->set : NULL);
		}
		work->selected_count += *work->selected[i].set != '\0';
	}
}

static void
begin_answer(struct work *work, const char *problem)
{
	gputop_report_begin(&work->report, work->worker->number, work->backend, work->worker->key,
			    problem);
}

static int
end_answer(struct work *work)
{
	gputop_report_end(&work->report);
	return gputop_report_flush(&work->report, work->worker->answers_fd);
}

/* Rates need two samples, and the first answer should have them too. */
static void
take_baseline(struct work *work)
{
	size_t empty_size = work->report.size;

	work->report.facts_only = true;
	work->backend->sample(work->state, &work->machine, &work->report);
	work->report.facts_only = false;
	apply_selections(work);
	if (work->report.size > empty_size)
		poll(NULL, 0, GPUTOP_DEVICE_FIRST_MS);
}

static void
serve(struct work *work)
{
	begin_answer(work, NULL);
	take_baseline(work);
	do {
		apply_selections(work);
		if (!work->job.sample)
			continue;
		work->backend->sample(work->state, &work->machine, &work->report);
		if (end_answer(work) < 0)
			break;
		begin_answer(work, NULL);
	} while (wait_for_job(work));
}

int
gputop_worker_run(const struct gputop_worker *worker)
{
	static struct work work;
	struct gputop_problem problem = { "It did not start." };

	work.worker = worker;
	work.backend = worker->backend;
	work.report.sysroot = worker->sysroot;
	if (!wait_for_job(&work))
		return EXIT_SUCCESS;
	if (work.backend->open(&work.machine, &work.state, &problem) < 0) {
		begin_answer(&work, problem.text);
		end_answer(&work);
	} else {
		serve(&work);
		work.backend->close(work.state);
	}
	free(work.report.bytes);
	return EXIT_SUCCESS;
}
