/* The terminal is put right however gputop ends. */
#include "tests/harness/unit.h"
#include "tui/kit/rescue.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static void
take_terminal(int terminal)
{
	struct termios modes;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		dup2(terminal, fd);
	gputop_rescue_arm("[farewell]");
	tcgetattr(STDIN_FILENO, &modes);
	modes.c_lflag &= ~(tcflag_t)ECHO;
	tcsetattr(STDIN_FILENO, TCSANOW, &modes);
	dprintf(STDERR_FILENO, "[message]");
	dprintf(STDOUT_FILENO, "[screen]");
}

/* Returns the wait status of a process that takes a terminal and then calls `end`. */
static int
check_ending(void (*end)(void))
{
	static const char expected[] = "[screen][farewell][message]";
	int master = posix_openpt(O_RDWR | O_NOCTTY);
	char seen[2 * sizeof(expected)] = "";
	struct termios modes;
	int terminal, status;
	ssize_t size;

	assert_int_equal(unlockpt(master), 0);
	terminal = open(ptsname(master), O_RDWR | O_NOCTTY);
	fflush(NULL);
	if (fork() == 0) {
		take_terminal(terminal);
		end();
		_exit(EXIT_FAILURE);
	}
	wait(&status);
	assert_int_equal(tcgetattr(terminal, &modes), 0);
	assert_true(modes.c_lflag & ECHO);
	close(terminal);
	for (size_t used = 0; (size = read(master, seen + used, sizeof(seen) - 1 - used)) > 0;)
		used += (size_t)size;
	close(master);
	assert_string_equal(seen, expected);
	return status;
}

/* A child's exit must not count as ours. */
static void
fork_and_exit(void)
{
	if (fork() == 0)
		exit(0);
	wait(NULL);
	exit(0);
}

static void
get_a_signal(void)
{
	raise(SIGUSR1);
}

TEST(on_exit_call)
{
	assert_true(WIFEXITED(check_ending(fork_and_exit)));
}

TEST(on_a_fatal_signal)
{
	assert_int_equal(WTERMSIG(check_ending(get_a_signal)), SIGUSR1);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(on_exit_call),
		cmocka_unit_test(on_a_fatal_signal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
