#include "tui/kit/rescue.h"

#include "util/clock.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

static const int fatal_signals[] = {
	SIGABRT, SIGALRM, SIGBUS,  SIGFPE,  SIGHUP,  SIGILL,  SIGINT,  SIGPIPE, SIGQUIT,
	SIGSEGV, SIGSYS,  SIGTERM, SIGTRAP, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ,
};

static volatile sig_atomic_t armed_pid; /* a forked child leaves the terminal alone */
static const char *farewell_text;
static struct termios modes;
static int real_errors = -1;

static void
hold_errors(void)
{
	int held;

	if (!isatty(STDERR_FILENO))
		return;
	held = memfd_create("gputop-messages", MFD_CLOEXEC);
	if (held < 0)
		return;
	real_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
	if (real_errors >= 0)
		dup2(held, STDERR_FILENO);
	close(held);
}

static void
release_errors(void)
{
	char buffer[4096];
	ssize_t size;

	if (real_errors < 0)
		return;
	lseek(STDERR_FILENO, 0, SEEK_SET);
	do
		size = read(STDERR_FILENO, buffer, sizeof(buffer));
	while (size > 0 && write(real_errors, buffer, (size_t)size) == size);
	dup2(real_errors, STDERR_FILENO);
	close(real_errors);
	real_errors = -1;
}

/* Async-signal-safe. */
static void
rescue(void)
{
	if (armed_pid != getpid())
		return;
	armed_pid = 0;
	tcsetattr(STDIN_FILENO, TCSANOW, &modes);
	if (write(STDOUT_FILENO, farewell_text, strlen(farewell_text)) >= 0)
		release_errors();
}

/* The handler has been reset, so the signal ends us once this returns. */
static void
on_fatal_signal(int number)
{
	rescue();
	raise(number);
}

static void
install(void)
{
	static char stack[1 << 16];
	stack_t own = { .ss_sp = stack, .ss_size = sizeof(stack) };
	struct sigaction action = { .sa_handler = on_fatal_signal,
				    .sa_flags = SA_RESETHAND | SA_ONSTACK };
	struct sigaction before;
	stack_t stack_before;

	/* So that even a stack overflow reaches the handler. */
	if (sigaltstack(NULL, &stack_before) == 0 && stack_before.ss_flags & SS_DISABLE)
		sigaltstack(&own, NULL);
	for (size_t i = 0; i < GPUTOP_COUNT(fatal_signals); i++) {
		if (sigaction(fatal_signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(fatal_signals[i], &action, NULL);
	}
	atexit(rescue);
}

void
gputop_rescue_arm(const char *farewell)
{
	if (!farewell_text)
		install();
	farewell_text = farewell;
	tcgetattr(STDIN_FILENO, &modes);
	hold_errors();
	armed_pid = getpid();
}

void
gputop_rescue_disarm(void)
{
	armed_pid = 0;
	release_errors();
}
