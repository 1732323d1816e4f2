#include "query/device/rounds.h"

#include "query/device/backends.h"
#include "query/device/files.h"
#include "query/device/roster.h"
#include "query/device/source.h"
#include "util/clock.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HUNG_NS (GPUTOP_DEVICE_HUNG_MS * GPUTOP_NS_PER_MS)
#define CLOSE_PATIENCE_NS (200 * GPUTOP_NS_PER_MS)

/* The roster's own answer is that of source 0, whose facts every back end can improve on. */
static const struct gputop_backend kernel = { .name = "" };

struct sampler {
	const char *notice;
	struct gputop_roster roster;
	struct gputop_job job;
	struct gputop_device_source sources[GPUTOP_MAX_DEVICE_SOURCES - 1];
	size_t source_count;
	struct gputop_report report;
	int64_t round_ns;
};

/* `key` has to outlive the source. */
static void
need_source(struct sampler *sampler, const struct gputop_backend *backend, const char *key)
{
	for (size_t i = 0; i < sampler->source_count; i++)
		if (sampler->sources[i].worker.backend == backend &&
		    strcmp(sampler->sources[i].worker.key, key) == 0)
			return;
	if (sampler->source_count == GPUTOP_COUNT(sampler->sources))
		return;
	sampler->sources[sampler->source_count].worker = (struct gputop_worker){
		.backend = backend,
		.number = (uint32_t)sampler->source_count + 1,
		.key = key,
		.sysroot = sampler->roster.sysroot,
	};
	sampler->source_count++;
}

static void
add_sources(struct sampler *sampler)
{
	const struct gputop_roster *roster = &sampler->roster;

	for (const struct gputop_backend *const *each = gputop_backends; *each; each++) {
		const struct gputop_backend *backend = *each;

		if (*roster->sysroot && !backend->reads_files)
			continue;
		if (!backend->per_gpu)
			need_source(sampler, backend, "");
		for (size_t i = 0; backend->per_gpu && i < roster->count; i++)
			if (!backend->vendor_id || backend->vendor_id == roster->gpus[i].vendor_id)
				need_source(sampler, backend, roster->gpus[i].key);
	}
}

/* Puts the source's GPUs into the job. Returns false if it has to keep still. */
static bool
prepare_job(struct sampler *sampler, struct gputop_device_source *source)
{
	const struct gputop_roster *roster = &sampler->roster;
	const struct gputop_backend *backend = source->worker.backend;
	struct gputop_job *job = &sampler->job;

	job->gpu_count = 0;
	for (size_t i = 0; i < roster->count; i++) {
		if (backend->per_gpu && strcmp(roster->gpus[i].key, source->worker.key) != 0)
			continue;
		job->gpus[job->gpu_count++] = roster->gpus[i];
		/* If it comes back, it has new files. */
		if (backend->per_gpu && roster->entries[i].state == GPUTOP_DEVICE_LOST)
			gputop_source_stop(source, 0);
	}
	if (backend->per_gpu)
		return !job->gpus[0].leave_alone;
	if (source->pid || source->retry_ns || !backend->vendor_id ||
	    !gputop_roster_has_sleeper(roster, backend->vendor_id))
		return true;
	gputop_problem_set(&source->problem, 0,
			   "It does not start while a GPU sleeps, which would wake it, but as soon "
			   "as a program uses that GPU.");
	return false;
}

static void
ask(struct sampler *sampler, struct gputop_device_source *source, bool sample)
{
	sampler->job.sample = sample;
	if (prepare_job(sampler, source) && (!sample || gputop_source_start(source)))
		gputop_source_send(source, &sampler->job);
}

static void
pass_on_answer(struct sampler *sampler, struct gputop_device_source *source)
{
	if (!gputop_source_receive(source))
		return;
	/* A first answer was measured after the back end had opened, well into the round. */
	if (!source->answered)
		sampler->round_ns = gputop_now_ns();
	source->answered = true;
	gputop_roster_observe(&sampler->roster, &source->incoming);
	gputop_report_flush(&source->incoming, STDOUT_FILENO);
}

