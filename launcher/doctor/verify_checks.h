/* The lines of `doctor --verify`, each a comparison of two figures. */
#pragma once

#include "launcher/doctor/verify_run.h"

enum gputop_verify_load {
	GPUTOP_VERIFY_DRAWS,
	GPUTOP_VERIFY_COMPUTE,
	GPUTOP_VERIFY_COST,
	GPUTOP_VERIFY_COST_UNWATCHED,
	GPUTOP_VERIFY_LOAD_COUNT,
};

/* It passes if `reported` is from `least` to `most`. */
struct gputop_verify_figures {
	double reported, expected;
	double least, most;
	const char *obstacle; /* why it cannot be tried, or NULL. It points into the runs */
};

struct gputop_verify_check {
	const char *key; /* NULL ends the table */
	const char *label, *unit;
	const char *reference; /* what `expected` is */
	enum gputop_verify_load load;
	/* `run` is that of `load`, in the array of all, and has frames. */
	struct gputop_verify_figures (*compare)(const struct gputop_load_run *run);
};

extern const struct gputop_verify_check gputop_verify_checks[];
