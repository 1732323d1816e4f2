/* What differs between the i915 and xe kernel drivers, and between IGT's libraries for them. */
#pragma once

#include "query/device/intel/oa/decoder.h"
#include "query/device/intel/oa/metrics.h"

/* Functions return a negative errno when they fail. `device` is an open render node. */
struct gputop_oa_driver {
	const char *name;
	const char *library;
	const char *package;
	const char *prepare_symbol; /* optional; called with the device before the next one */
	const char *for_fd_symbol;
	const char *free_symbol;
	const char *sysctl;
	bool is_xe;

	/* Gives the kernel a set's registers. Returns its id; -EADDRINUSE if it has them. */
	int (*add_config)(int device, const struct gputop_oa_set *set);
	/* Returns a running, non-blocking stream with a report each 2^(exponent + 1) ticks. */
	int (*open_stream)(int device, const struct gputop_oa_set *set, uint64_t config,
			   uint64_t exponent);
	/* Reads once. -EAGAIN: there is nothing more for now. */
	int (*read_stream)(int stream, struct gputop_oa_decoder *decoder);
};

extern const struct gputop_oa_driver gputop_oa_i915;
extern const struct gputop_oa_driver gputop_oa_xe;

/* Holds a fraction of a second of reports, so that no read covers a long time. */
#define GPUTOP_OA_READ_BYTES 8192
