/* The JSON that gputop prints and serves. Each builder returns a new reference, never NULL. */
#pragma once

#include "model/compare/budget.h"
#include "model/compare/compare.h"
#include "model/summary.h"

#include <jansson.h>
#include <stdio.h>

#define GPUTOP_JSON_VERSION 1
/* For json_dump*(): enough digits for nanoseconds, and too few for binary rounding to show. */
#define GPUTOP_JSON_FLAGS JSON_REAL_PRECISION(14)

/* Each gives null for what is unknown: NAN or an infinity, GPUTOP_UNKNOWN, NULL, a count of 0. */
json_t *gputop_json_number(double value);
json_t *gputop_json_integer(int64_t value);
json_t *gputop_json_text(const char *text);
json_t *gputop_json_stat(const struct gputop_stat *stat);

/* Seconds since the start of the run. */
json_t *gputop_json_time(const struct gputop_session *session, int64_t time_ns);

json_t *gputop_json_properties(const struct gputop_properties *properties);
json_t *gputop_json_notices(const struct gputop_session *session);
json_t *gputop_json_hitch(const struct gputop_context *context, const struct gputop_hitch *hitch);

/* One entry of a report's "contexts". */
json_t *gputop_json_stream(const struct gputop_stream_summary *summary);

/* What `report --json` and `compare --json` print. */
json_t *gputop_json_report(const struct gputop_summary *summary);
json_t *gputop_json_comparison(const struct gputop_comparison *comparison);
json_t *gputop_json_budgets(const struct gputop_budgets *budgets);

/* Prints indented JSON and a newline, and drops the reference. */
void gputop_json_print(json_t *json, FILE *out);
