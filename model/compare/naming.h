/* Adds measures to a set, and makes their keys and labels. Unknown values are left out. */
#pragma once

#include "model/compare/measure.h"

enum {
	LISTED = GPUTOP_MEASURE_LISTED,
	HIGHER_IS_BETTER = GPUTOP_MEASURE_HIGHER_IS_BETTER,
	NEUTRAL = GPUTOP_MEASURE_NEUTRAL,
	TOTAL = GPUTOP_MEASURE_TOTAL,
	ABSENT_IS_ZERO = GPUTOP_MEASURE_ABSENT_IS_ZERO,
	SECONDARY = GPUTOP_MEASURE_SECONDARY,
	PEAK = GPUTOP_MEASURE_PEAK,
	WHOLE = GPUTOP_MEASURE_WHOLE,
};

/* What some measures are about: a key is "PREFIX.NAME.PART", and a label "NAME PART". */
struct gputop_subject {
	struct gputop_measures *measures;
	enum gputop_group group;
	const char *prefix; /* optional */
	const char *name;   /* optional */
	unsigned flags;
};

struct gputop_part {
	const char *key; /* each may be empty */
	const char *label;
	const char *unit;
	unsigned flags;
};

/* Two things can share a key, as functions of one name in two libraries do: they add up. */
void gputop_measure_add(const struct gputop_subject *subject, struct gputop_part part,
			double value);

/* Adds `key` and `label` after those of `part`. */
void gputop_measure_add_detail(const struct gputop_subject *subject, struct gputop_part part,
			       const char *key, const char *label, double value);

/*
 * A listed statistic shows its mean, or with `list_all` its percentiles and maximum too. Names
 * are long, so their labels leave out "mean".
 */
void gputop_measure_add_stat(const struct gputop_subject *subject, struct gputop_part part,
			     const struct gputop_stat *stat, bool list_all);

/* Runs differ in length, so where there are frames a total is listed per frame. */
void gputop_measure_add_total(const struct gputop_subject *subject, struct gputop_part part,
			      double value);

/* Returns NAN for GPUTOP_UNKNOWN. */
double gputop_measure_amount(int64_t value, double per_unit);

/* Takes over `value`. */
void gputop_measures_set(struct gputop_measures *measures, const char *name, char *value);
