/* What changed between two sets of runs, and whether that is more than noise. */
#pragma once

#include "model/compare/measure.h"

#include <stdio.h>

#define GPUTOP_DEFAULT_THRESHOLD_PCT 5.0

enum gputop_outcome {
	GPUTOP_OUTCOME_UNKNOWN, /* a side lacks the value, or has too little to tell its noise */
	GPUTOP_OUTCOME_SAME,    /* within the threshold */
	GPUTOP_OUTCOME_INCONCLUSIVE, /* the interval holds both no change and one past the threshold
				      */
	GPUTOP_OUTCOME_BETTER,
	GPUTOP_OUTCOME_WORSE,
	GPUTOP_OUTCOME_CHANGED, /* for a measure with no better direction */
	GPUTOP_OUTCOME_COUNT,
};

/* "unknown", "same", "inconclusive", "better", "worse", "changed". */
extern const char *const gputop_outcome_names[GPUTOP_OUTCOME_COUNT];

/* Any number here can be NAN. */
struct gputop_difference {
	const struct gputop_measure *measure; /* from one of the runs: its key, label and unit */
	double base, new;                     /* means over each side's runs */
	double low, high;                     /* the 95% interval of new - base */
	double change_pct, low_pct, high_pct; /* the same, against base */
	enum gputop_outcome outcome;
	bool gated;      /* it decides the comparison's outcome */
	bool unreliable; /* in any of the runs */
	bool minor;      /* too small a change for a table to show */
};

/* One stream as matched across the runs, or the rest of the runs. */
struct gputop_compared {
	const char *title;                     /* NULL for the rest */
	struct gputop_difference *differences; /* by group, the largest change first */
	size_t difference_count;
};

struct gputop_side {
	struct gputop_run *const *runs;
	size_t count; /* at least 1 */
};

struct gputop_compare_options {
	double threshold_pct;
	char *const *gates; /* keys; none: mean and p99 frame time, and mean GPU time */
	size_t gate_count;
};

/* Points into its runs. */
struct gputop_comparison {
	struct gputop_side base, new;
	double threshold_pct;
	enum gputop_outcome outcome;   /* WORSE: a regression; UNKNOWN: nothing to judge */
	char *headline;                /* "p99 is 18% slower; most of it is in pass shadows" */
	struct gputop_compared *parts; /* the streams, then the rest */
	size_t part_count;
	char **warnings;
	size_t warning_count;
};

struct gputop_comparison *gputop_compare(struct gputop_side base, struct gputop_side new,
					 const struct gputop_compare_options *options);

void gputop_comparison_free(struct gputop_comparison *comparison);

/* For a terminal, and for a pull request. */
void gputop_comparison_print(const struct gputop_comparison *comparison, FILE *out);
void gputop_comparison_print_markdown(const struct gputop_comparison *comparison, FILE *out);
