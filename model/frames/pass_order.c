#include "model/frames/pass_order.h"

#include "util/memory.h"

#include <stdlib.h>

/* A pass of the summary. It is followed by its descendants, up to `end`. */
struct pass_node {
	size_t index, end;
	double cost; /* the largest share of it and its descendants, so never below theirs */
	bool kept;
};

double
gputop_pass_share(const struct gputop_pass_order *order, size_t row)
{
	const struct gputop_pass_summary *pass = &order->summary->passes[row];

	return fmax(order->by_gpu ? pass->gpu_share : pass->cpu_share, 0);
}

static uint32_t
depth_of(const struct gputop_stream_summary *summary, size_t row)
{
	return summary->stream->context->passes[summary->passes[row].pass].depth;
}

/* Of equals, an enclosing pass comes first. */
static int
compare_costs(const void *first, const void *second)
{
	const struct pass_node *a = first, *b = second;

	if (a->cost != b->cost)
		return a->cost < b->cost ? 1 : -1;
	return (a->index > b->index) - (a->index < b->index);
}

static void
keep_costliest(struct pass_node *nodes, size_t count, size_t most)
{
	struct pass_node *ranked = gputop_alloc(count, sizeof(*ranked));

	for (size_t i = 0; i < count; i++)
		ranked[i] = nodes[i];
	qsort(ranked, count, sizeof(*ranked), compare_costs);
	for (size_t i = 0; i < count && i < most; i++)
		nodes[ranked[i].index].kept = true;
	free(ranked);
}

/* Puts the kept passes of one level on a stack, with the costliest on top. */
static void
push_level(struct pass_node *stack, size_t *height, const struct pass_node *nodes, size_t begin,
	   size_t end)
{
	size_t low = *height;

	for (size_t i = begin; i < end; i = nodes[i].end) {
		if (nodes[i].kept)
			stack[(*height)++] = nodes[i];
	}
	qsort(stack + low, *height - low, sizeof(*stack), compare_costs);
	for (size_t high = *height; low + 1 < high; low++, high--) {
		struct pass_node node = stack[low];

		stack[low] = stack[high - 1];
		stack[high - 1] = node;
	}
}

struct gputop_pass_order
gputop_order_passes(const struct gputop_stream_summary *summary, size_t most)
{
	size_t count = summary->pass_count, height = 0;
	struct pass_node *nodes = gputop_alloc(2 * count + 1, sizeof(*nodes)),
			 *stack = nodes + count;
	struct gputop_pass_order order = { summary,
					   .rows = gputop_alloc(count + 1, sizeof(size_t)) };

	for (size_t i = 0; i < count; i++)
		order.by_gpu |= summary->passes[i].gpu_ms.count > 0;
	order.by_gpu &= gputop_context_trusts_gpu_time(summary->stream->context);
	for (size_t i = count; i-- > 0;) {
		struct pass_node *node = &nodes[i];

		*node = (struct pass_node){ i, i + 1, gputop_pass_share(&order, i) };
		node->cost -= summary->passes[i].only_at_start ? 1e9 : 0;
		while (node->end < count && depth_of(summary, node->end) > depth_of(summary, i)) {
			node->cost = fmax(node->cost, nodes[node->end].cost);
			node->end = nodes[node->end].end;
		}
	}
	keep_costliest(nodes, count, most);
	push_level(stack, &height, nodes, 0, count);
	while (height > 0) {
		struct pass_node node = stack[--height];

		order.rows[order.count++] = node.index;
		push_level(stack, &height, nodes, node.index + 1, node.end);
	}
	free(nodes);
	return order;
}
