/* Merging sources, and the means of what comes of it. */
#include "model/device/strain.h"
#include "model/frames/context.h"
#include "tests/device/rig.h"
#include "tests/harness/unit.h"
#include "util/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static double
latest(const struct gputop_device *device, const char *name)
{
	return gputop_device_sample_value(gputop_device_latest(device),
					  gputop_device_find_reading(device, name));
}

TEST(each_reading_is_from_the_best_source_that_answers)
{
	struct rig rig = rig_new();
	const struct gputop_device *device;

	rig_answer(&rig, "best", 40, 0);
	gputop_report_info(&rig.report, GPUTOP_DEVICE_NAME, "Proper name");
	rig_reading(&rig, GPUTOP_READING_TEMPERATURE, NULL, 55);
	rig_reading(&rig, GPUTOP_READING_POWER, NULL, NAN);
	rig_reading(&rig, GPUTOP_READING_BUSY, "render", 40);
	rig_answer(&rig, "other", 30, 0);
	gputop_report_info(&rig.report, GPUTOP_DEVICE_NAME, "GPU 1234");
	rig_reading(&rig, GPUTOP_READING_TEMPERATURE, NULL, 54);
	rig_reading(&rig, GPUTOP_READING_POWER, NULL, 15);
	rig_reading(&rig, GPUTOP_READING_BUSY, "rcs", 90);
	device = rig_round(&rig, 1, 0);
	assert_int_equal(rig.session->devices->count, 1);
	assert_string_equal(gputop_device_name(device), "Proper name");
	assert_near(latest(device, "temperature"), 55, 0);
	assert_near(latest(device, "power"), 15, 0);
	assert_string_equal(device->readings[GPUTOP_READING_POWER].counter.source, "other");
	assert_near(latest(device, "busy"), 40, 0);
	assert_true(isnan(latest(device, "busy.rcs")));

	rig_failure(&rig, "best", 40, "It crashed.");
	rig_answer(&rig, "other", 30, 0);
	rig_reading(&rig, GPUTOP_READING_TEMPERATURE, NULL, 54);
	rig_reading(&rig, GPUTOP_READING_BUSY, "rcs", 90);
	rig_round(&rig, 1, 0);
	assert_near(latest(device, "temperature"), 54, 0);
	assert_near(latest(device, "busy"), 90, 0);
	assert_string_equal(device->readings[GPUTOP_READING_POWER].problem, "best: It crashed.");
	rig_free(&rig);
}

TEST(a_late_sources_last_answer_stands_in_only_briefly)
{
	struct rig rig = rig_new();

	rig_answer(&rig, "slow", 1, 0);
	rig_reading(&rig, GPUTOP_READING_POWER, NULL, 15);
	rig_round(&rig, 1, 0);
	assert_near(latest(rig_round(&rig, 1, 1), "power"), 15, 0);
	assert_true(isnan(latest(rig_round(&rig, 1, 1), "power")));
	rig_free(&rig);
}

TEST(no_answer_stands_in_for_a_device_that_has_gone)
{
	struct rig rig = rig_new();

	rig_answer(&rig, "sysfs", 1, 0);
	rig_reading(&rig, GPUTOP_READING_POWER, NULL, 15);
	rig_round(&rig, 1, 0);
	rig_answer(&rig, "", 0, 0);
	gputop_report_unread_device(&rig.report, RIG_KEY, GPUTOP_DEVICE_LOST, "It is not listed.");
	assert_true(isnan(latest(rig_round(&rig, 1, 1), "power")));
	rig_free(&rig);
}

TEST(a_process_takes_each_field_from_its_best_source)
{
	struct rig rig = rig_new();
	const struct gputop_device_sample *sample;

	rig_answer(&rig, "sysman", 40, 10);
	gputop_report_process(&rig.report, &(struct gputop_process_use){ 7, NAN, 200, 5 });
	gputop_report_process(&rig.report, &(struct gputop_process_use){ 8, NAN, 200, 5 });
	rig_answer(&rig, "fdinfo", 20, 20);
	gputop_report_process(&rig.report, &(struct gputop_process_use){ 7, 30, 100, NAN });
	gputop_report_process(&rig.report, &(struct gputop_process_use){ 8, NAN, NAN, NAN,
									 .shares_client = true });
	sample = gputop_device_latest(rig_round(&rig, 1, 0));
	assert_int_equal(sample->use_count, 2);
	assert_near(sample->uses[0].busy_pct, 30, 0);
	assert_near(sample->uses[0].memory_bytes, 100, 0);
	assert_near(sample->uses[0].shared_bytes, 5, 0);
	assert_true(isnan(sample->uses[1].memory_bytes));
	rig_free(&rig);
}

