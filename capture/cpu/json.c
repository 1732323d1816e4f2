#include "capture/cpu/json.h"

#include "capture/json.h"
#include "model/cpu/request.h"

/* What a tree leaves out, as a share of all samples. */
#define MIN_TREE_SHARE 0.0005

static json_t *
seconds(int64_t ns)
{
	return gputop_json_number((double)ns / 1e9);
}

static json_t *
hotspots_json(const struct gputop_cpu_summary *summary, bool slow_frames)
{
	json_t *list = json_array();
	size_t count = 0;
	const struct gputop_cpu_hotspot *hotspots =
		summary ? gputop_cpu_chosen_hotspots(summary, slow_frames, &count) : NULL;

	for (size_t i = 0; i < count; i++) {
		const struct gputop_cpu_hotspot *hotspot = &hotspots[i];

		json_array_append_new(
			list,
			json_pack("{ss ss so so ss? so}", "function", hotspot->function, "module",
				  hotspot->module, "self_s", seconds(hotspot->self_ns), "total_s",
				  seconds(hotspot->total_ns), "file", hotspot->file, "line",
				  gputop_json_integer(hotspot->file ? hotspot->line
								    : GPUTOP_UNKNOWN)));
	}
	return list;
}

static json_t *
tasks_json(const struct gputop_cpu_summary *summary)
{
	json_t *list = json_array();

	for (size_t i = 0; summary && i < summary->task_count; i++) {
		const struct gputop_cpu_task_summary *task = &summary->tasks[i];

		json_array_append_new(
			list, json_pack("{ss ss sI so so so}", "domain", task->domain, "name",
					task->name, "count", (json_int_t)task->count, "total_s",
					seconds(task->total_ns), "longest_s",
					seconds(task->longest_ns), "cpu_s",
					summary->cpu->sampling.method ? seconds(task->cpu_ns)
								      : json_null()));
	}
	return list;
}

static json_t *
frames_json(const struct gputop_cpu_summary *summary)
{
	json_t *list = json_array();

	for (size_t i = 0; i < summary->frame_count; i++) {
		const struct gputop_cpu_task_summary *frames = &summary->frames[i];

		json_array_append_new(list, json_pack("{ss sI so so}", "domain", frames->domain,
						      "count", (json_int_t)frames->count, "total_s",
						      seconds(frames->total_ns), "longest_s",
						      seconds(frames->longest_ns)));
	}
	return list;
}

static json_t *
driver_json(const struct gputop_cpu_summary *summary)
{
	json_t *list = json_array();

	for (size_t i = 0; i < summary->driver_time_count; i++) {
		const struct gputop_cpu_driver_time *time = &summary->driver_times[i];

		json_array_append_new(list,
				      json_pack("{ss ss? so}", "function", time->function, "caller",
						time->caller, "total_s", seconds(time->time_ns)));
	}
	return list;
}

/* With ITT marks alone, nothing measured these. */
static void
add_times(json_t *object, const struct gputop_cpu *cpu, const struct gputop_cpu_times *times)
{
	const struct {
		const char *key;
		json_t *value;
	} fields[] = {
		{ "cpu_s", seconds(times->running_ns) },
		{ "wait_s", seconds(times->wait_ns) },
		{ "preempted_s", seconds(times->preempted_ns) },
		{ "context_switches", json_integer(times->waits + times->preemptions) },
		{ "voluntary_switches", json_integer(times->waits) },
	};

	for (size_t i = 0; i < GPUTOP_COUNT(fields); i++) {
		json_object_set(object, fields[i].key,
				cpu->sampling.method ? fields[i].value : json_null());
		json_decref(fields[i].value);
	}
}

static json_t *
threads_json(const struct gputop_cpu_summary *summary)
{
	json_t *list = json_array();

	for (size_t i = 0; i < summary->thread_count; i++) {
		const struct gputop_cpu_thread *thread =
			&summary->cpu->threads[summary->threads[i].thread];
		json_t *object = json_pack("{si si ss}", "pid", thread->pid, "tid", thread->tid,
					   "name", thread->name);

		add_times(object, summary->cpu, &summary->threads[i].times);
		json_array_append_new(list, object);
	}
	return list;
}

