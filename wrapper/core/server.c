#include "wrapper/core/server.h"

#include "protocol/variables.h"
#include "util/log.h"
#include "wrapper/core/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_BYTES (64U << 10)
#define DEFAULT_PORT "7890"

struct launch {
	char program[PATH_MAX];
	char pid[16];
	char variables[2][PATH_MAX];
	const char *arguments[7];
	char *environment[3];
	int error;
	_Alignas(16) char stacks[2][STACK_BYTES];
};

static void
close_descriptors(void)
{
	struct rlimit limit = { 1024, 1024 };

#ifdef SYS_close_range
	if (syscall(SYS_close_range, 0, ~0U, 0) == 0)
		return;
#endif
	getrlimit(RLIMIT_NOFILE, &limit);
	for (rlim_t fd = 0; fd < limit.rlim_cur && fd < 1U << 20; fd++)
		close((int)fd);
}

/* These two share the program's memory, as after vfork(), so they only make system calls. */
static __attribute__((no_sanitize_address)) int
become_server(void *data)
{
	struct launch *launch = data;
	struct sigaction usual = { .sa_handler = SIG_DFL };
	sigset_t none;

	for (int number = 1; number < NSIG; number++)
		sigaction(number, &usual, NULL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	close_descriptors();
	if (open("/dev/null", O_RDWR) == STDIN_FILENO && dup2(STDIN_FILENO, STDOUT_FILENO) >= 0 &&
	    dup2(STDIN_FILENO, STDERR_FILENO) >= 0)
		execve(launch->program, (char **)launch->arguments, launch->environment);
	launch->error = errno;
	return 127;
}

/* An exec brings SIGCHLD back, so the server has to be an orphaned grandchild. */
static __attribute__((no_sanitize_address)) int
become_parent(void *data)
{
	struct launch *launch = data;

	if (clone(become_server, launch->stacks[1] + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD,
		  data) < 0)
		launch->error = errno;
	return 0;
}

static void
describe(struct launch *launch, const char *port)
{
	static const char *const passed_on[] = { GPUTOP_ENV_SOCKET, "XDG_RUNTIME_DIR" };
	const char *arguments[] = { launch->program, "--remote", "--port", port,
				    "--for-pid",     launch->pid };
	size_t count = 0;

	snprintf(launch->pid, sizeof(launch->pid), "%d", getpid());
	memcpy(launch->arguments, arguments, sizeof(arguments));
	for (size_t i = 0; i < 2; i++) {
		const char *value = getenv(passed_on[i]);

		if (!value)
			continue;
		snprintf(launch->variables[i], PATH_MAX, "%s=%s", passed_on[i], value);
		launch->environment[count++] = launch->variables[i];
	}
}

static int
run(struct launch *launch, const char *port)
{
	sigset_t all, before;
	int error = gputop_loader_program(launch->program);

	if (error < 0)
		return error;
	describe(launch, port);

	/* With no exit signal, the program's own wait() calls cannot see this child either. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid_t child = clone(become_parent, launch->stacks[0] + STACK_BYTES, CLONE_VM | CLONE_VFORK,
			    launch);
	error = child < 0 ? errno : launch->error;
	if (child > 0)
		waitpid(child, NULL, __WCLONE);
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	if (!error)
		gputop_log("serving this program's profile at http://localhost:%s",
			   launch->arguments[3]);
	return -error;
}

/* The server has no standard error, so what would stop it has to be found out here. */
static bool
check_port(const char *text)
{
	unsigned long port = text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
	struct sockaddr_in address = { AF_INET, htons((uint16_t)port), { htonl(INADDR_LOOPBACK) } };

	if (port == 0 || port > UINT16_MAX) {
		gputop_log("cannot start the web server: " GPUTOP_ENV_PORT
			   " must be a port from 1 to 65535");
		return false;
	}

	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	bool is_free = fd >= 0 &&
		       setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) == 0 &&
		       bind(fd, (struct sockaddr *)&address, sizeof(address)) == 0;
	if (!is_free)
		gputop_log("cannot start the web server on port %lu: %s. Choose another "
			   "with " GPUTOP_ENV_PORT ".",
			   port, strerror(errno));
	if (fd >= 0)
		close(fd);
	return is_free;
}

void
gputop_server_start_once(bool is_needed)
{
	static atomic_flag has_decided = ATOMIC_FLAG_INIT;
	const char *port = *gputop_settings()->port ? gputop_settings()->port : DEFAULT_PORT;

	if (atomic_flag_test_and_set(&has_decided) || !is_needed || !check_port(port))
		return;

	struct launch *launch = calloc(1, sizeof(*launch));
	int error = launch ? run(launch, port) : -ENOMEM;
	if (error < 0)
		gputop_log("cannot start the web server: %s. Run gputop --remote yourself.",
			   strerror(-error));
	free(launch);
}
