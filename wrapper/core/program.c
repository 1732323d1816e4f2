#include "wrapper/core/program.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

static GPUTOP_THREAD_LOCAL uint32_t thread_id;

const char *
gputop_program_name_in(char *word)
{
	const char *name = word;
	/* Chromium's helpers join all their arguments into the first. */
	char *options = strstr(word, " --");

	if (options)
		*options = '\0';
	for (const char *at = word; *at; at++)
		if (*at == '/' || *at == '\\')
			name = at + 1;
	return name;
}

/*
 * Wine moves its arguments down over argv[0] (rebuild_argv() in dlls/ntdll/unix/env.c), after which
 * the C library's pointer to the name points into some other text. The kernel's copy is right,
 * unless the dynamic linker was itself run as the program, in which case it has no AT_BASE.
 */
void
gputop_program_name(char *name, size_t size)
{
	char command[PATH_MAX] = "";
	int fd = getauxval(AT_BASE) ? open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC) : -1;

	if (fd >= 0) {
		if (read(fd, command, sizeof(command) - 1) < 0)
			command[0] = '\0';
		close(fd);
	}

	const char *found = gputop_program_name_in(command);
	snprintf(name, size, "%s", *found ? found : program_invocation_short_name);
}

uint32_t
gputop_thread_id(void)
{
	if (!thread_id)
		thread_id = (uint32_t)syscall(SYS_gettid);
	return thread_id;
}

void
gputop_thread_id_forget(void)
{
	thread_id = 0;
}