static void
add_interval(struct rig *rig, double seconds, double watts, double threads)
{
	rig_answer(rig, "source", 1, 0);
	rig_reading(rig, GPUTOP_READING_POWER, NULL, watts);
	gputop_report_reading(&rig->report,
			      &(struct gputop_reading){ GPUTOP_READING_COUNTER, "Threads", threads,
							.is_amount = true });
	gputop_report_process(&rig->report, &(struct gputop_process_use){ 7, watts, NAN, NAN });
	rig_round(rig, seconds, 0);
}

static void
check_means(struct gputop_devices_summary *summary, double watts, double threads)
{
	const struct gputop_device_summary *device = summary->items;

	assert_near(device->readings[GPUTOP_READING_POWER].mean, watts, 1e-9);
	assert_near(device->processes[0].busy_pct, watts, 1e-9);
	assert_near(device->readings[gputop_device_find_reading(device->device, "Threads")].mean,
		    threads, 1e-6);
	assert_true(isnan(device->readings[GPUTOP_READING_BUSY].mean));
	gputop_devices_summary_free(summary);
}

static void
add_amount(struct rig *rig, const char *name, double value)
{
	gputop_report_reading(&rig->report, &(struct gputop_reading){ GPUTOP_READING_COUNTER, name,
								      value, .is_amount = true });
}

TEST(a_steady_rate_stays_steady_whatever_time_each_total_covers)
{
	static const double covered_s[] = { 0.9, 1.1, 0.5 };
	struct rig rig = rig_new();
	const struct gputop_device *device = NULL;
	struct gputop_devices_summary *summary;
	const struct gputop_reading_summary *readings;

	add_interval(&rig, 1, NAN, NAN);
	for (size_t i = 0; i < 3; i++) {
		rig_answer(&rig, "source", 1, 0);
		add_amount(&rig, "GpuTime", covered_s[i] * 1e9);
		add_amount(&rig, "Threads", covered_s[i] * 200);
		device = rig_round(&rig, 1, 0);
	}
	summary = gputop_devices_summarize(rig.session->devices, NULL);
	readings = summary->items->readings;
	assert_near(readings[gputop_device_find_reading(device, "Threads")].min, 200, 1e-6);
	assert_near(readings[gputop_device_find_reading(device, "Threads")].max, 200, 1e-6);
	assert_near(readings[gputop_device_find_reading(device, "GpuTime")].min, 0.5e9, 1);
	gputop_devices_summary_free(summary);
	rig_free(&rig);
}

TEST(means_are_weighted_by_time_and_leave_out_the_unknown)
{
	struct rig rig = rig_new();
	const struct gputop_devices *devices = rig.session->devices;
	struct gputop_range middle = { 2500 * GPUTOP_NS_PER_MS, 3500 * GPUTOP_NS_PER_MS };

	add_interval(&rig, 1, NAN, NAN);
	add_interval(&rig, 1, 10, 100);
	add_interval(&rig, 3, 50, 900);
	check_means(gputop_devices_summarize(devices, NULL), 40, 250);
	check_means(gputop_devices_summarize(devices, &GPUTOP_ALL_TIME), 40, 250);
	check_means(gputop_devices_summarize(devices, &middle), 30, 200);
	check_means(gputop_devices_summarize_latest(devices), 50, 900);
	rig_free(&rig);
}

TEST(totals_leave_out_the_warm_up_and_outlive_their_samples)
{
	struct rig rig = rig_new();

	rig.session->retention.frames = 160;
	rig.session->range.begin_ns = rig.time_ns + 2 * GPUTOP_NS_PER_S;
	for (int i = 0; i < 102; i++)
		add_interval(&rig, 1, i < 2 ? 1000 : i < 52 ? 10 : 30, 8);
	assert_in_range(rig.session->devices->items[0]->samples.count, 10, 20);
	check_means(gputop_devices_summarize(rig.session->devices, NULL), 20, 8);
	rig_free(&rig);
}

TEST(ended_processes_make_way_for_new_ones)
{
	struct rig rig = rig_new();
	const struct gputop_device *device = NULL;
	int32_t pid = 1;

	for (int round = 0; round < 45; round++) {
		rig_answer(&rig, "source", 1, 0);
		for (int i = 0; i < 100; i++, pid++)
			gputop_report_process(&rig.report, &(struct gputop_process_use){
								   pid, pid == 1 ? 90 : 1 });
		device = rig_round(&rig, 1, 0);
	}
	assert_int_equal(device->process_count, GPUTOP_MAX_DEVICE_PROCESSES);
	assert_int_equal(gputop_device_latest(device)->use_count, 100);
	assert_non_null(gputop_device_find_process(device, 1));
	rig_free(&rig);
}

TEST(nonsense_is_refused)
{
	struct rig rig = rig_new();
	char zeros[64] = "";

	assert_int_equal(gputop_feed_take(rig.feed, zeros, sizeof(zeros)), -EPROTO);
	rig_free(&rig);
}

