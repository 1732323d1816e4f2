/* Counting instructions on a CPU with two kinds of core, against a stand-in for the kernel. */
#include "query/cpu/counters.h"
#include "tests/harness/unit.h"
#include "util/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ATOM_TYPE 10

/*
 * The thread runs for 1000 ns: 250 on a P-core at 4 instructions a nanosecond, and the rest on an
 * E-core at 1. As in x86_pmu_event_init(), an event that names no PMU goes to the P-cores'.
 */
int
gputop_perf_event_open(struct perf_event_attr *attributes, __attribute__((unused)) pid_t tid,
		       __attribute__((unused)) int cpu)
{
	struct gputop_count count = attributes->config >> 32 == ATOM_TYPE
					    ? (struct gputop_count){ 750, 1000, 750 }
					    : (struct gputop_count){ 1000, 1000, 250 };
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], &count, sizeof(count)), sizeof(count));
	close(ends[1]);
	return ends[0];
}

static void
shell(const char *folder, const char *commands)
{
	char line[512];

	/* NOLINTNEXTLINE(cert-env33-c) */
	assert_int_equal(system(GPUTOP_PRINT(line, "cd %s && %s", folder, commands)), 0);
}

TEST(both_kinds_of_core_are_counted)
{
	char root[] = "/tmp/gputop-hybrid-XXXXXX";
	static struct gputop_cpu_counter counter;
	static const struct gputop_target target = { .tids = { 1 }, .count = 1 };

	counter.sysroot = mkdtemp(root);
	shell(root, "mkdir -p sys/bus/event_source/devices && cd sys/bus/event_source/devices && "
		    "mkdir cpu_core cpu_atom && touch cpu_core/cpus cpu_atom/cpus && "
		    "echo 4 >cpu_core/type && echo 10 >cpu_atom/type");
	assert_int_equal(gputop_cpu_counter_open(&counter, &target, PERF_TYPE_HARDWARE,
						 PERF_COUNT_HW_INSTRUCTIONS, false),
			 0);
	shell(root, "rm -r sys");
	rmdir(root);
	assert_int_equal(gputop_count_estimate(gputop_cpu_counter_read(&counter)), 1750);
	gputop_cpu_counter_close(&counter);
}

int
main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(both_kinds_of_core_are_counted) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
