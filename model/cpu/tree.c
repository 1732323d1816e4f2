/*
 * Each weight becomes a path of steps: its groups, then its functions. A node is the paths that
 * agree up to its depth, so the tree comes from sorting them by one step at a time.
 */
#include "model/cpu/tree.h"

#include "model/cpu/totals.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

const char *const gputop_cpu_grouping_names[GPUTOP_CPU_GROUPING_COUNT] = {
	"function", "module", "thread", "task", "line",
};

static const uint32_t group_levels[GPUTOP_CPU_GROUPING_COUNT] = { 0, 1, 1, 2, 1 };

#define PATH_ENDED UINT64_MAX

struct path {
	const struct gputop_cpu_weight *weight;
	const uint32_t *functions; /* in the tree's direction */
	uint32_t function_count;
	uint64_t step; /* at the depth being sorted */
};

struct branch {
	struct path *paths;
	size_t count;
	int64_t total_ns;
	uint64_t step;
};

struct builder {
	const struct gputop_cpu *cpu;
	struct gputop_cpu_tree_options options;
	uint32_t levels;
	int64_t min_ns;
	struct gputop_cpu_tree tree;
};

static uint64_t
group_step(const struct builder *builder, const struct gputop_cpu_weight *weight, uint32_t depth)
{
	const struct gputop_cpu *cpu = builder->cpu;

	switch (builder->options.grouping) {
	case GPUTOP_CPU_BY_MODULE:
		return gputop_cpu_function(cpu, gputop_cpu_leaf(cpu, weight->stack))->module;
	case GPUTOP_CPU_BY_THREAD:
		return weight->thread;
	case GPUTOP_CPU_BY_TASK:
		if (depth || weight->task_kind == GPUTOP_NONE)
			return weight->task_kind;
		/* Texts are interned, so the pointer stands for the domain. */
		return (uintptr_t)gputop_cpu_task_kind(cpu, weight->task_kind)->domain;
	default:
		return gputop_cpu_location(cpu, gputop_cpu_stack(cpu, weight->stack)->location)
			->same_line;
	}
}

static char *
line_name(const struct gputop_cpu *cpu, uint32_t number)
{
	const struct gputop_cpu_location *location = gputop_cpu_location(cpu, number);
	const char *function = gputop_cpu_function(cpu, location->function)->name;
	const char *file = gputop_cpu_file(cpu, location->file);

	if (!file)
		return gputop_format("(no line) in %s", function);

	const char *slash = strrchr(file, '/');
	return gputop_format("%s:%u in %s", slash ? slash + 1 : file, location->line, function);
}

static char *
group_name(const struct builder *builder, const struct branch *branch, uint32_t depth)
{
	const struct gputop_cpu *cpu = builder->cpu;
	uint32_t number = (uint32_t)branch->step, kind = branch->paths->weight->task_kind;

	switch (builder->options.grouping) {
	case GPUTOP_CPU_BY_MODULE:
		return gputop_strdup(gputop_cpu_module(cpu, number)->name);
	case GPUTOP_CPU_BY_THREAD:
		return gputop_format("%s (%d)", cpu->threads[number].name,
				     cpu->threads[number].tid);
	case GPUTOP_CPU_BY_TASK:
		if (kind == GPUTOP_NONE)
			return gputop_strdup(depth ? "(no task)" : "(no domain)");
		return gputop_strdup(depth ? gputop_cpu_task_kind(cpu, kind)->name
					   : gputop_cpu_task_kind(cpu, kind)->domain);
	default:
		return line_name(cpu,
				 gputop_cpu_stack(cpu, branch->paths->weight->stack)->location);
	}
}

static uint64_t
step_at(const struct builder *builder, const struct path *path, uint32_t depth)
{
	if (depth < builder->levels)
		return group_step(builder, path->weight, depth);
	depth -= builder->levels;
	return depth < path->function_count ? path->functions[depth] : PATH_ENDED;
}

static int
compare_steps(const void *left, const void *right)
{
	const struct path *a = left, *b = right;

	return (a->step > b->step) - (a->step < b->step);
}

static int
compare_branches(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;

	if (a->total_ns != b->total_ns)
		return gputop_cpu_descending(a->total_ns, b->total_ns);
	return compare_steps(a->paths, b->paths);
}

