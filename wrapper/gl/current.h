/*
 * This thread's context, and what its most frequent calls may do without a look at it. The probe
 * lends these allowances as it goes the long way, and takes them back when anything changes. They
 * are all 0 while the thread has no context.
 */
#pragma once

#include "wrapper/core/program.h"

struct gputop_current {
	/* NULL also while a window system's call that we wrap is running. */
	struct gputop_probe *probe;
	size_t upload_bytes; /* a smaller upload needs no split */
	int32_t uploads[2]; /* are not to be timed: glBufferSubData, or else glNamedBufferSubData */
	uint32_t uploaded_bytes;
	uint32_t upload_subject; /* the latest one's target or buffer */
	int32_t draws;           /* need only be counted, and the counts include them already */
	int32_t runs;            /* are not to be timed, by the shaders' slice */
	int32_t skipped_groups;  /* likewise, by theirs */
	int32_t open_groups;     /* untimed ones that the probe does not count as open yet */
	int32_t max_open_groups;
};

extern GPUTOP_THREAD_LOCAL
	__attribute__((visibility("hidden"))) struct gputop_current gputop_current;
