/*
 * Looking at every descriptor on a big machine takes a third of a second. So a process is listed
 * when it is new, and after that only if it can have opened something: at once if its descriptor
 * table is seen to have changed, and in its turn if it merely ran. Those listings share a budget.
 */
#include "query/device/drm/scan.h"

#include "query/device/files.h"
#include "util/clock.h"
#include "util/memory.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A little under two default intervals, so that a new client shows within 3 s. */
#define SCAN_EVERY_NS (1900 * GPUTOP_NS_PER_MS)
/* With this few processes, every sample scans. */
#define FEW_PROCESSES 200U
#define DESCRIPTORS_PER_S 250.0
/* Changed tables get this many in each scan, whatever the credit. */
#define ALLOWANCE 500U
#define MAX_CREDIT 20000.0
/* Opening a process's folder costs about as much as this many descriptors. */
#define LISTING_COST 4U

/* The link of a process in a chroot starts with that folder. */
static bool
parse_node(const char *target, struct gputop_drm_descriptor *descriptor)
{
	static const char *const stems[] = {
		[GPUTOP_NODE_CARD] = "/dev/dri/card",
		[GPUTOP_NODE_RENDER] = "/dev/dri/renderD",
		[GPUTOP_NODE_ACCEL] = "/dev/accel/accel",
	};

	for (size_t i = 0; i < GPUTOP_COUNT(stems); i++) {
		const char *number = strstr(target, stems[i]);

		if (!number)
			continue;
		number += strlen(stems[i]);
		descriptor->node = (enum gputop_drm_node)i;
		descriptor->minor = (int)strtol(number, NULL, 10);
		return isdigit((unsigned char)*number);
	}
	return false;
}

static void
note_descriptor(struct gputop_scanned_process *process, int folder, const char *name)
{
	struct gputop_drm_descriptor descriptor = { (int)strtol(name, NULL, 10), GPUTOP_NO_MINOR };
	char target[GPUTOP_PATH_BYTES];
	ssize_t length = readlinkat(folder, name, target, sizeof(target) - 1);

	/* In a copy of /proc without the links, only its fdinfo can tell what a descriptor is. */
	if (length < 0 && errno != EINVAL) {
		process->denied |= errno == EACCES || errno == EPERM;
		return;
	}
	target[length > 0 ? length : 0] = '\0';
	if (length < 0 || parse_node(target, &descriptor))
		*GPUTOP_APPEND(process->descriptors, process->descriptor_count) = descriptor;
}

/* The kernel lists descriptors in order. */
static void
note_taken(struct gputop_scanned_process *process, int fd)
{
	if (fd == process->free_fds[0])
		process->free_fds[0] = process->free_fds[1]++;
	else if (fd == process->free_fds[1])
		process->free_fds[1]++;
	process->fd_count++;
}

static void
list_descriptors(struct gputop_scanned_process *process, const char *sysroot)
{
	char path[GPUTOP_PATH_BYTES];
	DIR *folder = opendir(GPUTOP_PRINT(path, "%s/proc/%d/fd", sysroot, process->pid));

	if (!folder && errno == ENOENT && *sysroot)
		folder = opendir(GPUTOP_PRINT(path, "%s/proc/%d/fdinfo", sysroot, process->pid));
	process->denied = !folder && errno == EACCES;
	process->descriptor_count = 0;
	process->fd_count = 0;
	process->free_fds[0] = 0;
	process->free_fds[1] = 1;
	if (!folder)
		return;
	for (const struct dirent *entry; !process->denied && (entry = readdir(folder));) {
		if (entry->d_name[0] == '.')
			continue;
		note_descriptor(process, dirfd(folder), entry->d_name);
		note_taken(process, (int)strtol(entry->d_name, NULL, 10));
	}
	closedir(folder);
}

static int
compare_pids(const void *a, const void *b)
{
	const struct gputop_scanned_process *left = a, *right = b;

	return (left->pid > right->pid) - (left->pid < right->pid);
}

/* Replaces the list with the processes in `proc`, keeping what is known about each. */
static void
list_processes(struct gputop_scan *scan, DIR *proc)
{
	struct gputop_scanned_process *found = NULL;
	size_t count = 0, old = 0;

	for (const struct dirent *entry; (entry = readdir(proc));)
		if (isdigit((unsigned char)entry->d_name[0]))
			*GPUTOP_APPEND(found, count) = (struct gputop_scanned_process){
				.pid = (int32_t)strtol(entry->d_name, NULL, 10),
			};
	if (count)
		qsort(found, count, sizeof(*found), compare_pids);
	for (size_t i = 0; i < count; i++) {
		while (old < scan->count && scan->processes[old].pid < found[i].pid)
			old++;
		if (old < scan->count && scan->processes[old].pid == found[i].pid) {
			found[i] = scan->processes[old];
			scan->processes[old++].descriptors = NULL;
		}
	}
	gputop_scan_free(scan);
	scan->processes = found;
	scan->count = count;
}

/* Under a sysroot, the numbers need not be those of our own processes. */
static int64_t
cpu_time_ns(const struct gputop_scan *scan, int32_t pid)
{
	/* As clock_getcpuclockid() makes it, less the system call by which that checks the pid. */
	clockid_t clock = (clockid_t)(~(uint32_t)pid << 3 | 2);

	return *scan->sysroot ? GPUTOP_UNKNOWN : gputop_clock_ns(clock);
}

/*
 * Linux 6.2 gives the number of descriptors as the folder's size. Before that, the sign of an open
 * is that it takes the lowest free number; or the next, if the opener held another file meanwhile.
 */
