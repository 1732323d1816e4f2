#include "model/cpu/lanes.h"
#include "model/cpu/tree.h"
#include "tests/cpu/rig.h"

#include <stdio.h>
#include <string.h>

/* 100 ms of samples: 60 in walk, which recurses, 30 in glDraw and 10 in main itself. */
static struct gputop_session *
sampled_session(void)
{
	struct gputop_session *session = rig_session(&gputop_retain_all);
	struct gputop_cpu *cpu = session->cpu;
	uint32_t task = gputop_cpu_add_task_kind(cpu, "engine", "render", false);

	rig_samples(cpu, 0, 0, 40, "main;walk;walk", GPUTOP_NONE);
	rig_samples(cpu, 1, 40, 60, "worker;walk", GPUTOP_NONE);
	rig_samples(cpu, 0, 60, 90, "main;glDraw", task);
	rig_samples(cpu, 0, 90, 100, "main", GPUTOP_NONE);
	assert_true(gputop_cpu_add_task(cpu, &(struct gputop_cpu_task){ MS(55), MS(90), 0, task }));
	rig_commit(session, 100);
	return session;
}

TEST(hotspots_count_recursion_once_and_obey_a_range)
{
	struct gputop_session *session = sampled_session();
	struct gputop_cpu_summary *all = gputop_cpu_summarize(session->cpu, NULL);
	struct gputop_cpu_summary *part = gputop_cpu_summarize(session->cpu, RANGE(50, 75));

	assert_int_equal(all->hotspot_count, 4);
	assert_string_equal(all->hotspots[0].function, "walk");
	assert_int_equal(all->hotspots[0].self_ns, MS(60));
	assert_int_equal(all->hotspots[0].total_ns, MS(60));
	assert_int_equal(all->hotspots[0].line, 4);
	assert_string_equal(all->hotspots[1].module, "libgl.so");
	assert_int_equal(all->hotspots[2].total_ns, MS(80));
	assert_int_equal(all->tasks[0].total_ns, MS(35));
	assert_int_equal(all->tasks[0].cpu_ns, MS(30));

	assert_int_equal(part->elapsed_ns, MS(25));
	assert_string_equal(part->hotspots[0].function, "glDraw");
	assert_int_equal(part->hotspots[0].self_ns, MS(15));
	assert_int_equal(part->tasks[0].count, 1);
	assert_int_equal(part->tasks[0].total_ns, MS(20));
	gputop_cpu_summary_free(all);
	gputop_cpu_summary_free(part);
	gputop_session_free(session);
}

/* Each node as its depth in dots, its name, and its total and own milliseconds. */
static void
assert_tree(struct gputop_cpu_tree_options options, const char *expected)
{
	struct gputop_session *session = sampled_session();
	struct gputop_cpu_summary *summary = gputop_cpu_summarize(session->cpu, NULL);
	struct gputop_cpu_tree tree =
		gputop_cpu_tree_build(session->cpu, &summary->profile, options);
	char text[1024], *end = text;

	for (size_t i = 0; i < tree.count; i++) {
		const struct gputop_cpu_node *node = &tree.nodes[i];

		assert_true(node->end == tree.count || tree.nodes[node->end].depth <= node->depth);
		end += sprintf(end, "%s%.*s%s %g/%g", i ? ", " : "", (int)node->depth, ".....",
			       node->name, gputop_ns_to_ms(node->total_ns),
			       gputop_ns_to_ms(node->self_ns));
	}
	assert_string_equal(text, expected);
	gputop_cpu_tree_free(&tree);
	gputop_cpu_summary_free(summary);
	gputop_session_free(session);
}

#define TREE(...) ((struct gputop_cpu_tree_options){ __VA_ARGS__ })

TEST(trees_go_both_ways_under_each_grouping)
{
	assert_tree(TREE(GPUTOP_CPU_BY_FUNCTION, false),
		    "walk 60/60, .walk 40/0, ..main 40/0, .worker 20/0, glDraw 30/30, .main 30/0, "
		    "main 10/10");
	assert_tree(
		TREE(GPUTOP_CPU_BY_FUNCTION, true),
		"main 80/10, .walk 40/0, ..walk 40/40, .glDraw 30/30, worker 20/0, .walk 20/20");
	assert_tree(TREE(GPUTOP_CPU_BY_MODULE, false, 0.45), "app 70/70, .walk 60/60");
	assert_tree(TREE(GPUTOP_CPU_BY_THREAD, true, 0.5), "thread (100) 80/80, .main 80/10");
	assert_tree(TREE(GPUTOP_CPU_BY_LINE, false, 0.5), "app.c:4 in walk 60/60, .walk 60/60");
	assert_tree(
		TREE(GPUTOP_CPU_BY_TASK, false, 0.3),
		"(no domain) 70/70, .(no task) 70/70, ..walk 60/60, ...walk 40/0, ....main 40/0, "
		"engine 30/30, .render 30/30, ..glDraw 30/30, ...main 30/0");
}

