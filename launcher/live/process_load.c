#include "launcher/live/process_load.h"

#include "launcher/program/process.h"
#include "util/files.h"
#include "util/memory.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define READ_INTERVAL_NS (200 * GPUTOP_NS_PER_MS)
#define MIN_SCAN_INTERVAL_NS GPUTOP_NS_PER_S
/* Reading a thread takes about 10 us, so this keeps scans near 0.1% of a core. */
#define SCAN_INTERVAL_PER_THREAD_NS (10 * GPUTOP_NS_PER_MS)
#define MAX_SCANNED_THREADS 4096U

/* The times are GPUTOP_UNKNOWN if the thread is gone. */
static struct gputop_thread_load
read_thread(pid_t pid, pid_t tid)
{
	struct gputop_thread_load thread = { tid, GPUTOP_UNKNOWN, GPUTOP_UNKNOWN };
	char text[96], *end;

	if (tid > 0 &&
	    gputop_read_text(text, sizeof(text), "/proc/%d/task/%d/schedstat", pid, tid) > 0) {
		thread.running_ns = strtoll(text, &end, 10);
		thread.ready_ns = strtoll(end, NULL, 10);
	}
	return thread;
}

static int
compare_ids(const void *left, const void *right)
{
	const struct gputop_thread_load *a = left, *b = right;

	return (a->tid > b->tid) - (a->tid < b->tid);
}

static int64_t
running_since_scan(const struct gputop_process_load *load, const struct gputop_thread_load *thread)
{
	const struct gputop_thread_load *before =
		load->scanned ? bsearch(thread, load->scanned, load->scanned_count, sizeof(*thread),
					compare_ids)
			      : NULL;

	return thread->running_ns - (before ? before->running_ns : 0);
}

/* Follows the threads that ran most since the last scan. */
static void
choose_threads(struct gputop_process_load *load, pid_t pid)
{
	struct gputop_thread_load *threads = NULL;
	int64_t ran_ns[GPUTOP_LOAD_THREADS] = { 0 };
	size_t count = 0;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	DIR *tasks = opendir(path);
	if (!tasks)
		return;
	memset(load->others, 0, sizeof(load->others));
	for (const struct dirent *entry; count < MAX_SCANNED_THREADS && (entry = readdir(tasks));) {
		struct gputop_thread_load thread =
			read_thread(pid, (pid_t)strtol(entry->d_name, NULL, 10));
		size_t least = 0;

		if (thread.running_ns == GPUTOP_UNKNOWN || thread.tid == load->rendering.tid)
			continue;
		*GPUTOP_APPEND(threads, count) = thread;
		for (size_t i = 1; i < GPUTOP_LOAD_THREADS; i++)
			least = ran_ns[i] < ran_ns[least] ? i : least;
		if (running_since_scan(load, &thread) > ran_ns[least]) {
			ran_ns[least] = running_since_scan(load, &thread);
			load->others[least] = thread;
		}
	}
	closedir(tasks);
	if (threads)
		qsort(threads, count, sizeof(*threads), compare_ids);
	free(load->scanned);
	load->scanned = threads;
	load->scanned_count = count;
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

/* The kernel adds a wait for a core when that ends, so one reading can exceed the time. */
static float
at_most_one(float share)
{
	return share > 1 ? 1 : share;
}

/* Returns the share of the time for which the thread was busy. */
static float
advance_thread(struct gputop_thread_load *thread, pid_t pid, int64_t elapsed_ns, float *ready)
{
	struct gputop_thread_load now = read_thread(pid, thread->tid);

	*ready = at_most_one(advance(&thread->ready_ns, now.ready_ns, elapsed_ns));
	return at_most_one(advance(&thread->running_ns, now.running_ns, elapsed_ns) + *ready);
}

void
gputop_process_load_read(struct gputop_process_load *load, pid_t pid, struct gputop_frame *frame)
{
	int64_t now_ns = gputop_now_ns(), elapsed_ns = now_ns - load->read_ns;
	clockid_t clock;
	float unused;

	if (pid <= 0 || elapsed_ns < READ_INTERVAL_NS || clock_getcpuclockid(pid, &clock) != 0)
		return;
	if (!load->read_ns)
		load->cpu_ns = GPUTOP_UNKNOWN;
	if (load->rendering.tid != (pid_t)frame->tid || !load->read_ns)
		load->rendering = (struct gputop_thread_load){ (pid_t)frame->tid, GPUTOP_UNKNOWN,
							       GPUTOP_UNKNOWN };
	load->read_ns = now_ns;

	frame->process_cores = advance(&load->cpu_ns, gputop_clock_ns(clock), elapsed_ns);
	float rendering = advance_thread(&load->rendering, pid, elapsed_ns, &frame->ready_share);
	frame->other_thread_cores = isnan(rendering) ? NAN : 0;
	for (size_t i = 0; i < GPUTOP_LOAD_THREADS; i++)
		frame->other_thread_cores =
			fmaxf(frame->other_thread_cores,
			      advance_thread(&load->others[i], pid, elapsed_ns, &unused));
	frame->busiest_thread_cores = fmaxf(rendering, frame->other_thread_cores);

	if (now_ns - load->scanned_ns >
	    MIN_SCAN_INTERVAL_NS + SCAN_INTERVAL_PER_THREAD_NS * (int64_t)load->scanned_count) {
		choose_threads(load, pid);
		load->scanned_ns = now_ns;
	}
}

void
gputop_process_load_free(struct gputop_process_load *load)
{
	free(load->scanned);
}