static struct gputop_device *
add_twin(struct gputop_devices *devices, const char *key, const char *node, const char *uuid)
{
	struct gputop_device *device = gputop_devices_add(devices, key);

	gputop_properties_set(&device->info, GPUTOP_DEVICE_PCI_ID, "10DE:2330");
	gputop_properties_set(&device->info, GPUTOP_DEVICE_RENDER_NODE, node);
	gputop_properties_set(&device->info, GPUTOP_DEVICE_UUID, uuid);
	return device;
}

TEST(a_context_is_matched_only_when_that_is_certain)
{
	struct rig rig = rig_new();
	struct gputop_devices *devices = rig.session->devices;
	struct gputop_context *context = gputop_session_add_context(rig.session, 7, 1, 0);
	struct gputop_device *first = add_twin(devices, "a", "/dev/dri/renderD128", "00-aa"),
			     *second;

	gputop_context_set_info(context, GPUTOP_INFO_PCI_ID, "10DE:2330");
	assert_ptr_equal(gputop_devices_match(devices, context), first);
	second = add_twin(devices, "b", "/dev/dri/renderD129", "00-bb");
	assert_null(gputop_devices_match(devices, context));
	gputop_device_add_process(first, 7);
	assert_ptr_equal(gputop_devices_match(devices, context), first);
	gputop_context_set_info(context, GPUTOP_INFO_DEVICE_UUID, "00bb");
	assert_ptr_equal(gputop_devices_match(devices, context), second);
	gputop_context_set_info(context, GPUTOP_INFO_DEVICE_NODE, "/dev/dri/renderD128");
	assert_ptr_equal(gputop_devices_match(devices, context), first);
	gputop_context_set_info(context, GPUTOP_INFO_RENDERER, "llvmpipe (LLVM 15)");
	assert_null(gputop_devices_match(devices, context));
	rig_free(&rig);
}

static void
strained_round(struct rig *rig, double mhz, double thermal_pct, double used_mib)
{
	rig_answer(rig, "sysfs", 30, 0);
	gputop_report_info(&rig->report, GPUTOP_DEVICE_NAME, "Acme");
	rig_reading(rig, GPUTOP_READING_FREQUENCY, NULL, mhz);
	rig_reading(rig, GPUTOP_READING_THROTTLE, "power", 100);
	rig_reading(rig, GPUTOP_READING_THROTTLE, "thermal", thermal_pct);
	rig_reading(rig, GPUTOP_READING_MEMORY_TOTAL, NULL, 1000 << 20);
	rig_reading(rig, GPUTOP_READING_MEMORY_USED, NULL, used_mib * (1 << 20));
	rig_round(rig, 1, 0);
}

TEST(strain_is_what_coincides_with_a_range)
{
	static const char *const expected[] = {
		NULL,
		"the GPU was throttled (power, thermal), at 900 MHz instead of 1790",
		"the GPU's memory was full (990 of 1000 MiB)",
		"the GPU was throttled (power)",
	};
	struct rig rig = rig_new();
	struct gputop_context *context = gputop_session_add_context(rig.session, 7, 1, 0);
	int64_t ends_ns[3];

	gputop_context_set_info(context, GPUTOP_INFO_RENDERER, "Acme");
	for (int i = 0; i < 8; i++)
		strained_round(&rig, 1900, 0, 500);
	ends_ns[0] = rig.time_ns;
	strained_round(&rig, 900, 100, 500);
	ends_ns[1] = rig.time_ns;
	strained_round(&rig, 1900, 0, 990);
	ends_ns[2] = rig.time_ns;
	for (size_t i = 0; i < GPUTOP_COUNT(expected); i++) {
		char *text = gputop_devices_describe_strain(
			rig.session->devices, context,
			i < 3 ? (struct gputop_range){ ends_ns[i] - 50 * GPUTOP_NS_PER_MS,
						       ends_ns[i] - 1 }
			      : GPUTOP_ALL_TIME);

		assert_string_equal(text ? text : "nothing", expected[i] ? expected[i] : "nothing");
		free(text);
	}
	rig_free(&rig);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_reading_is_from_the_best_source_that_answers),
		cmocka_unit_test(a_late_sources_last_answer_stands_in_only_briefly),
		cmocka_unit_test(no_answer_stands_in_for_a_device_that_has_gone),
		cmocka_unit_test(a_process_takes_each_field_from_its_best_source),
		cmocka_unit_test(a_steady_rate_stays_steady_whatever_time_each_total_covers),
		cmocka_unit_test(means_are_weighted_by_time_and_leave_out_the_unknown),
		cmocka_unit_test(totals_leave_out_the_warm_up_and_outlive_their_samples),
		cmocka_unit_test(ended_processes_make_way_for_new_ones),
		cmocka_unit_test(strain_is_what_coincides_with_a_range),
		cmocka_unit_test(nonsense_is_refused),
		cmocka_unit_test(a_context_is_matched_only_when_that_is_certain),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
