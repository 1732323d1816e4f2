/* The rules of the kernel's drm-usage-stats document. */
#include "query/device/drm/fdinfo.h"
#include "tests/harness/unit.h"

#include <stdio.h>

static struct gputop_fdinfo
parse(const char *lines)
{
	struct gputop_fdinfo info;
	char text[1024];

	snprintf(text, sizeof(text), "pos:\t0\ndrm-driver:\tany\n%s", lines);
	assert_true(gputop_fdinfo_parse(text, &info));
	return info;
}

/* Over one second. */
static double
busy_pct(const char *before, const char *after)
{
	struct gputop_fdinfo first = parse(before), second = parse(after);

	return gputop_fdinfo_busy_pct(first.engines, second.engines, 1000000000);
}

TEST(only_a_driver_makes_a_client)
{
	char text[] = "pos:\t0\ndrm-client-id:\t3\n";
	struct gputop_fdinfo info;

	assert_false(gputop_fdinfo_parse(text, &info));
	info = parse("drm-client-id:   18\ndrm-pdev: \t0000:03:00.0\n");
	assert_int_equal(info.client_id, 18);
	assert_string_equal(info.pdev, "0000:03:00.0");
	assert_true(isnan(info.resident_bytes));
}

TEST(memory_has_units_and_is_counted_once)
{
	assert_near(parse("drm-resident-a: 5\ndrm-resident-b: 3 KiB\ndrm-resident-c: 2 MiB")
			    .resident_bytes,
		    5 + 3072 + 2097152, 0);
	assert_near(
		parse("drm-memory-vram: 8\ndrm-resident-vram: 8\ndrm-total-vram: 9").resident_bytes,
		8, 0);
	assert_near(parse("drm-memory-vram: 8\ndrm-total-vram: 9").resident_bytes, 8, 0);
	assert_near(parse("drm-total-memory: 9\ndrm-total-cycles-rcs: 1000").resident_bytes, 9, 0);
	assert_near(
		parse("drm-resident-local0: 1\ndrm-resident-local1: 2\ndrm-resident-system0: 64")
			.resident_bytes,
		3, 0);
	assert_near(parse("drm-shared-vram0: 1 KiB\ndrm-shared-gtt: 7").shared_bytes, 1024, 0);
}

TEST(values_that_break_the_rules_are_ignored)
{
	struct gputop_fdinfo info =
		parse("drm-engine-a: -5 ns\ndrm-engine-b: 5 ms\ndrm-engine-: 5 ns\n"
		      "drm-engine-c: 99999999999999999999 ns\ndrm-engine-d e: 1 ns\n"
		      "drm-resident-x: 18446744073709551614 MiB\nxe-engine-f: 1 ns\n"
		      "drm-resident-y: 1 GiB\ndrm-engine-g");

	assert_int_equal(info.engine_count, 0);
	assert_true(isnan(info.resident_bytes));
}

TEST(load_comes_from_time_or_from_cycles)
{
	assert_near(busy_pct("drm-engine-a: 100 ns", "drm-engine-a: 250000100 ns"), 25, 1e-9);
	assert_near(busy_pct("drm-cycles-a: 10\ndrm-total-cycles-a: 100",
			     "drm-cycles-a: 40\ndrm-total-cycles-a: 300"),
		    15, 1e-9);
	assert_near(busy_pct("drm-cycles-a: 0", "drm-cycles-a: 80000000\ndrm-maxfreq-a: 800 MHz"),
		    10, 1e-9);
	assert_near(busy_pct("drm-cycles-a: 0", "drm-cycles-a: 100\ndrm-maxfreq-a: 1 KHz"), 10,
		    1e-9);
	assert_near(busy_pct("drm-engine-a: 0 ns\ndrm-cycles-a: 0",
			     "drm-engine-a: 500000000 ns\ndrm-cycles-a: 1\ndrm-maxfreq-a: 10 Hz"),
		    50, 1e-9);
	assert_true(isnan(busy_pct("drm-cycles-a: 1\ndrm-total-cycles-a: 9",
				   "drm-cycles-a: 1\ndrm-total-cycles-a: 9")));
}

TEST(capacity_divides_the_load)
{
	assert_near(busy_pct("drm-engine-a: 0 ns",
			     "drm-engine-capacity-a: 4\ndrm-engine-a: 2000000000 ns"),
		    50, 1e-9);
	assert_near(busy_pct("drm-engine-a: 0 ns",
			     "drm-engine-capacity-a: 0\ndrm-engine-a: 300000000 ns"),
		    30, 1e-9);
	assert_near(busy_pct("drm-engine-a: 0 ns", "drm-engine-a: 1100000000 ns"), 100, 0);
}

TEST(a_counter_that_dips_has_to_catch_up_first)
{
	struct gputop_fdinfo high = parse("drm-engine-a: 900 ns"),
			     low = parse("drm-engine-a: 100 ns"),
			     later = parse("drm-engine-a: 1000 ns");

	assert_near(gputop_fdinfo_busy_pct(high.engines, low.engines, 1000), 0, 0);
	assert_near(gputop_fdinfo_busy_pct(low.engines, later.engines, 1000), 10, 1e-9);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_driver_makes_a_client),
		cmocka_unit_test(memory_has_units_and_is_counted_once),
		cmocka_unit_test(values_that_break_the_rules_are_ignored),
		cmocka_unit_test(load_comes_from_time_or_from_cycles),
		cmocka_unit_test(capacity_divides_the_load),
		cmocka_unit_test(a_counter_that_dips_has_to_catch_up_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