/* Thread 0 runs throughout, thread 1 for the middle half, and thread 2 half of the last fifth. */
static struct gputop_session *
busy_session(void)
{
	struct gputop_session *session = rig_session(&gputop_retain_all);

	rig_span(session->cpu, 1, 50, 150, 100);
	rig_span(session->cpu, 0, 0, 200, 200);
	rig_span(session->cpu, 2, 160, 200, 20);
	session->cpu->threads[1].end_ns = MS(160);
	rig_commit(session, 240);
	return session;
}

TEST(spans_give_times_and_the_busy_histogram)
{
	struct gputop_session *session = busy_session();
	struct gputop_cpu_summary *all = gputop_cpu_summarize(session->cpu, NULL);
	struct gputop_cpu_summary *part = gputop_cpu_summarize(session->cpu, RANGE(170, 220));

	assert_int_equal(all->times.running_ns, MS(320));
	assert_int_equal(all->times.wait_ns, MS(40 + 60 + 220));
	assert_int_equal(all->times.waits, 3);
	assert_near(all->mean_busy_cpus, 320.0 / 240, 1e-12);
	assert_int_equal(all->concurrency_count, 5);
	assert_memory_equal(all->concurrency_ns, ((int64_t[]){ MS(40), MS(80), MS(120), 0, 0 }),
			    5 * sizeof(int64_t));

	assert_int_equal(part->thread_count, 2);
	assert_int_equal(part->times.running_ns, MS(45));
	assert_memory_equal(part->concurrency_ns, ((int64_t[]){ MS(20), MS(15), MS(15) }),
			    3 * sizeof(int64_t));
	gputop_cpu_summary_free(all);
	gputop_cpu_summary_free(part);
	gputop_session_free(session);
}

TEST(lanes_show_the_busiest_threads_and_their_tasks)
{
	struct gputop_session *session = busy_session();
	struct gputop_cpu *cpu = session->cpu;
	uint32_t outer = gputop_cpu_add_task_kind(cpu, "d", "outer", false);
	uint32_t inner = gputop_cpu_add_task_kind(cpu, "d", "inner", false);

	gputop_cpu_add_task(cpu, &(struct gputop_cpu_task){ MS(40), MS(90), 0, inner, 1 });
	gputop_cpu_add_task(cpu, &(struct gputop_cpu_task){ 0, MS(120), 0, outer, 0 });

	struct gputop_cpu_lanes lanes = gputop_cpu_lanes_build(cpu, *RANGE(0, 280), 7, 2);
	const struct gputop_cpu_cell *first = lanes.lanes[0].cells, *second = lanes.lanes[1].cells;

	assert_int_equal(lanes.left_out, 1);
	assert_int_equal(lanes.lanes[1].running_ns, MS(100));
	assert_near(second[0].running, 0, 0);
	assert_near(second[1].running, 0.75, 1e-6);
	assert_true(isnan(second[4].running));
	assert_near(lanes.busy_cpus[4], 1.5, 1e-9);
	assert_true(lanes.busy_cpus[5] == 0 && isnan(lanes.busy_cpus[6]));
	assert_true(first[0].task_kind == outer && first[1].task_kind == inner);
	assert_true(first[2].task_kind == outer && first[3].task_kind == GPUTOP_NONE);
	gputop_cpu_lanes_free(&lanes);
	gputop_session_free(session);
}

TEST(lanes_are_unknown_where_the_data_has_not_come)
{
	struct gputop_session *session = busy_session();

	gputop_cpu_add_reading(session->cpu, &(struct gputop_cpu_reading){ 0, MS(200) });

	struct gputop_cpu_lanes lanes =
		gputop_cpu_lanes_build(session->cpu, *RANGE(-40, 240), 7, 1);
	assert_int_equal(lanes.known_ns, MS(200));
	assert_int_equal(lanes.lanes[0].running_ns, MS(200));
	assert_near(lanes.lanes[0].cells[5].running, 1, 1e-6);
	assert_true(isnan(lanes.lanes[0].cells[6].running) && isnan(lanes.busy_cpus[6]));
	gputop_cpu_lanes_free(&lanes);
	gputop_session_free(session);
}

