#include "model/cpu/assembler.h"
#include "tests/cpu/rig.h"

#define EVENT(ms, kind, ...)                                                                       \
	{                                                                                          \
		MS(ms), GPUTOP_CPU_EVENT_##kind, 10, 10, __VA_ARGS__                               \
	}
#define ASSEMBLE(run, until, ...)                                                                  \
	assemble(run, until, (struct gputop_cpu_event[]){ __VA_ARGS__ },                           \
		 GPUTOP_COUNT(((struct gputop_cpu_event[]){ __VA_ARGS__ })))

struct run {
	struct gputop_session *session;
	struct gputop_cpu_assembler *assembler;
	struct gputop_cpu_summary *summary;
};

static struct run
begin_run(void)
{
	struct run run = { gputop_session_new(&gputop_retain_all) };

	run.assembler = gputop_cpu_assembler_new(run.session->cpu);
	return run;
}

static void
assemble(struct run *run, double until, struct gputop_cpu_event *events, size_t count)
{
	gputop_cpu_assemble(run->assembler, &(struct gputop_cpu_events){ events, count },
			    MS(until));
	rig_commit(run->session, until);
	gputop_cpu_summary_free(run->summary);
	run->summary = gputop_cpu_summarize(run->session->cpu, NULL);
}

static void
end_run(struct run *run)
{
	gputop_cpu_summary_free(run->summary);
	gputop_cpu_assembler_free(run->assembler);
	gputop_session_free(run->session);
}

static void
assert_times(const struct run *run, struct gputop_cpu_times expected)
{
	assert_int_equal(run->summary->times.running_ns, expected.running_ns);
	assert_int_equal(run->summary->times.preempted_ns, expected.preempted_ns);
	assert_int_equal(run->summary->times.wait_ns, expected.wait_ns);
	assert_int_equal(run->summary->times.waits, expected.waits);
	assert_int_equal(run->summary->times.preemptions, expected.preemptions);
}

TEST(switches_give_exact_times_across_calls)
{
	struct run run = begin_run();

	ASSEMBLE(&run, 100, EVENT(10, START), EVENT(11, RUN), EVENT(30, PREEMPT), EVENT(35, RUN),
		 EVENT(40, BLOCK), EVENT(90, RUN));
	assert_times(&run, (struct gputop_cpu_times){ MS(34), MS(5), MS(51), 1, 1 });

	/* A run longer than any span, and a switch after the exit. */
	ASSEMBLE(&run, 1000, EVENT(900, EXIT), EVENT(901, RUN));
	assert_times(&run, (struct gputop_cpu_times){ MS(834), MS(5), MS(51), 1, 1 });

	ASSEMBLE(&run, 1100, EVENT(1050, START));
	assert_int_equal(run.summary->thread_count, 2);
	end_run(&run);
}

TEST(a_storm_of_switches_makes_few_spans_and_loses_no_time)
{
	static struct gputop_cpu_event events[20000];
	struct run run = begin_run();

	for (size_t i = 0; i < GPUTOP_COUNT(events); i++)
		events[i] = (struct gputop_cpu_event){ MS(1) + (int64_t)i * 5000,
						       i % 2 ? GPUTOP_CPU_EVENT_BLOCK
							     : GPUTOP_CPU_EVENT_RUN,
						       10, 10 };
	assemble(&run, 101, events, GPUTOP_COUNT(events));
	assert_times(&run, (struct gputop_cpu_times){ MS(50), 0, MS(50), 10000, 0 });
	assert_in_range(run.session->cpu->spans.count, 40, 110);
	end_run(&run);
}

TEST(usage_readings_stand_in_for_switches)
{
	struct run run = begin_run();

	ASSEMBLE(&run, 3000, EVENT(1000, START), EVENT(1000, USAGE, .usage = { MS(2), 1, 0 }),
		 EVENT(1010, USAGE, .usage = { MS(6), 1, 2 }),
		 EVENT(2000, USAGE, .usage = { MS(10), 4, 2 }),
		 EVENT(2700, USAGE, .usage = { MS(610), 5, 2 }), EVENT(2700, THREAD_END),
		 EVENT(2900, EXIT));
	assert_times(&run, (struct gputop_cpu_times){ MS(608), MS(6), MS(1086), 4, 2 });
	end_run(&run);
}

TEST(tasks_survive_imbalance_loss_and_lateness)
{
	struct run run = begin_run();
	uint32_t kind = gputop_cpu_add_task_kind(run.session->cpu, "d", "t", false);

	ASSEMBLE(&run, 100, EVENT(1, TASK_END), EVENT(2, TASK_BEGIN, .task.kind = kind),
		 EVENT(3, TASKS_LOST), EVENT(4, TASK_END), EVENT(5, TASK_BEGIN, .task.kind = kind),
		 EVENT(8, TASK_END));
	assert_true(run.summary->tasks[0].count == 1 && run.summary->tasks[0].total_ns == MS(3));

	/* A stretch keeps its length when it is late, and an exit ends what is open. */
	ASSEMBLE(&run, 200, EVENT(50, STRETCH, .task = { MS(30), kind }),
		 EVENT(150, TASK_BEGIN, .task.kind = kind), EVENT(157, EXIT));
	assert_true(run.summary->tasks[0].count == 3 && run.summary->tasks[0].total_ns == MS(30));
	end_run(&run);
}

TEST(threads_past_the_limit_share_one_entry)
{
	static struct gputop_cpu_event events[GPUTOP_CPU_MAX_THREADS + 10];
	struct run run = begin_run();

	for (int32_t i = 0; i < (int32_t)GPUTOP_COUNT(events); i++)
		events[i] = (struct gputop_cpu_event){ MS(1), GPUTOP_CPU_EVENT_RUN, 1, i + 1 };
	assemble(&run, 2, events, GPUTOP_COUNT(events));
	assert_int_equal(run.summary->thread_count, GPUTOP_CPU_MAX_THREADS);
	assert_int_equal(run.summary->threads[0].times.running_ns, MS(11));
	end_run(&run);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(switches_give_exact_times_across_calls),
		cmocka_unit_test(a_storm_of_switches_makes_few_spans_and_loses_no_time),
		cmocka_unit_test(usage_readings_stand_in_for_switches),
		cmocka_unit_test(tasks_survive_imbalance_loss_and_lateness),
		cmocka_unit_test(threads_past_the_limit_share_one_entry),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
