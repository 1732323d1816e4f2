#include "capture/memory/json.h"

#include "capture/json.h"

#define MAX_LARGEST 50U

static json_t *
amount_json(struct gputop_memory_amount amount)
{
	return json_pack("{sI sI}", "count", (json_int_t)amount.count, "bytes",
			 (json_int_t)amount.bytes);
}

static json_t *
shares_json(const struct gputop_memory_share *shares, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count && i < MAX_LARGEST; i++) {
		json_t *item =
			json_pack("{so ss}", "description", gputop_json_text(shares[i].description),
				  "kind", gputop_object_kind_keys[shares[i].kind]);

		json_object_update_new(item, amount_json(shares[i].amount));
		json_array_append_new(list, item);
	}
	return list;
}

static json_t *
findings_json(const struct gputop_memory_finding *findings, size_t count, bool are_leaks)
{
	json_t *list = json_array();

	for (const struct gputop_memory_finding *one = findings; count-- > 0; one++) {
		json_t *stack = json_array();
		json_t *item = json_pack(
			"{so ss so sI so so so}", "description", gputop_json_text(one->description),
			"kind", gputop_object_kind_keys[one->kind], "text",
			gputop_json_text(one->text), "count", (json_int_t)one->trend.count,
			"per_frame", gputop_json_number(one->trend.per_frame), "creator",
			gputop_json_text(one->creator), "stack", stack);

		for (size_t i = 0; i < one->stack_depth; i++)
			json_array_append_new(stack, gputop_json_text(one->stack[i]));
		if (are_leaks)
			json_object_update_new(
				item, json_pack("{sI so}", "bytes", (json_int_t)one->trend.bytes,
						"bytes_per_frame",
						gputop_json_number(one->trend.bytes_per_frame)));
		json_array_append_new(list, item);
	}
	return list;
}

static json_t *
process_json(const struct gputop_process_memory *summary)
{
	json_t *kinds = json_object();

	for (size_t kind = 0; kind < GPUTOP_OBJECT_KIND_COUNT; kind++)
		json_object_set_new(kinds, gputop_object_kind_keys[kind],
				    amount_json(summary->kinds[kind]));
	return json_pack("{si so sI sI so so sI so so so so so}", "pid", summary->process->pid,
			 "command", gputop_json_text(summary->command), "bytes",
			 (json_int_t)summary->bytes, "peak_bytes", (json_int_t)summary->peak_bytes,
			 "leaked_bytes", gputop_json_integer(summary->leaked_bytes), "driver_bytes",
			 gputop_json_number(summary->driver_bytes), "untracked",
			 (json_int_t)summary->process->untracked, "kinds", kinds, "heaps",
			 shares_json(summary->heaps, summary->heap_count), "largest",
			 shares_json(summary->groups, summary->group_count), "leaks",
			 findings_json(summary->leaks, summary->leak_count, true), "churn",
			 findings_json(summary->churn, summary->churn_count, false));
}

json_t *
gputop_json_memory(const struct gputop_memory_summary *summary)
{
	json_t *list = json_array();

	for (size_t i = 0; i < summary->count; i++)
		json_array_append_new(list, process_json(&summary->items[i]));
	return list;
}