TEST(cpi_is_cycles_over_instructions_and_otherwise_unknown)
{
	struct gputop_session *session = rig_session(&gputop_retain_all);
	const struct gputop_cpu_reading readings[] = {
		{ 0, MS(100), 1000, 500, 10, 1000 },
		{ MS(100), MS(400), 3000, 7500, 50, 3000 },
		{ MS(400), MS(500), GPUTOP_UNKNOWN, GPUTOP_UNKNOWN, NAN, NAN },
	};

	for (size_t i = 0; i < GPUTOP_COUNT(readings); i++)
		assert_true(gputop_cpu_add_reading(session->cpu, &readings[i]));
	rig_commit(session, 500);

	struct gputop_cpu_summary *all = gputop_cpu_summarize(session->cpu, NULL);
	struct gputop_cpu_summary *start = gputop_cpu_summarize(session->cpu, RANGE(0, 50));
	struct gputop_cpu_summary *end = gputop_cpu_summarize(session->cpu, RANGE(400, 500));

	assert_true(all->instructions == 4000 && all->cycles == 8000 && all->cpi == 2);
	assert_near(all->frequency_mhz, 2500, 1e-9);
	assert_near(all->system_busy_pct, 40, 1e-9);
	assert_string_equal(all->findings[0].key, "stalled");
	assert_true(start->instructions == 500 && start->cpi == 0.5 && !start->finding_count);
	assert_true(end->instructions == GPUTOP_UNKNOWN && isnan(end->cpi) &&
		    isnan(end->frequency_mhz));
	gputop_cpu_summary_free(all);
	gputop_cpu_summary_free(start);
	gputop_cpu_summary_free(end);
	gputop_session_free(session);
}

/* A second in which `threads` each have ten such spans. */
static void
assert_findings(uint32_t threads, struct gputop_cpu_span span, int sampled_ms, const char *path,
		const char *expected)
{
	struct gputop_session *session = rig_session(&gputop_retain_all);
	char keys[256] = "", *end = keys;

	for (uint32_t i = 0; i < 10 * threads; i++) {
		span.thread = i % threads;
		span.begin_ns = MS(100) * (i / threads);
		span.end_ns = span.begin_ns + MS(100);
		assert_true(gputop_cpu_add_span(session->cpu, &span));
	}
	rig_samples(session->cpu, 0, 0, sampled_ms, path, GPUTOP_NONE);
	rig_commit(session, 2000);

	struct gputop_cpu_summary *summary = gputop_cpu_summarize(session->cpu, RANGE(0, 1000));
	for (size_t i = 0; i < summary->finding_count; i++)
		end += sprintf(end, "%s%s", i ? " " : "", summary->findings[i].key);
	assert_string_equal(keys, expected);
	gputop_cpu_summary_free(summary);
	gputop_session_free(session);
}

#define RUNS(ms, ...) ((struct gputop_cpu_span){ .running_ns = (ms)*1000000, __VA_ARGS__ })

TEST(each_finding_has_its_own_cause)
{
	assert_findings(2, RUNS(50), 1000, "f", "");
	assert_findings(1, RUNS(100), 1000, "f", "serial");
	assert_findings(1, RUNS(10), 100, "f", "waiting");
	assert_findings(2, RUNS(50, .preempted_ns = 50000000), 1000, "f", "oversubscribed");
	assert_findings(2, RUNS(50, .waits = 1000), 1000, "f", "switching");
	assert_findings(2, RUNS(50), 500, "f", "unsampled");
	assert_findings(2, RUNS(50), 1000, "f;" GPUTOP_CPU_KERNEL, "kernel");
	assert_findings(2, RUNS(50), 1000, GPUTOP_CPU_TRUNCATED ";[app]", "unnamed truncated");
}

static void
fill_randomly(struct gputop_session *session, uint64_t seed)
{
	struct gputop_cpu *cpu = session->cpu;
	const uint32_t stacks[] = { rig_stack(cpu, "a;b"), rig_stack(cpu, "a;c"),
				    rig_stack(cpu, "c") };
	int64_t now_ns = GPUTOP_CPU_MAX_SPAN_NS;

	session->range = *RANGE(5000, 95000);
	for (uint32_t i = 0; i < 200000; i++) {
		int64_t length_ns =
			(int64_t)(next_random(&seed) % (i % 999 ? 900000 : 200000000)) + 1;

		now_ns += (int64_t)(next_random(&seed) % 1000000);
		gputop_cpu_add_sample(cpu, &(struct gputop_cpu_sample){
						   now_ns, 1000, i % 3,
						   stacks[next_random(&seed) % 3], GPUTOP_NONE });
		gputop_cpu_add_span(cpu, &(struct gputop_cpu_span){ now_ns - length_ns, now_ns,
								    i % 3, (uint32_t)length_ns });
		if (next_random(&seed) % 500 == 0)
			rig_commit(session, gputop_ns_to_ms(now_ns));
	}
	rig_commit(session, gputop_ns_to_ms(now_ns));
}

