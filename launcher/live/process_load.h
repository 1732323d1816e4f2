/* How busy a rendering process is, read from outside so that it costs the program nothing. */
#pragma once

#include "model/frames/frame.h"

#include <sys/types.h>

/* How many threads are followed, besides the rendering one. */
#define GPUTOP_LOAD_THREADS 4

struct gputop_thread_load {
	pid_t tid;
	int64_t running_ns, ready_ns;
};

/* A zeroed struct has read nothing yet. */
struct gputop_process_load {
	int64_t read_ns, scanned_ns;
	int64_t cpu_ns;
	struct gputop_thread_load rendering, others[GPUTOP_LOAD_THREADS];
	struct gputop_thread_load *scanned; /* every thread at the last scan, in order of id */
	size_t scanned_count;
};

/* If a reading is due, gives the frame the use since the last one. */
void gputop_process_load_read(struct gputop_process_load *load, pid_t pid,
			      struct gputop_frame *frame);

void gputop_process_load_free(struct gputop_process_load *load);
