/* Rates from running totals. The test brackets the real clock, so load does not upset it. */
#include "query/device/drm/sensors.h"
#include "query/device/report.h"
#include "tests/harness/unit.h"
#include "util/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct gputop_gpu gpu = { .driver = "xe", .sysfs = "/tmp/gputop-test-XXXXXX" };
static struct gputop_sensors sensors;

static const char *const folders[] = { "hwmon", "hwmon/hwmon0", "tile0", "tile0/gt0",
				       "tile0/gt0/gtidle" };
static const char *const files[] = { "hwmon/hwmon0/energy1_input",
				     "tile0/gt0/gtidle/idle_residency_ms" };

static const char *
path_of(const char *name)
{
	static char path[GPUTOP_PATH_BYTES];

	return GPUTOP_PRINT(path, "%s/%s", gpu.sysfs, name);
}

static void
set_totals(long microjoules, long idle_ms)
{
	for (size_t i = 0; i < 2; i++) {
		FILE *file = fopen(path_of(files[i]), "we");

		assert_non_null(file);
		fprintf(file, "%ld\n", i ? idle_ms : microjoules);
		fclose(file);
	}
}

struct look {
	double before_s, after_s;
	double values[GPUTOP_READING_KIND_COUNT];
};

static struct look
look(void)
{
	struct gputop_report report = { 0 };
	struct look seen = { (double)gputop_now_ns() / 1e9 };
	const struct gputop_device_record *record = NULL;

	gputop_sensors_report(&sensors, &report);
	seen.after_s = (double)gputop_now_ns() / 1e9;
	while ((record = gputop_report_next(&report, record)))
		seen.values[record->header.value] = record->reading.value;
	free(report.bytes);
	return seen;
}

static void
check_rate(double rate, double amount, struct look first, struct look second)
{
	assert_true(rate >= amount / (second.after_s - first.before_s));
	assert_true(rate <= amount / (second.before_s - first.after_s));
}

TEST(totals_become_rates)
{
	struct look first, second;

	assert_non_null(mkdtemp(gpu.sysfs));
	for (size_t i = 0; i < GPUTOP_COUNT(folders); i++)
		mkdir(path_of(folders[i]), 0700);
	set_totals(7000000, 500);
	gputop_sensors_find_hwmon(&sensors, &gpu);
	gputop_sensors_find_driver(&sensors, &gpu, "");
	first = look();
	assert_true(isnan(first.values[GPUTOP_READING_POWER]));
	set_totals(10000000, 510);
	usleep(50000);
	second = look();
	check_rate(second.values[GPUTOP_READING_POWER], 3, first, second);
	check_rate(second.values[GPUTOP_READING_OTHER], 100 * 0.010, first, second);

	/* Energy that went backwards was reset, and a residency that stands still is 0. */
	set_totals(5, 510);
	second = look();
	assert_true(isnan(second.values[GPUTOP_READING_POWER]));
	assert_near(second.values[GPUTOP_READING_OTHER], 0, 0);

	for (size_t i = 0; i < GPUTOP_COUNT(files); i++)
		unlink(path_of(files[i]));
	for (size_t i = GPUTOP_COUNT(folders); i-- > 0;)
		rmdir(path_of(folders[i]));
	assert_int_equal(rmdir(gpu.sysfs), 0);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(totals_become_rates),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
