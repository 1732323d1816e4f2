/*
 * Looking at every descriptor on a big machine takes a third of a second. So a process is listed
 * when it is new, and after that only if it can have opened something: its descriptor count changed
 * (Linux 6.2 shows that as the size of /proc/PID/fd), or it ran. Those listings share a budget,
 * with the likeliest and the cheapest first.
 */
#include "query/device/drm/scan.h"

#include "protocol/clock.h"
#include "query/device/arrays.h"
#include "query/device/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

/* A little under two default intervals, so that a new client shows within 3 s. */
#define SCAN_EVERY_NS (1900 * GPUTOP_NS_PER_MS)
/* With this few processes, every sample scans. */
#define FEW_PROCESSES 200U
#define DESCRIPTORS_PER_S 500.0
#define MAX_CREDIT 20000.0
/* Opening a process's folder costs about as much as this many descriptors. */
#define LISTING_COST 4

struct candidate {
	size_t index;
	double urgency;
	uint64_t table_mark;
	int64_t cpu_ns;
};

static void
note_descriptor(struct gputop_scanned_process *process, int folder, const char *name)
{
	static const char nodes[] = "/dev/dri/";
	char target[64] = "";
	const char *node = target + strlen(nodes);

	if (readlinkat(folder, name, target, sizeof(target) - 1) < 0) {
		process->denied |= errno == EACCES || errno == EPERM;
		return;
	}
	if (strncmp(target, nodes, strlen(nodes)) == 0)
		*GPUTOP_PUSH(process->descriptors, process->descriptor_count) =
			(struct gputop_drm_descriptor){
				.fd = (int)strtol(name, NULL, 10),
				.minor = (int)strtol(node + strcspn(node, "0123456789"), NULL, 10),
				.render = *node == 'r',
			};
}

static void
list_descriptors(struct gputop_scanned_process *process, const char *sysroot)
{
	char path[GPUTOP_PATH_BYTES];
	DIR *folder = opendir(GPUTOP_PRINT(path, "%s/proc/%d/fd", sysroot, process->pid));

	process->denied = !folder && errno == EACCES;
	process->descriptor_count = 0;
	process->fd_count = 0;
	if (!folder)
		return;
	for (const struct dirent *entry; !process->denied && (entry = readdir(folder));) {
		if (entry->d_name[0] == '.')
			continue;
		note_descriptor(process, dirfd(folder), entry->d_name);
		process->fd_count++;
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
			*GPUTOP_PUSH(found, count) = (struct gputop_scanned_process){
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

static uint64_t
table_mark(int proc, int32_t pid)
{
	struct stat status;
	char name[24];

	if (fstatat(proc, GPUTOP_PRINT(name, "%d/fd", pid), &status, 0) != 0)
		return 0;
	/* The time tells a reused pid from its predecessor. */
	return (uint64_t)status.st_size * 1000003 + (uint64_t)status.st_mtim.tv_sec * 1000000007 +
	       (uint64_t)status.st_mtim.tv_nsec;
}

/* Its urgency is 0 if the process cannot have changed, and infinite if it is new. */
static struct candidate
assess(const struct gputop_scan *scan, size_t index, int proc)
{
	const struct gputop_scanned_process *process = &scan->processes[index];
	struct candidate candidate = { index, .cpu_ns = cpu_time_ns(scan, process->pid) };

	if (process->listed_ns && candidate.cpu_ns != GPUTOP_UNKNOWN &&
	    candidate.cpu_ns == process->cpu_ns)
		return candidate;
	candidate.table_mark = table_mark(proc, process->pid);
	candidate.urgency = (double)(scan->scanned_ns - process->listed_ns + 1) /
			    (double)(process->fd_count + LISTING_COST);
	if (!process->listed_ns)
		candidate.urgency = INFINITY;
	else if (candidate.table_mark != process->table_mark)
		candidate.urgency *= 1e6;
	return candidate;
}

static int
most_urgent_first(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;

	return (left->urgency < right->urgency) - (left->urgency > right->urgency);
}

static void
list_candidates(struct gputop_scan *scan, const struct candidate *candidates, size_t count)
{
	for (const struct candidate *each = candidates; each < candidates + count; each++) {
		struct gputop_scanned_process *process = &scan->processes[each->index];
		/* A changed table may run into debt, which the mere guesses then wait out. */
		double floor = each->table_mark != process->table_mark ? -MAX_CREDIT : 0;

		if (process->listed_ns && scan->credit <= floor)
			continue;
		list_descriptors(process, scan->sysroot);
		if (process->listed_ns)
			scan->credit -= (double)(process->fd_count + LISTING_COST);
		process->table_mark = each->table_mark;
		process->cpu_ns = each->cpu_ns;
		process->listed_ns = scan->scanned_ns;
	}
}

void
gputop_scan_update(struct gputop_scan *scan)
{
	int64_t now_ns = gputop_now_ns(), elapsed_ns = now_ns - scan->scanned_ns;
	char path[GPUTOP_PATH_BYTES];
	bool is_root = geteuid() == 0;
	struct candidate *candidates;
	size_t count = 0;
	DIR *proc;

	if (scan->count > FEW_PROCESSES && elapsed_ns < SCAN_EVERY_NS)
		return;
	proc = opendir(GPUTOP_PRINT(path, "%s/proc", scan->sysroot));
	if (!proc)
		return;
	if (scan->scanned_ns)
		scan->credit += DESCRIPTORS_PER_S * (double)elapsed_ns / GPUTOP_NS_PER_S;
	scan->credit = fmin(scan->credit, MAX_CREDIT);
	scan->scanned_ns = now_ns;
	list_processes(scan, proc);
	candidates = gputop_resize(NULL, scan->count, sizeof(*candidates));
	for (size_t i = 0; i < scan->count; i++) {
		candidates[count] = assess(scan, i, dirfd(proc));
		count += candidates[count].urgency > 0;
	}
	closedir(proc);
	qsort(candidates, count, sizeof(*candidates), most_urgent_first);
	list_candidates(scan, candidates, count);
	free(candidates);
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
