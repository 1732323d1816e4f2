/* One running metric set, and its counters' values since they were last taken. */
#pragma once

#include "query/device/intel/oa/driver.h"

/* An OA unit, and what is known about it. */
struct gputop_oa_unit {
	const struct gputop_oa_driver *driver;
	struct gputop_gpu gpu;
	struct gputop_oa_metrics metrics;
};

struct gputop_oa_stream {
	const struct gputop_oa_unit *unit;
	const struct gputop_oa_set *set;
	int fd; /* -1 while it does not run; `problem` then says why */
	struct gputop_problem problem;
	struct gputop_oa_decoder decoder;
	double ticks;
	/* By counter. Amounts are summed; levels are weighted by ticks. */
	struct gputop_oa_total {
		double sum;
		double maximum;
	} totals[];
};

/* Opens the GPU's render node. Returns it, or a negative errno with `problem` set. */
int gputop_oa_open_device(const struct gputop_gpu *gpu, struct gputop_problem *problem);

/* Returns NULL if memory runs out. The stream has yet to be started. */
struct gputop_oa_stream *gputop_oa_stream_new(const struct gputop_oa_unit *unit,
					      const struct gputop_oa_set *set);
void gputop_oa_stream_free(struct gputop_oa_stream *stream);

/* Tries to start it, unless it runs. */
void gputop_oa_stream_start(struct gputop_oa_stream *stream);

/* Takes what the kernel has. A failure stops the stream. */
void gputop_oa_stream_drain(struct gputop_oa_stream *stream);

/* Reports the set's state and every counter, and begins a new interval. */
void gputop_oa_stream_report(struct gputop_oa_stream *stream, struct gputop_report *report);
