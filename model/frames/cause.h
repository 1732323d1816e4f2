/* Why a frame was slow. Scripts rely on the keys, so finer answers go in a hitch's other fields. */
#pragma once

enum gputop_cause {
	GPUTOP_CAUSE_SHADER,
	GPUTOP_CAUSE_UPLOAD,
	GPUTOP_CAUSE_READBACK,
	GPUTOP_CAUSE_SYNC,
	GPUTOP_CAUSE_CPU,
	GPUTOP_CAUSE_WAIT,
	GPUTOP_CAUSE_GPU,
	GPUTOP_CAUSE_PRESENT,
	GPUTOP_CAUSE_UNKNOWN,
	GPUTOP_CAUSE_COUNT,
};

struct gputop_cause_info {
	const char *key;    /* "shader" */
	const char *phrase; /* follows a time, where no call is named: "of it in the swap" */
	const char *advice; /* one line on what to do */
};

extern const struct gputop_cause_info gputop_causes[GPUTOP_CAUSE_COUNT];
