#include "launcher/program/process.h"

#include "util/clock.h"
#include "util/files.h"
#include "util/memory.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define MAX_ENVIRONMENT_BYTES (128 << 10)

bool
gputop_process_status(pid_t pid, struct gputop_process_status *status)
{
	/* The fields of /proc/PID/stat that are read, as proc(5) numbers them. */
	enum {
		STATE = 3,
		PARENT,
		USER_TICKS = 14,
		SYSTEM_TICKS,
		THREADS = 20,
		START = 22
	};
	long long fields[START + 1];
	char text[1024];

	if (gputop_read_text(text, sizeof(text), "/proc/%d/stat", pid) <= 0)
		return false;

	/* The second field is the name, which can hold anything. */
	char *name = strchr(text, '('), *next = strrchr(text, ')');
	if (!name || !next || strlen(next) < strlen(") S "))
		return false;
	*status = (struct gputop_process_status){ .pid = pid, .state = next[2] };
	snprintf(status->name, sizeof(status->name), "%.*s", (int)(next - name - 1), name + 1);
	next += strlen(") S");
	for (int i = PARENT; i <= START; i++)
		fields[i] = strtoll(next, &next, 10);

	status->parent = (pid_t)fields[PARENT];
	status->cpu_ns = (fields[USER_TICKS] + fields[SYSTEM_TICKS]) *
			 (GPUTOP_NS_PER_S / sysconf(_SC_CLK_TCK));
	status->start_ticks = (uint64_t)fields[START];
	/* A process whose first thread has exited shows as a zombie while the others run. */
	status->is_alive = !strchr("ZX", status->state) || fields[THREADS] > 1;
	return true;
}

bool
gputop_process_is_alive(pid_t pid)
{
	struct gputop_process_status status;

	return gputop_process_status(pid, &status) ? status.is_alive
						   : kill(pid, 0) == 0 || errno == EPERM;
}

bool
gputop_process_has_setting(pid_t pid, const char *name, const char *start)
{
	/* With a NUL in front, the first setting looks like the rest. */
	char *text = gputop_alloc(MAX_ENVIRONMENT_BYTES + 1, 1);
	char *setting = gputop_format("%c%s=%s", 0, name, start);
	ssize_t size = gputop_read_text(text + 1, MAX_ENVIRONMENT_BYTES, "/proc/%d/environ", pid);
	bool found = size > 0 && memmem(text, (size_t)size + 1, setting, strlen(setting + 1) + 1);

	free(setting);
	free(text);
	return found;
}

bool
gputop_process_maps_any(pid_t pid, const char *const *texts)
{
	char *path = gputop_format("/proc/%d/maps", pid), *line = NULL;
	FILE *maps = fopen(path, "re");
	bool found = false;
	size_t size = 0;

	while (maps && !found && getline(&line, &size, maps) > 0) {
		for (const char *const *text = texts; *text; text++)
			found |= strstr(line, *text) != NULL;
	}
	if (maps)
		fclose(maps);
	free(line);
	free(path);
	return found;
}

int64_t
gputop_process_sleep_ns(pid_t pid)
{
	/* The call's number, then its clock, flags and time: see clock_nanosleep(2). */
	unsigned long words[4];
	struct timespec asked;
	char text[256], *next = text;

	if (gputop_read_text(text, sizeof(text), "/proc/%d/syscall", pid) <= 0)
		return GPUTOP_UNKNOWN;
	for (size_t i = 0; i < GPUTOP_COUNT(words); i++)
		words[i] = strtoul(next, &next, 0);

	struct iovec here = { &asked, sizeof(asked) }, there = { (void *)words[3], sizeof(asked) };
	if (words[0] != SYS_clock_nanosleep ||
	    process_vm_readv(pid, &here, 1, &there, 1, 0) != sizeof(asked) || asked.tv_sec < 0 ||
	    asked.tv_sec > UINT32_MAX || asked.tv_nsec < 0 || asked.tv_nsec >= GPUTOP_NS_PER_S)
		return GPUTOP_UNKNOWN;

	int64_t from_ns = words[2] & TIMER_ABSTIME ? gputop_clock_ns((clockid_t)words[1]) : 0;
	return from_ns == GPUTOP_UNKNOWN ? GPUTOP_UNKNOWN
					 : asked.tv_sec * GPUTOP_NS_PER_S + asked.tv_nsec - from_ns;
}
