#include "launcher/program/process.h"

#include "util/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_ENVIRONMENT_BYTES (128 << 10)

ssize_t
gputop_process_read(pid_t pid, const char *name, char *text, size_t size)
{
	char path[128];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;

	ssize_t length = read(fd, text, size - 1);
	if (length < 0)
		length = -errno;
	text[length < 0 ? 0 : length] = '\0';
	close(fd);
	return length;
}

/* Reads the numbered field of /proc/PID/stat, from the third on. */
static bool
read_stat_field(pid_t pid, int number, char field[32])
{
	char text[1024];

	if (gputop_process_read(pid, "stat", text, sizeof(text)) <= 0)
		return false;

	/* The second is the command, which can hold anything. */
	const char *next = strrchr(text, ')');
	for (int i = 2; next && i < number; i++)
		next = strchr(next + 1, ' ');
	return next && sscanf(next, "%31s", field) == 1;
}

bool
gputop_process_is_alive(pid_t pid)
{
	char state[32], threads[32];

	if (!read_stat_field(pid, 3, state))
		return kill(pid, 0) == 0 || errno == EPERM;
	/* A process whose first thread has exited shows as a zombie while the others run. */
	return !strchr("ZX", *state) ||
	       (read_stat_field(pid, 20, threads) && strtol(threads, NULL, 10) > 1);
}

bool
gputop_process_has_setting(pid_t pid, const char *name, const char *start)
{
	/* With a NUL in front, the first setting looks like the rest. */
	char *text = gputop_alloc(MAX_ENVIRONMENT_BYTES + 1, 1);
	char *setting = gputop_format("%c%s=%s", 0, name, start);
	ssize_t size = gputop_process_read(pid, "environ", text + 1, MAX_ENVIRONMENT_BYTES);
	bool found = size > 0 && memmem(text, (size_t)size + 1, setting, strlen(setting + 1) + 1);

	free(setting);
	free(text);
	return found;
}

/* Returns 0 after the last. */
static pid_t
next_process(DIR *processes)
{
	for (const struct dirent *entry; processes && (entry = readdir(processes));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			return pid;
	}
	return 0;
}

bool
gputop_process_any_has_setting(const char *name, const char *start)
{
	DIR *processes = opendir("/proc");
	pid_t pid;

	while ((pid = next_process(processes)) && !gputop_process_has_setting(pid, name, start))
		continue;
	if (processes)
		closedir(processes);
	return pid;
}

static bool
has_member(const struct gputop_family *family, pid_t pid)
{
	for (size_t i = 0; i < family->count; i++) {
		if (family->members[i] == pid)
			return true;
	}
	return false;
}

static bool
add_children(struct gputop_family *family)
{
	DIR *processes = opendir("/proc");
	size_t count = family->count;

	if (!processes)
		return false;
	for (pid_t pid; (pid = next_process(processes));) {
		char parent[32];

		if (!has_member(family, pid) && read_stat_field(pid, 4, parent) &&
		    has_member(family, (pid_t)strtol(parent, NULL, 10)))
			*GPUTOP_APPEND(family->members, family->count) = pid;
	}
	closedir(processes);
	return family->count > count;
}

void
gputop_family_add(struct gputop_family *family, pid_t pid)
{
	if (pid <= 0 || has_member(family, pid))
		return;
	*GPUTOP_APPEND(family->members, family->count) = pid;
	/* Children mostly have higher numbers, so one pass finds them all. */
	for (int pass = 0; pass < 8 && add_children(family); pass++)
		continue;
}

size_t
gputop_family_signal(struct gputop_family *family, int signal_number)
{
	size_t alive = 0;

	for (size_t i = 0; i < family->count; i++) {
		pid_t pid = family->members[i];

		if (gputop_process_is_alive(pid) && kill(pid, signal_number) == 0)
			family->members[alive++] = pid;
	}
	return family->count = alive;
}

void
gputop_family_free(struct gputop_family *family)
{
	free(family->members);
	*family = (struct gputop_family){ 0 };
}
