/* Limits on a run's measures. A zeroed struct has none. */
#pragma once

#include "model/compare/measure.h"
#include "util/error.h"

struct gputop_budget_check {
	char *key;
	double limit;
	bool is_minimum;
};

/* A budget, held against one stream or the rest of the run. */
struct gputop_check {
	const struct gputop_budget_check *budget;
	char *title; /* the stream's, or NULL */
	double value;
	bool met;
};

struct gputop_budgets {
	struct gputop_budget_check *items;
	size_t count;
	struct gputop_check *checks;
	size_t check_count;
};

/* Adds "KEY=MAX", "KEY<=MAX" or "KEY>=MIN". */
int gputop_budgets_add(struct gputop_budgets *budgets, const char *text,
		       struct gputop_error *error);

/*
 * Holds each budget against every stream of `process`, or of any for NULL, that has its measure.
 * Fails if a budget finds nothing to judge; `name` is the run's, for that message.
 */
int gputop_budgets_check(struct gputop_budgets *budgets, const struct gputop_summary *summary,
			 const char *name, const char *process, struct gputop_error *error);

/* Returns "frame_ms.p99 is 20.1, above 16.7 (glxgears, context 1)", to be freed. */
char *gputop_check_describe(const struct gputop_check *check);

void gputop_budgets_free(struct gputop_budgets *budgets);
