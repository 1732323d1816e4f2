#include "query/cpu/look.h"

#include "query/cpu/calls.h"
#include "util/clock.h"
#include "util/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/futex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define STACK_BYTES (64U << 10)
#define MAX_TRIES 3
/* The scheduler counts a running thread's time at each tick, which is at most 10 ms. */
#define STUCK_NS (12 * GPUTOP_NS_PER_MS)
#define RECENT_NS 30e6

/* A line of the syscall file. */
struct blocked {
	long number;
	uint64_t arguments[2];
	uint64_t sp, pc;
};

/* Returns the length, or a negative errno. */
static ssize_t
reread(int fd, char *text, size_t size)
{
	ssize_t length = pread(fd, text, size - 1, 0);

	text[length > 0 ? length : 0] = '\0';
	return length < 0 ? -errno : length;
}

static ssize_t
read_file(int folder, const char *name, char *text, size_t size)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);

	*text = '\0';
	if (fd < 0)
		return -errno;

	ssize_t length = reread(fd, text, size);
	close(fd);
	return length;
}

/* The last id of NSpid is the one that the thread knows itself by. */
static bool
has_own_id(int tasks, const char *name, pid_t tid)
{
	char path[NAME_MAX + 8], status[4096];

	snprintf(path, sizeof(path), "%s/status", name);
	read_file(tasks, path, status, sizeof(status));

	char *line = strstr(status, "\nNSpid:");
	if (!line)
		return false;
	*strchrnul(line + 1, '\n') = '\0';

	const char *tab = strrchr(line, '\t');
	return tab && strtol(tab, NULL, 10) == tid;
}

int
gputop_looker_open(struct gputop_looker *looker, const char *proc, pid_t pid, pid_t tid)
{
	char name[PATH_MAX];

	snprintf(name, sizeof(name), "%s/%d/task", proc, pid);
	DIR *tasks = opendir(name);
	if (!tasks)
		return -errno;

	snprintf(name, sizeof(name), "%d", tid);
	int folder = openat(dirfd(tasks), name, O_PATH | O_CLOEXEC);
	for (const struct dirent *entry; folder < 0 && (entry = readdir(tasks));) {
		if (*entry->d_name == '.' || !has_own_id(dirfd(tasks), entry->d_name, tid))
			continue;
		snprintf(name, sizeof(name), "%s", entry->d_name);
		folder = openat(dirfd(tasks), name, O_PATH | O_CLOEXEC);
	}
	closedir(tasks);
	if (folder < 0)
		return -ESRCH;

	*looker = (struct gputop_looker){
		.pid = pid,
		.is_main_thread = strtol(name, NULL, 10) == pid,
		.folder = folder,
		.schedstat_fd = openat(folder, "schedstat", O_RDONLY | O_CLOEXEC),
	};
	looker->syscall_fd = openat(folder, "syscall", O_RDONLY | O_CLOEXEC);
	looker->refusal = looker->syscall_fd < 0 ? errno : 0;
	return 0;
}

void
gputop_looker_close(struct gputop_looker *looker)
{
	const int fds[] = { looker->folder, looker->syscall_fd, looker->schedstat_fd };

	for (size_t i = 0; i < GPUTOP_COUNT(fds); i++) {
		if (fds[i] >= 0)
			close(fds[i]);
	}
}

/* Returns the share of its recent time as a runnable thread for which it had no core. */
static double
follow_scheduler(struct gputop_looker *looker, int64_t now_ns, bool is_runnable)
{
	char text[96], *end;

	if (reread(looker->schedstat_fd, text, sizeof(text)) <= 0)
		return 0;

	int64_t ran_ns = strtoll(text, &end, 10), queued_ns = strtoll(end, NULL, 10);
	if (looker->read_ns) {
		double kept = exp((double)(looker->read_ns - now_ns) / RECENT_NS);

		looker->recent_ran_ns =
			looker->recent_ran_ns * kept + (double)(ran_ns - looker->ran_ns);
		looker->recent_queued_ns =
			looker->recent_queued_ns * kept + (double)(queued_ns - looker->queued_ns);
	}
	/* Time in the queue is counted only when it ends. A kernel without the counters gives 0. */
	if (!is_runnable || !ran_ns)
		looker->stuck_since_ns = 0;
	else if (ran_ns != looker->ran_ns || !looker->stuck_since_ns)
		looker->stuck_since_ns = now_ns;
	looker->read_ns = now_ns;
	looker->ran_ns = ran_ns;
	looker->queued_ns = queued_ns;

	if (looker->stuck_since_ns && now_ns - looker->stuck_since_ns >= STUCK_NS)
		return 1;
	return looker->recent_queued_ns / fmax(1, looker->recent_ran_ns + looker->recent_queued_ns);
}

