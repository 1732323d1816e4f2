#include "model/cpu/tree.h"
#include "model/cpu/summary.h"
#include "web/api/api.h"

#include <inttypes.h>

/* About a pixel of a flame graph. */
#define MIN_SHARE 0.001

static json_t *
node_json(const struct gputop_cpu_node *node)
{
	return json_pack("{so so so sI sI sf sf}", "name", gputop_json_text(node->name), "module",
			 gputop_json_text(node->module), "key", json_sprintf("%" PRIx64, node->key),
			 "depth", (json_int_t)node->depth, "end", (json_int_t)node->end, "total_s",
			 (double)node->total_ns / 1e9, "self_s", (double)node->self_ns / 1e9);
}

int
gputop_api_tree(const struct gputop_question *question, json_t *answer, struct gputop_error *error)
{
	const struct gputop_query *query = question->query;
	const struct gputop_cpu *cpu = question->session->cpu;
	struct gputop_range range = gputop_query_range(query, question->session);
	struct gputop_cpu_summary *summary =
		gputop_cpu_summarize(cpu, gputop_query_is_whole(query) ? NULL : &range);
	struct gputop_cpu_tree_options options = { (enum gputop_cpu_grouping)query->grouping,
						   query->top_down, MIN_SHARE };
	struct gputop_cpu_tree tree = { .total_ns = GPUTOP_UNKNOWN };
	json_t *nodes = json_array();

	(void)error;
	if (summary)
		tree = gputop_cpu_tree_build(
			cpu, query->slow ? &summary->slow_profile : &summary->profile, options);
	for (size_t i = 0; i < tree.count; i++)
		json_array_append_new(nodes, node_json(&tree.nodes[i]));
	json_object_set_new(answer, "total_s",
			    gputop_json_number(gputop_ns_to_ms(tree.total_ns) / 1000));
	json_object_set_new(answer, "nodes", nodes);
	gputop_cpu_tree_free(&tree);
	gputop_cpu_summary_free(summary);
	return 0;
}
