/* Call trees. A top-down tree grouped by function is also a flame graph. */
#pragma once

#include "model/cpu/profile.h"

/* The levels above the functions. Module and line are those of the sample's leaf. */
enum gputop_cpu_grouping {
	GPUTOP_CPU_BY_FUNCTION,
	GPUTOP_CPU_BY_MODULE,
	GPUTOP_CPU_BY_THREAD,
	GPUTOP_CPU_BY_TASK, /* domain, then task */
	GPUTOP_CPU_BY_LINE,
	GPUTOP_CPU_GROUPING_COUNT,
};

/* "function", "module", "thread", "task", "line". */
extern const char *const gputop_cpu_grouping_names[GPUTOP_CPU_GROUPING_COUNT];

struct gputop_cpu_tree_options {
	enum gputop_cpu_grouping grouping;
	bool top_down;    /* a function's children are its callees, and not its callers */
	double min_share; /* nodes with less of the whole than this, from 0 to 1, are left out */
};

struct gputop_cpu_node {
	char *name;
	const char *module; /* NULL for a group */
	uint64_t key;       /* the same for this path in any tree of the session */
	uint32_t stack;     /* of one of the samples that take this path */
	uint32_t depth;     /* from 0 */
	uint32_t end;       /* the index after its last descendant */
	int64_t total_ns;   /* of the samples that take this path */
	/* Of those, the ones with this function as their leaf; for a group, all. */
	int64_t self_ns;
};

/* Each node is followed by its descendants, and siblings go from most time to least. */
struct gputop_cpu_tree {
	struct gputop_cpu_node *nodes;
	size_t count;
	int64_t total_ns;
};

struct gputop_cpu_tree gputop_cpu_tree_build(const struct gputop_cpu *cpu,
					     const struct gputop_cpu_profile *profile,
					     struct gputop_cpu_tree_options options);

void gputop_cpu_tree_free(struct gputop_cpu_tree *tree);