static uint64_t
table_mark(const struct gputop_scan *scan, const struct gputop_scanned_process *process, int proc)
{
	struct stat status;
	uint64_t mark = 0;
	char name[32];

	if (scan->sizes_count) {
		/* The time tells a reused pid from its predecessor. */
		if (fstatat(proc, GPUTOP_PRINT(name, "%d/fd", process->pid), &status, 0) == 0)
			mark = (uint64_t)status.st_size * 1000003 +
			       (uint64_t)status.st_mtim.tv_sec * 1000000007 +
			       (uint64_t)status.st_mtim.tv_nsec;
		return mark;
	}
	for (size_t i = 0; process->listed_ns && !process->denied && i < 2; i++)
		if (fstatat(proc,
			    GPUTOP_PRINT(name, "%d/fd/%d", process->pid, process->free_fds[i]),
			    &status, AT_SYMLINK_NOFOLLOW) == 0)
			mark |= 1U << i;
	return mark;
}

static bool
sizes_count(int proc)
{
	struct stat status;

	/* A made-up tree has no "self", and there the folder's time does the job. */
	return fstatat(proc, "self/fd", &status, 0) != 0 || status.st_size > 0;
}

static void
look_for_signs(const struct gputop_scan *scan, struct gputop_scanned_process *process, int proc)
{
	/* One that is known to have run needs no second proof. */
	int64_t cpu_ns = process->ran ? GPUTOP_UNKNOWN : cpu_time_ns(scan, process->pid);
	uint64_t mark;

	if (process->listed_ns && cpu_ns != GPUTOP_UNKNOWN && cpu_ns == process->cpu_ns)
		return;
	mark = table_mark(scan, process, proc);
	if (mark != process->table_mark)
		process->changed_ns = scan->scanned_ns;
	process->table_mark = mark;
	process->ran = true;
}

/* The latest changes and of those the cheapest; then what has waited longest for its turn. */
static int
most_urgent_first(const void *a, const void *b)
{
	const struct gputop_scanned_process *left = *(struct gputop_scanned_process *const *)a;
	const struct gputop_scanned_process *right = *(struct gputop_scanned_process *const *)b;

	if (left->changed_ns != right->changed_ns)
		return left->changed_ns > right->changed_ns ? -1 : 1;
	if (left->changed_ns)
		return (left->fd_count > right->fd_count) - (left->fd_count < right->fd_count);
	return (left->listed_ns > right->listed_ns) - (left->listed_ns < right->listed_ns);
}

/* A changed table may run into debt, which the mere guesses then wait out. */
static bool
can_afford(struct gputop_scan *scan, const struct gputop_scanned_process *process,
	   size_t *allowance)
{
	size_t cost = process->fd_count + LISTING_COST;

	if (!process->listed_ns)
		return true;
	if (process->changed_ns && cost <= *allowance)
		*allowance -= cost;
	else if (scan->credit > (process->changed_ns ? -MAX_CREDIT : 0))
		scan->credit -= (double)cost;
	else
		return false;
	return true;
}

static void
list_suspects(struct gputop_scan *scan, int proc)
{
	struct gputop_scanned_process **suspects =
		gputop_realloc(NULL, scan->count, sizeof(*suspects));
	size_t count = 0, allowance = ALLOWANCE;

	for (size_t i = 0; i < scan->count; i++) {
		look_for_signs(scan, &scan->processes[i], proc);
		if (scan->processes[i].ran)
			suspects[count++] = &scan->processes[i];
	}
	qsort(suspects, count, sizeof(*suspects), most_urgent_first);
	for (size_t i = 0; i < count; i++) {
		struct gputop_scanned_process *process = suspects[i];

		if (!can_afford(scan, process, &allowance))
			continue;
		process->cpu_ns = cpu_time_ns(scan, process->pid);
		list_descriptors(process, scan->sysroot);
		process->listed_ns = scan->scanned_ns;
		process->changed_ns = 0;
		process->ran = false;
		if (!scan->sizes_count)
			process->table_mark = 0;
	}
	free(suspects);
}

void
gputop_scan_update(struct gputop_scan *scan)
{
	int64_t now_ns = gputop_now_ns(), elapsed_ns = now_ns - scan->scanned_ns;
	char path[GPUTOP_PATH_BYTES];
	bool is_root = geteuid() == 0;
	DIR *proc;

	if (scan->count > FEW_PROCESSES && elapsed_ns < SCAN_EVERY_NS)
		return;
	proc = opendir(GPUTOP_PRINT(path, "%s/proc", scan->sysroot));
	if (!proc)
		return;
	if (scan->scanned_ns)
		scan->credit += DESCRIPTORS_PER_S * (double)elapsed_ns / GPUTOP_NS_PER_S;
	else
		scan->sizes_count = sizes_count(dirfd(proc));
	scan->credit = fmin(scan->credit, MAX_CREDIT);
	scan->scanned_ns = now_ns;
	list_processes(scan, proc);
	list_suspects(scan, dirfd(proc));
	closedir(proc);
	scan->denied_count = 0;
	/* What is closed even to root is a security module's doing, and no remedy of ours helps. */
	for (size_t i = 0; !is_root && i < scan->count; i++)
		scan->denied_count += scan->processes[i].denied;
}

void
gputop_scan_free(struct gputop_scan *scan)
{
	for (size_t i = 0; i < scan->count; i++)
		free(scan->processes[i].descriptors);
	free(scan->processes);
	scan->processes = NULL;
	scan->count = 0;
}
