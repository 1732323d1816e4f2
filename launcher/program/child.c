#include "launcher/program/child.h"

#include "launcher/command.h"
#include "launcher/live/signals.h"
#include "launcher/program/user.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void
run_child(int gate, char **program, char **variables, const int streams[3],
	  const struct gputop_user *user)
{
	char go;

	gputop_signals_restore_for_child();
	for (int fd = 0; fd < 3; fd++) {
		if (streams[fd] >= 0)
			dup2(streams[fd], fd);
	}
	/* Changing user comes first, as that detaches any profiler. */
	int failure = gputop_user_become(user) < 0 ? errno : 0;
	if (write(gate, "", 1) != 1 || TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(GPUTOP_EXIT_NOT_EXECUTABLE);
	if (!failure) {
		execvpe(program[0], program, variables);
		failure = errno;
	}
	_exit(write(gate, &failure, sizeof(failure)) < 0 ? GPUTOP_EXIT_NOT_EXECUTABLE
							 : GPUTOP_EXIT_NOT_FOUND);
}

int
gputop_child_fork(struct gputop_child *child, char **program,
		  const struct gputop_environment *environment, const int streams[3],
		  struct gputop_error *error)
{
	const struct gputop_user *user = gputop_user();
	sigset_t all, before;
	int ends[2];
	char ready;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return gputop_fail(error, -errno, "cannot start %s: %s", *program, strerror(errno));

	/* Our handlers must not run in the child. */
	char **variables = gputop_environment_merge(environment);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	*child = (struct gputop_child){ fork(), ends[0] };
	int failure = errno;
	if (child->pid == 0) {
		close(ends[0]);
		run_child(ends[1], program, variables, streams, user);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	free(variables);
	close(ends[1]);

	if (child->pid < 0) {
		close(ends[0]);
		return gputop_fail(error, -failure, "cannot start %s: %s", *program,
				   strerror(failure));
	}
	if (TEMP_FAILURE_RETRY(read(child->gate, &ready, 1)) == 1)
		return 0;
	gputop_child_abandon(child);
	return gputop_fail(error, -EINTR, "cannot start %s: its process was killed", *program);
}

void
gputop_child_abandon(struct gputop_child *child)
{
	close(child->gate);
	kill(child->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0));
}

int
gputop_child_release(struct gputop_child *child, const char *name, struct gputop_error *error)
{
	int failure;

	/* A successful exec closes the other end, and we read nothing. */
	if (send(child->gate, "", 1, MSG_NOSIGNAL) != 1 ||
	    TEMP_FAILURE_RETRY(read(child->gate, &failure, sizeof(failure))) != sizeof(failure)) {
		close(child->gate);
		return 0;
	}
	gputop_child_abandon(child);

	if (failure != ENOENT)
		return gputop_fail(error, GPUTOP_EXIT_NOT_EXECUTABLE, "cannot run %s: %s", name,
				   strerror(failure));
	if (!strchr(name, '/'))
		return gputop_fail(error, GPUTOP_EXIT_NOT_FOUND, "%s: command not found", name);
	return gputop_fail(error, GPUTOP_EXIT_NOT_FOUND, "cannot run %s: %s", name,
			   access(name, F_OK) ? strerror(ENOENT) : "its interpreter was not found");
}

char *
gputop_child_describe_ending(int wait_status)
{
	if (!WIFSIGNALED(wait_status))
		return gputop_format("exited with status %d", WEXITSTATUS(wait_status));

	int number = WTERMSIG(wait_status);
	const char *name = sigabbrev_np(number);
	return name ? gputop_format("killed by SIG%s (signal %d)", name, number)
		    : gputop_format("killed by signal %d", number);
}

bool
gputop_child_has_crashed(int wait_status)
{
	int number =
		WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status) - 128;

	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
	       number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}