TEST(the_totals_outlast_the_items_and_match_a_full_scan)
{
	struct gputop_session *lean = rig_session(&(struct gputop_retention){ 16, 16, 16 });
	struct gputop_session *whole = rig_session(&gputop_retain_all);

	fill_randomly(lean, 7);
	fill_randomly(whole, 7);

	struct gputop_cpu_summary *totals = gputop_cpu_summarize(lean->cpu, NULL);
	struct gputop_cpu_summary *scan = gputop_cpu_summarize(whole->cpu, &whole->range);

	assert_true(lean->cpu->samples.count < whole->cpu->samples.count);
	assert_true(lean->cpu->spans.count < whole->cpu->spans.count);
	assert_memory_equal(&totals->times, &scan->times, sizeof(scan->times));
	assert_memory_equal(totals->concurrency_ns, scan->concurrency_ns, 5 * sizeof(int64_t));
	for (size_t i = 0; i < 3; i++)
		assert_int_equal(totals->hotspots[i].total_ns, scan->hotspots[i].total_ns);
	gputop_cpu_summary_free(totals);
	gputop_cpu_summary_free(scan);

	/* A zoom covers only what is left, and does not take the rest for waiting. */
	totals = gputop_cpu_summarize(lean->cpu, &lean->range);
	scan = gputop_cpu_summarize(whole->cpu, &totals->range);
	assert_true(totals->range.begin_ns > lean->range.begin_ns);
	assert_memory_equal(&totals->times, &scan->times, sizeof(scan->times));
	gputop_cpu_summary_free(totals);
	gputop_cpu_summary_free(scan);
	gputop_session_free(lean);
	gputop_session_free(whole);
}

/* Frames of 10 ms in `steady`. Two take 20 ms more: one in `parse`, and one asleep. */
static void
sample_frames(struct gputop_cpu *cpu)
{
	rig_samples(cpu, 0, 0, 210, "main;steady", GPUTOP_NONE);
	rig_samples(cpu, 0, 210, 218, "main;load;parse;lex", GPUTOP_NONE);
	rig_samples(cpu, 0, 218, 230, "main;load;parse", GPUTOP_NONE);
	rig_samples(cpu, 0, 230, 440, "main;steady", GPUTOP_NONE);
	rig_samples(cpu, 0, 460, 660, "main;steady", GPUTOP_NONE);
}

TEST(advice_does_not_ask_for_what_was_done)
{
	for (int i = 0; i < 3; i++) {
		struct gputop_session *session = rig_session(&gputop_retain_all);

		if (i == 2)
			session->cpu->sampling.method = GPUTOP_CPU_METHOD_TIMER;
		rig_span(session->cpu, 0, 0, 250, 250);
		rig_samples(session->cpu, 0, 0, 100, i == 1 ? GPUTOP_CPU_KERNEL : "f", GPUTOP_NONE);
		rig_commit(session, 500);

		struct gputop_cpu_summary *summary = gputop_cpu_summarize(session->cpu, NULL);
		assert_string_equal(summary->findings[0].key, "unsampled");
		assert_int_equal(strstr(summary->findings[0].advice, "root") != NULL, i == 0);
		gputop_cpu_summary_free(summary);
		gputop_session_free(session);
	}
}

TEST(a_hitch_gets_its_stack_from_samples_that_come_later)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	struct gputop_cpu *cpu = script.session->cpu;

	rig_prepare(script.session, script.context->pid);
	for (int i = 0; i < 2; i++) {
		script_add(&script, 20, (struct scripted_frame){ .cpu = 10 });
		script_add(&script, 1,
			   (struct scripted_frame){ .cpu = i ? 10 : 30, .wait = i ? 20.1 : 0 });
	}
	script_add(&script, 20, (struct scripted_frame){ .cpu = 10 });
	rig_commit(script.session, 661);
	sample_frames(cpu);

	const struct gputop_hitch *hitches = script_summarize(&script)->hitches;
	assert_int_equal(hitches[0].stack_depth, 0);
	assert_int_equal(hitches[1].stack_depth, 3);
	assert_string_equal(hitches[1].stack[0], "parse");
	assert_string_equal(hitches[1].stack[2], "main");

	struct gputop_cpu_summary *part = gputop_cpu_summarize(cpu, RANGE(0, 300));
	assert_int_equal(script.summary->cpu->slow_frames, 2);
	assert_int_equal(script.summary->cpu->slow_profile.time_ns, MS(41));
	assert_int_equal(part->slow_frames, 1);
	assert_string_equal(part->slow_hotspots[0].function, "parse");
	gputop_cpu_summary_free(part);
	script_end(&script);
}

