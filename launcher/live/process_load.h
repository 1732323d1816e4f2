/* How busy a rendering process is, read from outside so that it costs the program nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define GPUTOP_LOAD_THREADS 5

/* A zeroed struct has read nothing yet. */
struct gputop_process_load {
	int64_t read_ns, scanned_ns;
	int64_t cpu_ns;
	/* The rendering thread, and then the driver's. */
	struct {
		pid_t tid;
		int64_t busy_ns;
	} threads[GPUTOP_LOAD_THREADS];
};

/*
 * Takes a reading if one is due. Returns true with the use since the last one, where NAN is
 * unknown. A thread counts as busy while it waits for a CPU, too.
 */
bool gputop_process_load_read(struct gputop_process_load *load, pid_t pid, pid_t rendering_tid,
			      float *process_cores, float *busiest_thread_cores);