/* The kernel calls both "running", so such looks are dealt out in the scheduler's proportion. */
static enum gputop_wait_kind
running_or_starved(struct gputop_looker *looker, double starved_share)
{
	looker->owed_starved += starved_share;
	if (looker->owed_starved <= 0.5)
		return GPUTOP_WAIT_RUNNING;
	looker->owed_starved -= 1;
	return GPUTOP_WAIT_STARVED;
}

/* Returns the letter, or 0 if the thread has gone. The name before it can hold anything. */
static char
read_state(const struct gputop_looker *looker)
{
	char text[128];

	read_file(looker->folder, "stat", text, sizeof(text));

	const char *name_end = strrchr(text, ')');
	if (!name_end || !name_end[1] || name_end[2] == 'Z' || name_end[2] == 'X')
		return '\0';
	return name_end[2];
}

static bool
parse_blocked(const char *line, struct blocked *blocked)
{
	*blocked = (struct blocked){ .number = -1 };
	return sscanf(line, "-1 %" SCNx64 " %" SCNx64, &blocked->sp, &blocked->pc) == 2 ||
	       sscanf(line, "%ld %" SCNx64 " %" SCNx64 " %*x %*x %*x %*x %" SCNx64 " %" SCNx64,
		      &blocked->number, &blocked->arguments[0], &blocked->arguments[1],
		      &blocked->sp, &blocked->pc) == 5;
}

/* Returns how many bytes there were, or a negative errno. */
static ssize_t
read_memory(const struct gputop_looker *looker, uint64_t address, void *bytes, size_t size)
{
	ssize_t copied =
		process_vm_readv(looker->pid, &(struct iovec){ bytes, size }, 1,
				 &(struct iovec){ (void *)(uintptr_t)address, size }, 1, 0);

	return copied < 0 ? -errno : copied;
}

static struct gputop_cpu_snapshot *
copy_stack(struct gputop_looker *looker, const struct blocked *blocked)
{
	struct gputop_cpu_snapshot *snapshot =
		gputop_realloc(NULL, 1, sizeof(*snapshot) + STACK_BYTES);
	ssize_t copied = read_memory(looker, blocked->sp, snapshot->stack, STACK_BYTES);

	if (copied == -EPERM || copied == -ENOSYS)
		looker->refusal = (int)-copied;
	if (copied <= 0) {
		free(snapshot);
		return NULL;
	}
	*snapshot = (struct gputop_cpu_snapshot){ .stack_bytes = (size_t)copied };
	snapshot->registers[GPUTOP_CPU_FP] = GPUTOP_CPU_UNKNOWN_FP;
	snapshot->registers[GPUTOP_CPU_SP] = blocked->sp;
	snapshot->registers[GPUTOP_CPU_PC] = blocked->pc;
	return snapshot;
}

/* "pipe:[784551]" is a pipe, and "anon_inode:[eventfd]" an eventfd. */
static char *
describe_fd(const struct gputop_looker *looker, uint64_t fd)
{
	char name[32], link[PATH_MAX] = "";

	snprintf(name, sizeof(name), "fd/%u", (unsigned)fd);
	if (readlinkat(looker->folder, name, link, sizeof(link) - 1) <= 0)
		return NULL;
	if (*link == '/')
		return gputop_strdup(link);

	const char *kind = strncmp(link, "anon_inode:", 11) ? link : link + 11 + (link[11] == '[');
	return gputop_format("%.*s", (int)strcspn(kind, ":]"), kind);
}

static char *
read_path(const struct gputop_looker *looker, uint64_t address)
{
	char path[PATH_MAX] = "";

	return read_memory(looker, address, path, sizeof(path) - 1) > 0 && *path
		       ? gputop_strdup(path)
		       : NULL;
}

static struct gputop_blocking_call
call_of(const struct blocked *blocked)
{
	struct gputop_blocking_call call = gputop_call_by_number(blocked->number);

	if ((call.argument == GPUTOP_ARGUMENT_FIRST_COUNT && !(uint32_t)blocked->arguments[0]) ||
	    (call.argument == GPUTOP_ARGUMENT_SECOND_COUNT && !(uint32_t)blocked->arguments[1]))
		call.kind = GPUTOP_WAIT_SLEEP;
	return call;
}