TEST(a_hitch_near_the_end_is_one_slow_frame)
{
	for (int later = 1; later <= 2 * (int)GPUTOP_HITCH_NEIGHBOURS; later++) {
		struct script script = script_begin("GPU", &gputop_retain_all);

		rig_prepare(script.session, script.context->pid);
		script_add(&script, 20, (struct scripted_frame){ .cpu = 10 });
		script_add(&script, 1, (struct scripted_frame){ .cpu = 30 });
		script_add(&script, later, (struct scripted_frame){ .cpu = 10 });
		rig_samples(script.session->cpu, 0, 210, 230, "main;parse", GPUTOP_NONE);

		assert_int_equal(script_summarize(&script)->hitch_count, 1);
		assert_int_equal(script.summary->cpu->slow_frames, 1);
		assert_int_equal(script.summary->cpu->slow_profile.time_ns, MS(20));
		script_end(&script);
	}
}

TEST(preemption_does_not_hide_a_hitch_s_stack)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	struct gputop_cpu *cpu = script.session->cpu;

	rig_prepare(script.session, script.context->pid);
	script_add(&script, 20, (struct scripted_frame){ .cpu = 10 });
	script_add(&script, 1, (struct scripted_frame){ .cpu = 20, .wait = 180 });
	script_add(&script, 20, (struct scripted_frame){ .cpu = 10 });
	rig_samples(cpu, 0, 300, 320, "main;parse", GPUTOP_NONE);
	assert_true(gputop_cpu_add_span(
		cpu, &(struct gputop_cpu_span){ MS(200), MS(400), 0, MS(20), MS(180) }));

	assert_string_equal(script_summarize(&script)->hitches[0].stack[0], "parse");
	script_end(&script);
}

TEST(items_that_make_no_sense_are_refused)
{
	struct gputop_session *session = sampled_session();
	struct gputop_cpu *cpu = session->cpu;
	uint32_t stack = GPUTOP_NONE;

	assert_false(gputop_cpu_add_sample(cpu, &(struct gputop_cpu_sample){ MS(1) }));
	assert_false(
		gputop_cpu_add_sample(cpu, &(struct gputop_cpu_sample){ MS(200), .thread = 3 }));
	assert_false(
		gputop_cpu_add_sample(cpu, &(struct gputop_cpu_sample){ MS(200), .stack = 99 }));
	assert_false(gputop_cpu_add_span(cpu, &(struct gputop_cpu_span){ 0, MS(251) }));
	assert_false(gputop_cpu_add_span(cpu, &(struct gputop_cpu_span){ 0, 5, .running_ns = 6 }));
	assert_false(gputop_cpu_add_task(cpu, &(struct gputop_cpu_task){ MS(200), MS(199) }));
	assert_int_equal(gputop_cpu_add_function(cpu, "f", 99), GPUTOP_NONE);
	for (uint32_t depth = 1; depth <= GPUTOP_CPU_MAX_DEPTH + 1; depth++) {
		stack = gputop_cpu_add_stack(cpu, stack, 0);
		assert_int_equal(stack == GPUTOP_NONE, depth > GPUTOP_CPU_MAX_DEPTH);
	}
	gputop_session_free(session);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hotspots_count_recursion_once_and_obey_a_range),
		cmocka_unit_test(trees_go_both_ways_under_each_grouping),
		cmocka_unit_test(spans_give_times_and_the_busy_histogram),
		cmocka_unit_test(lanes_show_the_busiest_threads_and_their_tasks),
		cmocka_unit_test(lanes_are_unknown_where_the_data_has_not_come),
		cmocka_unit_test(cpi_is_cycles_over_instructions_and_otherwise_unknown),
		cmocka_unit_test(each_finding_has_its_own_cause),
		cmocka_unit_test(the_totals_outlast_the_items_and_match_a_full_scan),
		cmocka_unit_test(advice_does_not_ask_for_what_was_done),
		cmocka_unit_test(a_hitch_gets_its_stack_from_samples_that_come_later),
		cmocka_unit_test(a_hitch_near_the_end_is_one_slow_frame),
		cmocka_unit_test(preemption_does_not_hide_a_hitch_s_stack),
		cmocka_unit_test(items_that_make_no_sense_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