/* Returns the branches into which the paths part at `depth`, heaviest first. */
static struct branch *
split(const struct builder *builder, struct branch trunk, uint32_t depth, size_t *count)
{
	struct branch *branches = NULL;

	for (size_t i = 0; i < trunk.count; i++)
		trunk.paths[i].step = step_at(builder, &trunk.paths[i], depth);
	qsort(trunk.paths, trunk.count, sizeof(*trunk.paths), compare_steps);

	*count = 0;
	for (size_t i = 0; i < trunk.count && trunk.paths[i].step != PATH_ENDED; i++) {
		struct path *path = &trunk.paths[i];

		if (!*count || branches[*count - 1].step != path->step)
			*GPUTOP_APPEND(branches, *count) =
				(struct branch){ path, 0, 0, path->step };
		branches[*count - 1].count++;
		branches[*count - 1].total_ns += path->weight->time_ns;
	}
	if (branches)
		qsort(branches, *count, sizeof(*branches), compare_branches);
	return branches;
}

static int64_t
self_time(const struct builder *builder, const struct branch *branch, uint32_t function_depth)
{
	int64_t self_ns = 0;

	if (!builder->options.top_down)
		return function_depth ? 0 : branch->total_ns;
	for (size_t i = 0; i < branch->count; i++) {
		if (branch->paths[i].function_count == function_depth + 1)
			self_ns += branch->paths[i].weight->time_ns;
	}
	return self_ns;
}

static struct gputop_cpu_node
make_node(const struct builder *builder, const struct branch *branch, uint32_t depth,
	  uint64_t parent_key)
{
	uint64_t key = (parent_key + branch->step + 1) * UINT64_C(0x9e3779b97f4a7c15);
	struct gputop_cpu_node node = {
		.key = key ^ key >> 29,
		.stack = branch->paths->weight->stack,
		.depth = depth,
		.total_ns = branch->total_ns,
		.self_ns = branch->total_ns,
	};

	if (depth < builder->levels) {
		node.name = group_name(builder, branch, depth);
		return node;
	}

	const struct gputop_cpu_function *function =
		gputop_cpu_function(builder->cpu, (uint32_t)branch->step);
	node.name = gputop_strdup(function->name);
	node.module = gputop_cpu_module(builder->cpu, function->module)->name;
	node.self_ns = self_time(builder, branch, depth - builder->levels);
	return node;
}

static void
add_children(struct builder *builder, struct branch trunk, uint32_t depth, uint64_t parent_key)
{
	struct gputop_cpu_tree *tree = &builder->tree;
	size_t count;
	struct branch *branches = split(builder, trunk, depth, &count);

	for (size_t i = 0; i < count && branches[i].total_ns >= builder->min_ns; i++) {
		struct gputop_cpu_node node = make_node(builder, &branches[i], depth, parent_key);
		size_t index = tree->count;

		*GPUTOP_APPEND(tree->nodes, tree->count) = node;
		add_children(builder, branches[i], depth + 1, node.key);
		tree->nodes[index].end = (uint32_t)tree->count;
	}
	free(branches);
}

static struct path
make_path(const struct builder *builder, const struct gputop_cpu_weight *weight,
	  uint32_t *functions)
{
	uint32_t stack = weight->stack, count = gputop_cpu_stack(builder->cpu, stack)->depth;

	for (uint32_t i = 0; i < count; i++) {
		functions[builder->options.top_down ? count - 1 - i : i] =
			gputop_cpu_leaf(builder->cpu, stack);
		stack = gputop_cpu_stack(builder->cpu, stack)->caller;
	}
	return (struct path){ weight, functions, count, 0 };
}

struct gputop_cpu_tree
gputop_cpu_tree_build(const struct gputop_cpu *cpu, const struct gputop_cpu_profile *profile,
		      struct gputop_cpu_tree_options options)
{
	struct builder builder = {
		.cpu = cpu,
		.options = options,
		.levels = group_levels[options.grouping],
		.min_ns = llround(options.min_share * (double)profile->time_ns),
		.tree.total_ns = profile->time_ns,
	};
	size_t step_count = 0;

	for (size_t i = 0; i < profile->count; i++)
		step_count += gputop_cpu_stack(cpu, profile->weights[i].stack)->depth;

	uint32_t *functions = gputop_alloc(step_count, sizeof(*functions)), *next = functions;
	struct branch all = { gputop_alloc(profile->count, sizeof(struct path)), profile->count };
	for (size_t i = 0; i < profile->count; i++) {
		all.paths[i] = make_path(&builder, &profile->weights[i], next);
		next += all.paths[i].function_count;
	}
	add_children(&builder, all, 0, (uint64_t)(options.grouping * 2 + options.top_down) << 56);
	free(all.paths);
	free(functions);
	return builder.tree;
}

void
gputop_cpu_tree_free(struct gputop_cpu_tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		free(tree->nodes[i].name);
	free(tree->nodes);
	*tree = (struct gputop_cpu_tree){ 0 };
}