/* Waits until something arrives. Returns false when there is nothing more worth waiting for. */
static bool
wait_for_answers(struct sampler *sampler, int64_t deadline_ns)
{
	struct pollfd fds[GPUTOP_MAX_DEVICE_SOURCES] = { { .fd = STDIN_FILENO,
							   .events = POLLRDHUP } };
	int64_t now_ns = gputop_now_ns(), last_hope_ns = 0;
	nfds_t count = 1;

	for (size_t i = 0; i < sampler->source_count; i++) {
		const struct gputop_device_source *source = &sampler->sources[i];

		if (!source->asked_ns)
			continue;
		fds[count++] = (struct pollfd){ .fd = source->worker.answers_fd, .events = POLLIN };
		if (source->asked_ns + HUNG_NS > last_hope_ns)
			last_hope_ns = source->asked_ns + HUNG_NS;
	}
	if (last_hope_ns < deadline_ns)
		deadline_ns = last_hope_ns;
	if (now_ns >= deadline_ns)
		return false;
	poll(fds, count, (int)((deadline_ns - now_ns) / GPUTOP_NS_PER_MS) + 1);
	return !fds[0].revents;
}

/* Returns whether there was one. */
static bool
report_failure(struct sampler *sampler, const struct gputop_device_source *source)
{
	const char *problem = source->problem.text;

	if (source->asked_ns && gputop_now_ns() >= source->asked_ns + HUNG_NS)
		problem = "It has stopped answering: the driver may be hung. The kernel's log "
			  "(dmesg) may say why.";
	if (!*problem)
		return false;
	gputop_report_begin(&sampler->report, source->worker.number, source->worker.backend,
			    source->worker.key, problem);
	gputop_report_end(&sampler->report);
	return true;
}

static int
run_round(struct sampler *sampler, const struct gputop_device_request *request)
{
	int64_t deadline_ns = gputop_now_ns() + request->wait_ms * GPUTOP_NS_PER_MS;
	uint32_t late = 0;

	gputop_report_begin(&sampler->report, 0, &kernel, NULL, NULL);
	if (sampler->notice)
		gputop_report_notice(&sampler->report, "%s", sampler->notice);
	gputop_roster_update(&sampler->roster, request->keep_awake, &sampler->report);
	gputop_report_end(&sampler->report);
	gputop_report_flush(&sampler->report, STDOUT_FILENO);
	add_sources(sampler);
	sampler->round_ns = gputop_now_ns();
	for (size_t i = 0; i < sampler->source_count; i++) {
		pass_on_answer(sampler, &sampler->sources[i]);
		ask(sampler, &sampler->sources[i], true);
	}
	while (wait_for_answers(sampler, deadline_ns))
		for (size_t i = 0; i < sampler->source_count; i++)
			pass_on_answer(sampler, &sampler->sources[i]);
	for (size_t i = 0; i < sampler->source_count; i++)
		late += !report_failure(sampler, &sampler->sources[i]) &&
			sampler->sources[i].asked_ns;
	gputop_report_round(&sampler->report, sampler->round_ns, late);
	return gputop_report_flush(&sampler->report, STDOUT_FILENO);
}

static void
select_set(struct sampler *sampler, const struct gputop_device_request *request)
{
	for (size_t i = 0; i < GPUTOP_MAX_DEVICES; i++) {
		struct gputop_selection *selection = &sampler->job.selections[i];

		if (!*selection->key || strcmp(selection->key, request->device) == 0) {
			GPUTOP_PRINT(selection->key, "%s", request->device);
			GPUTOP_PRINT(selection->set, "%s", request->set);
			break;
		}
	}
	for (size_t i = 0; i < sampler->source_count; i++)
		if (sampler->sources[i].worker.backend->select)
			ask(sampler, &sampler->sources[i], false);
}

int
gputop_rounds_serve(const char *sysroot, const char *notice)
{
	static struct sampler sampler;
	struct gputop_device_request request;
	int64_t deadline_ns;

	sampler.notice = notice;
	sampler.roster.sysroot = sysroot;
	while (fread(&request, sizeof(request), 1, stdin) == 1) {
		request.device[sizeof(request.device) - 1] = '\0';
		request.set[sizeof(request.set) - 1] = '\0';
		if (request.type == GPUTOP_DEVICE_REQUEST_SELECT)
			select_set(&sampler, &request);
		else if (request.type == GPUTOP_DEVICE_REQUEST_ONLY)
			GPUTOP_PRINT(sampler.roster.only, "%s", request.device);
		else if (request.type != GPUTOP_DEVICE_REQUEST_SAMPLE ||
			 run_round(&sampler, &request) < 0)
			break;
	}
	deadline_ns = gputop_now_ns() + CLOSE_PATIENCE_NS;
	for (size_t i = 0; i < sampler.source_count; i++)
		gputop_source_hang_up(&sampler.sources[i]);
	for (size_t i = 0; i < sampler.source_count; i++)
		gputop_source_stop(&sampler.sources[i], deadline_ns);
	free(sampler.report.bytes);
	return EXIT_SUCCESS;
}
