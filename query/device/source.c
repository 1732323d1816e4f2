#include "query/device/source.h"

#include "util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define RETRY_NS (30 * GPUTOP_NS_PER_S)
#define EXIT_PATIENCE_NS (200 * GPUTOP_NS_PER_MS)
#define READ_BYTES 65536U

static _Noreturn void
become_worker(struct gputop_worker worker, int jobs_fd, int answers_fd)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* What a vendor's library prints must not mix with the records. */
	dup2(STDERR_FILENO, STDIN_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	worker.jobs_fd = jobs_fd;
	worker.answers_fd = answers_fd;
	/* Not exit(): drivers' destructors are known to hang and to crash. */
	_exit(gputop_worker_run(&worker));
}

bool
gputop_source_start(struct gputop_device_source *source)
{
	int jobs[2] = { -1, -1 }, answers[2] = { -1, -1 };
	pid_t pid = -1;

	if (source->pid || gputop_now_ns() < source->retry_ns)
		return source->pid != 0;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, jobs) == 0 &&
	    pipe2(answers, O_CLOEXEC) == 0)
		pid = fork();
	if (pid == 0)
		become_worker(source->worker, jobs[1], answers[1]);
	if (pid < 0) {
		gputop_problem_set(&source->problem, 0,
				   "Its process could not be started: %s. Check the user's limits.",
				   strerror(errno));
		close(jobs[0]);
		close(answers[0]);
	} else {
		source->pid = pid;
		source->answered = false;
		source->problem.text[0] = '\0';
		source->worker.jobs_fd = jobs[0];
		source->worker.answers_fd = answers[0];
		fcntl(answers[0], F_SETFL, O_NONBLOCK);
	}
	close(jobs[1]);
	close(answers[1]);
	return pid > 0;
}

void
gputop_source_send(struct gputop_device_source *source, const struct gputop_job *job)
{
	if (!source->pid || source->asked_ns)
		return;
	/* If this fails, the worker has died or hangs, and waiting for its answer shows which. */
	send(source->worker.jobs_fd, job, sizeof(*job), MSG_DONTWAIT | MSG_NOSIGNAL);
	if (job->sample)
		source->asked_ns = gputop_now_ns();
}

void
gputop_source_hang_up(struct gputop_device_source *source)
{
	/* Later workers have inherited the descriptor, so closing it would not do. */
	if (source->pid)
		shutdown(source->worker.jobs_fd, SHUT_RDWR);
}

/* Returns the wait status. A worker that is stuck in the kernel is left to init. */
static int
reap(struct gputop_device_source *source, int64_t deadline_ns)
{
	int status = SIGKILL;

	gputop_source_hang_up(source);
	while (waitpid(source->pid, &status, WNOHANG) == 0) {
		if (gputop_now_ns() >= deadline_ns + EXIT_PATIENCE_NS)
			break;
		if (gputop_now_ns() >= deadline_ns)
			kill(source->pid, SIGKILL);
		poll(NULL, 0, 1);
	}
	close(source->worker.jobs_fd);
	close(source->worker.answers_fd);
	source->pid = 0;
	source->asked_ns = 0;
	source->incoming.size = 0;
	return status;
}

void
gputop_source_stop(struct gputop_device_source *source, int64_t deadline_ns)
{
	if (source->pid)
		reap(source, deadline_ns);
	free(source->incoming.bytes);
	source->incoming = (struct gputop_report){ 0 };
}

static void
note_crash(struct gputop_device_source *source)
{
	int status = reap(source, gputop_now_ns() + EXIT_PATIENCE_NS);

	gputop_problem_set(&source->problem, 0,
			   "It crashed (%s), which is most likely a fault in the driver. It is "
			   "tried again every 30 s.",
			   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
	source->retry_ns = gputop_now_ns() + RETRY_NS;
}

static bool
has_whole_answer(const struct gputop_report *incoming)
{
	const struct gputop_device_record *record = NULL;

	while ((record = gputop_report_next(incoming, record)))
		if (record->header.type == GPUTOP_DEVICE_RECORD_END)
			return true;
	return false;
}

/* A back end that did not open is not tried again: its library is missing, or has no device. */
static bool
note_refusal(struct gputop_device_source *source)
{
	const char *name = gputop_report_next(&source->incoming, NULL)->texts;
	const char *problem = name + strlen(name) + 1;

	if (!*problem)
		return false;
	gputop_problem_set(&source->problem, 0, "%s", problem);
	source->retry_ns = INT64_MAX;
	reap(source, gputop_now_ns());
	return true;
}

bool
gputop_source_receive(struct gputop_device_source *source)
{
	struct gputop_report *incoming = &source->incoming;
	ssize_t size;

	if (!source->pid)
		return false;
	while ((size = read(source->worker.answers_fd, gputop_report_reserve(incoming, READ_BYTES),
			    READ_BYTES)) > 0) {
		incoming->size += (size_t)size;
		if (incoming->size > GPUTOP_DEVICE_ANSWER_BYTES)
			break;
	}
	if (has_whole_answer(incoming)) {
		source->asked_ns = 0;
		return !note_refusal(source);
	}
	if (size >= 0)
		note_crash(source);
	return false;
}
