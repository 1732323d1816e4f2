/* The CPU summary as facts and tables, for the tabs and the text report alike. */
#pragma once

#include "model/cpu/summary.h"
#include "model/cpu/tree.h"
#include "tui/kit/table.h"

#define GPUTOP_CPU_FACT_COUNT 7

struct gputop_cpu_fact {
	const char *label;
	char text[256];
};

/* Returns how many it filled in. */
size_t gputop_cpu_facts(const struct gputop_cpu_summary *summary,
			struct gputop_cpu_fact facts[GPUTOP_CPU_FACT_COUNT]);

/* A table points to its argument. */

struct gputop_cpu_hotspot_rows {
	const struct gputop_cpu_hotspot *hotspots;
	size_t count; /* of those with time of their own */
	int64_t total_ns;
};

struct gputop_cpu_hotspot_rows gputop_cpu_hotspot_rows(const struct gputop_cpu_summary *summary,
						       bool slow_frames);
struct gputop_table gputop_cpu_hotspots_table(const struct gputop_cpu_hotspot_rows *rows);
struct gputop_table gputop_cpu_driver_table(const struct gputop_cpu_summary *summary);
struct gputop_table gputop_cpu_tasks_table(const struct gputop_cpu_summary *summary);
struct gputop_table gputop_cpu_frames_table(const struct gputop_cpu_summary *summary);
struct gputop_table gputop_cpu_threads_table(const struct gputop_cpu_summary *summary);
struct gputop_table gputop_cpu_concurrency_table(const struct gputop_cpu_summary *summary);

/* The nodes of a tree that are in sight. */
struct gputop_cpu_tree_rows {
	struct gputop_cpu_tree tree;
	struct gputop_cpu_tree_options options;
	uint32_t *nodes;
	size_t count;
	bool has_markers;
};

struct gputop_table gputop_cpu_tree_table(const struct gputop_cpu_tree_rows *rows);
