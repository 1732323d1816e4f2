#include "query/cpu/target.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int
gputop_target_init(struct gputop_target *target, pid_t pid, bool held)
{
	const struct dirent *entry;
	char path[32];
	int error = 0;

	*target = (struct gputop_target){ .pid = pid, .held = held };
	snprintf(path, sizeof(path), "/proc/%d/task", pid);

	DIR *folder = opendir(path);
	if (!folder)
		return -errno;
	while (!error && (entry = readdir(folder))) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (tid > 0 && target->count == GPUTOP_TARGET_MAX_THREADS)
			error = -EMFILE;
		else if (tid > 0)
			target->tids[target->count++] = tid;
	}
	closedir(folder);
	return error;
}

int
gputop_perf_event_open(struct perf_event_attr *attributes, pid_t tid, int cpu)
{
	long fd = syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}