static json_t *
concurrency_json(const struct gputop_cpu_summary *summary)
{
	if (!summary->cpu->sampling.method)
		return json_null();

	json_t *list = json_array();
	for (size_t i = 0; i < summary->concurrency_count; i++)
		json_array_append_new(list, seconds(summary->concurrency_ns[i]));
	return list;
}

static json_t *
findings_json(const struct gputop_cpu_summary *summary)
{
	json_t *list = json_array();

	for (size_t i = 0; i < summary->finding_count; i++) {
		const struct gputop_cpu_finding *finding = &summary->findings[i];

		json_array_append_new(list,
				      json_pack("{ss ss ss}", "key", finding->key, "evidence",
						finding->evidence, "advice", finding->advice));
	}
	return list;
}

static json_t *
nodes_json(const struct gputop_cpu_tree *tree, size_t begin, size_t end)
{
	json_t *list = json_array();

	for (size_t i = begin; i < end; i = tree->nodes[i].end) {
		const struct gputop_cpu_node *node = &tree->nodes[i];

		json_array_append_new(list,
				      json_pack("{ss ss? so so so}", "name", node->name, "module",
						node->module, "self_s", seconds(node->self_ns),
						"total_s", seconds(node->total_ns), "children",
						nodes_json(tree, i + 1, node->end)));
	}
	return list;
}

json_t *
gputop_json_cpu_tree(const struct gputop_cpu_tree *tree)
{
	return nodes_json(tree, 0, tree->count);
}

static json_t *
requested_tree_json(const struct gputop_cpu_summary *summary)
{
	struct gputop_cpu_tree_options options = gputop_cpu_request.options;

	options.min_share = MIN_TREE_SHARE;

	struct gputop_cpu_tree tree = gputop_cpu_tree_build(
		summary->cpu, gputop_cpu_chosen_profile(summary, gputop_cpu_request.slow_frames),
		options);
	json_t *json = gputop_json_cpu_tree(&tree);
	gputop_cpu_tree_free(&tree);
	return json;
}

static json_t *
summary_json(const struct gputop_cpu_summary *summary)
{
	const struct gputop_cpu_sampling *sampling = &summary->cpu->sampling;
	json_t *json = json_pack("{so}", "elapsed_s", seconds(summary->elapsed_ns));
	const struct {
		const char *key;
		json_t *value;
	} fields[] = {
		{ "thread_count", json_integer((json_int_t)summary->thread_count) },
		{ "mean_busy_cpus", gputop_json_number(summary->mean_busy_cpus) },
		{ "concurrency_s", concurrency_json(summary) },
		{ "instructions", gputop_json_integer(summary->instructions) },
		{ "cycles", gputop_json_integer(summary->cycles) },
		{ "cpi", gputop_json_number(summary->cpi) },
		{ "frequency_mhz", gputop_json_number(summary->frequency_mhz) },
		{ "system_busy_pct", gputop_json_number(summary->system_busy_pct) },
		{ "interval_ms",
		  gputop_json_number(sampling->method ? gputop_ns_to_ms(sampling->interval_ns)
						      : NAN) },
		{ "samples", json_integer(summary->profile.samples) },
		{ "sampled_s", seconds(summary->profile.time_ns) },
		{ "lost_records", json_integer(sampling->lost_records) },
		{ "slow_frames", json_integer(summary->slow_frames) },
		{ "findings", findings_json(summary) },
		{ "driver", driver_json(summary) },
		{ "threads", threads_json(summary) },
		{ "itt_frames", frames_json(summary) },
	};

	add_times(json, summary->cpu, &summary->times);
	for (size_t i = 0; i < GPUTOP_COUNT(fields); i++)
		json_object_set_new(json, fields[i].key, fields[i].value);
	if (gputop_cpu_request.tree)
		json_object_set_new(json, "tree", requested_tree_json(summary));
	return json;
}

void
gputop_json_add_cpu(json_t *report, const struct gputop_cpu_summary *summary)
{
	json_object_set_new(
		report, "cpu_method",
		gputop_json_text(summary ? gputop_cpu_method_names[summary->cpu->sampling.method]
					 : NULL));
	json_object_set_new(report, "hotspots",
			    hotspots_json(summary, gputop_cpu_request.slow_frames));
	json_object_set_new(report, "tasks", tasks_json(summary));
	json_object_set_new(report, "cpu", summary ? summary_json(summary) : json_null());
}
