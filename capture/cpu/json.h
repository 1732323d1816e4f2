/* The CPU summary as JSON. */
#pragma once

#include "model/cpu/summary.h"
#include "model/cpu/tree.h"

#include <jansson.h>

/* Adds "cpu_method", "hotspots", "tasks" and "cpu" to `report`. `summary` may be NULL. */
void gputop_json_add_cpu(json_t *report, const struct gputop_cpu_summary *summary);

/* Returns the roots as [{"name", "module", "self_s", "total_s", "children"}]. */
json_t *gputop_json_cpu_tree(const struct gputop_cpu_tree *tree);
