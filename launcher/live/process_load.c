#include "launcher/live/process_load.h"

#include "launcher/program/process.h"
#include "util/clock.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define READ_INTERVAL_NS (200 * GPUTOP_NS_PER_MS)
#define SCAN_INTERVAL_NS (10 * GPUTOP_NS_PER_S)

/* Mesa names its command, driver and submission threads "PROGRAM:gl0" and so on. */
static bool
is_driver_thread(pid_t pid, pid_t tid)
{
	static const char *const marks[] = { ":gl0", ":gdrv", ":cs0", "llvmpipe-0" };
	char path[64], name[32];

	snprintf(path, sizeof(path), "task/%d/comm", tid);
	if (gputop_process_read(pid, path, name, sizeof(name)) <= 0)
		return false;
	for (size_t i = 0; i < GPUTOP_COUNT(marks); i++) {
		if (strstr(name, marks[i]))
			return true;
	}
	return false;
}

static void
watch_thread(struct gputop_process_load *load, size_t slot, pid_t tid)
{
	if (load->threads[slot].tid != tid)
		load->threads[slot].busy_ns = GPUTOP_UNKNOWN;
	load->threads[slot].tid = tid;
}

static void
find_driver_threads(struct gputop_process_load *load, pid_t pid)
{
	char path[32];
	size_t slot = 1;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	DIR *tasks = opendir(path);
	if (!tasks)
		return;
	for (const struct dirent *entry; slot < GPUTOP_LOAD_THREADS && (entry = readdir(tasks));) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (tid > 0 && is_driver_thread(pid, tid))
			watch_thread(load, slot++, tid);
	}
	closedir(tasks);
}

static int64_t
read_busy_ns(pid_t pid, pid_t tid)
{
	char path[64], text[96], *end;

	snprintf(path, sizeof(path), "task/%d/schedstat", tid);
	if (!tid || gputop_process_read(pid, path, text, sizeof(text)) <= 0)
		return GPUTOP_UNKNOWN;

	int64_t running_ns = strtoll(text, &end, 10);
	return running_ns + strtoll(end, NULL, 10);
}

/* Stores a counter's new value, and returns how fast it rose. */
static float
advance(int64_t *counter_ns, int64_t value_ns, int64_t elapsed_ns)
{
	int64_t before_ns = *counter_ns;

	*counter_ns = value_ns;
	if (before_ns == GPUTOP_UNKNOWN || value_ns < before_ns)
		return NAN;
	return (float)((double)(value_ns - before_ns) / (double)elapsed_ns);
}

bool
gputop_process_load_read(struct gputop_process_load *load, pid_t pid, pid_t rendering_tid,
			 float *process_cores, float *busiest_thread_cores)
{
	int64_t now_ns = gputop_now_ns(), elapsed_ns = now_ns - load->read_ns;
	bool is_first = !load->read_ns;
	clockid_t clock;

	if (pid <= 0 || elapsed_ns < READ_INTERVAL_NS || clock_getcpuclockid(pid, &clock) != 0)
		return false;
	if (is_first || now_ns - load->scanned_ns > SCAN_INTERVAL_NS) {
		find_driver_threads(load, pid);
		load->scanned_ns = now_ns;
	}
	watch_thread(load, 0, rendering_tid);
	load->read_ns = now_ns;

	*process_cores = advance(&load->cpu_ns, gputop_clock_ns(clock), elapsed_ns);
	*busiest_thread_cores = NAN;
	for (size_t i = 0; i < GPUTOP_LOAD_THREADS; i++) {
		float busy = advance(&load->threads[i].busy_ns,
				     read_busy_ns(pid, load->threads[i].tid), elapsed_ns);

		*busiest_thread_cores = fmaxf(*busiest_thread_cores, busy > 1 ? 1 : busy);
	}
	return !is_first;
}
