#include "launcher/live/signals.h"

#include "util/clock.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

static const int forwarded[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

static sigset_t inherited_ignored, inherited_blocked;
static _Atomic(uv_async_t *) waker;
static _Atomic pid_t program;
static _Atomic int stop_request;

static void
on_signal(int number, siginfo_t *info, void *unused)
{
	/* The terminal's keys signal the whole process group: the program has it already. */
	bool from_keyboard = info->si_code == SI_KERNEL && number != SIGHUP;
	uv_async_t *wake = waker;
	pid_t pid = program;
	int saved_errno = errno;

	(void)unused;
	if (number != SIGCHLD && pid && !from_keyboard && info->si_pid != pid)
		kill(pid, number);
	if (number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2)
		stop_request = number;
	if (wake)
		uv_async_send(wake);
	errno = saved_errno;
}

static void
set_inherited(int number)
{
	signal(number, sigismember(&inherited_ignored, number) ? SIG_IGN : SIG_DFL);
}

static void
note_inherited(void)
{
	static bool noted;

	if (noted)
		return;
	noted = true;
	sigemptyset(&inherited_ignored);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;

		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			sigaddset(&inherited_ignored, number);
	}
	sigprocmask(SIG_SETMASK, NULL, &inherited_blocked);
}

void
gputop_signals_catch(uv_async_t *wake)
{
	struct sigaction action = { .sa_sigaction = on_signal,
				    .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP };

	note_inherited();
	waker = wake;
	stop_request = 0;
	for (size_t i = 0; i < GPUTOP_COUNT(forwarded); i++) {
		/* nohup means it. A shell ignores SIGINT for every background job, and does not. */
		if (forwarded[i] != SIGHUP || !sigismember(&inherited_ignored, SIGHUP))
			sigaction(forwarded[i], &action, NULL);
	}
	sigaction(SIGCHLD, &action, NULL);
	/* A closed pipe and a full file are errors to report. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

void
gputop_signals_forward_to(pid_t pid)
{
	program = pid;
}

int
gputop_signals_stop_request(void)
{
	return stop_request;
}

void
gputop_signals_detach(void)
{
	waker = NULL;
	program = 0;
}

void
gputop_signals_restore_for_child(void)
{
	for (int number = 1; number < NSIG; number++)
		set_inherited(number);
	sigprocmask(SIG_SETMASK, &inherited_blocked, NULL);
}

void
gputop_signals_release(void)
{
	for (size_t i = 0; i < GPUTOP_COUNT(forwarded); i++)
		set_inherited(forwarded[i]);
	signal(SIGCHLD, SIG_DFL);
}