/*
 * A toolkit's render thread gets its events from the main thread, through a condition variable.
 * glibc waits for those with FUTEX_WAIT_BITSET, and for a mutex with FUTEX_WAIT.
 */
static bool
awaits_events_at_second_hand(const struct gputop_looker *looker, const struct blocked *blocked)
{
	char name[32], line[256];
	struct blocked main_thread;

	if (looker->is_main_thread || blocked->number != SYS_futex ||
	    ((int)blocked->arguments[1] & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET)
		return false;
	snprintf(name, sizeof(name), "../%d/syscall", looker->pid);
	read_file(looker->folder, name, line, sizeof(line));
	return parse_blocked(line, &main_thread) &&
	       call_of(&main_thread).kind == GPUTOP_WAIT_EVENTS;
}

static struct gputop_blocking_call
read_wchan(const struct gputop_looker *looker)
{
	char function[128];

	read_file(looker->folder, "wchan", function, sizeof(function));
	return gputop_call_by_wchan(function);
}

static void
describe_call(const struct gputop_looker *looker, const struct blocked *blocked,
	      struct gputop_sight *sight)
{
	/* A sleep or a poll that was stopped and continued goes on under this number. */
	struct gputop_blocking_call call =
		blocked->number == SYS_restart_syscall ? read_wchan(looker) : call_of(blocked);

	sight->call = call.name;
	sight->kind =
		awaits_events_at_second_hand(looker, blocked) ? GPUTOP_WAIT_EVENTS : call.kind;
	if (call.argument == GPUTOP_ARGUMENT_FD)
		sight->target = describe_fd(looker, blocked->arguments[0]);
	else if (call.argument == GPUTOP_ARGUMENT_FIRST_PATH ||
		 call.argument == GPUTOP_ARGUMENT_SECOND_PATH)
		sight->target = read_path(
			looker, blocked->arguments[call.argument == GPUTOP_ARGUMENT_SECOND_PATH]);

	if (sight->target && !strcmp(sight->target, "timerfd"))
		sight->kind = GPUTOP_WAIT_SLEEP;
	else if (sight->target && (!strncmp(sight->target, "/dev/dri/", 9) ||
				   !strncmp(sight->target, "/dev/nvidia", 11)))
		sight->kind = GPUTOP_WAIT_DRIVER;
}

/*
 * Returns false if the syscall file cannot tell. A thread that wakes while its stack is copied
 * spoils the copy, so the line must be the same afterwards.
 */
static bool
look_at_call(struct gputop_looker *looker, struct gputop_sight *sight)
{
	char line[256], again[sizeof(line)];
	struct blocked blocked;
	ssize_t length = reread(looker->syscall_fd, line, sizeof(line));

	if (length == -EPERM || length == -EACCES)
		looker->refusal = (int)-length;
	for (int i = 0; length > 0 && i < MAX_TRIES && parse_blocked(line, &blocked); i++) {
		/* A 32-bit program numbers its calls otherwise, and a dead thread has zeros. */
		if ((blocked.sp | blocked.pc) <= UINT32_MAX)
			return false;
		sight->snapshot = copy_stack(looker, &blocked);
		length = reread(looker->syscall_fd, again, sizeof(again));
		if (!strcmp(line, again)) {
			describe_call(looker, &blocked, sight);
			break;
		}
		free(sight->snapshot);
		sight->snapshot = NULL;
		memcpy(line, again, sizeof(line));
	}
	return length > 0;
}

bool
gputop_look(struct gputop_looker *looker, int64_t now_ns, bool thorough, struct gputop_sight *sight)
{
	*sight = (struct gputop_sight){ .kind = GPUTOP_WAIT_RUNNING };

	bool has_call = look_at_call(looker, sight);
	if (!has_call || (thorough && sight->kind != GPUTOP_WAIT_RUNNING)) {
		char state = read_state(looker);

		if (!state && !has_call)
			return false;
		if (state == 'T' || state == 't') {
			free(sight->target);
			free(sight->snapshot);
			*sight = (struct gputop_sight){ GPUTOP_WAIT_OTHER, "stopped" };
		} else if (!has_call && state != 'R') {
			struct gputop_blocking_call call = read_wchan(looker);

			*sight = (struct gputop_sight){ call.kind, call.name };
		}
	}

	double starved_share = follow_scheduler(looker, now_ns, sight->kind == GPUTOP_WAIT_RUNNING);
	if (sight->kind == GPUTOP_WAIT_RUNNING)
		sight->kind = running_or_starved(looker, starved_share);
	return true;
}
