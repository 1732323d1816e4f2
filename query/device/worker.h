/* The process in which one back end runs. */
#pragma once

#include "query/device/backend.h"

struct gputop_selection {
	char key[GPUTOP_DEVICE_KEY_BYTES];
	char set[GPUTOP_DEVICE_SET_BYTES];
};

/* One message on a worker's socket. A job with `sample` gets an answer on the worker's pipe. */
struct gputop_job {
	bool sample;
	size_t gpu_count;
	struct gputop_gpu gpus[GPUTOP_MAX_DEVICES];
	struct gputop_selection selections[GPUTOP_MAX_DEVICES]; /* each device keeps its place */
};

struct gputop_worker {
	const struct gputop_backend *backend;
	uint32_t number;
	const char *key; /* of its one GPU, or "" */
	const char *sysroot;
	int jobs_fd;
	int answers_fd;
};

/* Serves jobs until their socket closes. Returns the exit status. */
int gputop_worker_run(const struct gputop_worker *worker);
