/* This program plays IGT's library, so that its structures can be changed and damaged. */
#include "query/device/intel/oa/igt.h"
#include "query/device/intel/oa/metrics.h"
#include "tests/harness/unit.h"

#include <errno.h>
#include <string.h>

#define DEVICE_ID 0x9a49

static struct igt_device device;
static struct igt_i915_set set;
static struct igt_old_counter old_counters[2];
static struct igt_new_counter new_counters[3];

static uint64_t
read_clocks(__attribute__((unused)) const void *unused_device, const void *own_set,
	    const uint64_t *deltas)
{
	return own_set == &set ? deltas[1] : 0;
}

static double
read_busy(__attribute__((unused)) const void *unused_device,
	  __attribute__((unused)) const void *unused_set, const uint64_t *deltas)
{
	return 100.0 * (double)deltas[2] / (double)deltas[1];
}

static bool
is_fused_off(__attribute__((unused)) const void *unused_device)
{
	return false;
}

static void
free_nothing(__attribute__((unused)) void *unused_device)
{
}

static void
build(bool new_layout)
{
	static const uint32_t registers[] = { 0x9888, 1 };

	old_counters[0] = (struct igt_old_counter){ { &set, "Clocks", "Clocks", "Cycles." },
						    { IGT_UINT64, 0, 10, NULL, read_clocks } };
	old_counters[1] = (struct igt_old_counter){ { &set, "Busy", "Busy", "Load." },
						    { IGT_FLOAT, 0, 7, NULL, read_busy } };
	for (size_t i = 0; i < 3; i++)
		new_counters[i] = (struct igt_new_counter){ old_counters[i > 0].head, "GPU",
							    i == 1 ? is_fused_off : NULL,
							    old_counters[i > 0].tail };
	set = (struct igt_i915_set){
		.head = { "A set", "Set", "01234567-0123-0123-0123-0123456789ab",
			  new_layout ? (void *)new_counters : old_counters, new_layout ? 3 : 2, 0,
			  10, 256 },
		.tail = { .mux = { registers, 1 }, .link = { &device.sets, &device.sets } },
	};
	device = (struct igt_device){
		.sets = { &set.tail.link, &set.tail.link },
		.info = { .device_id = DEVICE_ID, .timestamp_hz = 12000000 },
	};
}

/* Returns the number of sets, or the error. */
static int
try_reading(bool is_xe)
{
	struct gputop_oa_metrics metrics = { &device, free_nothing };
	int status = gputop_oa_metrics_read(&metrics, is_xe, DEVICE_ID);
	int count = (int)metrics.set_count;

	gputop_oa_metrics_free(&metrics);
	return status < 0 ? status : count;
}

TEST(both_layouts_are_read)
{
	for (int new_layout = 0; new_layout < 2; new_layout++) {
		struct gputop_oa_metrics metrics = { &device, free_nothing };
		struct gputop_oa_deltas deltas = { { 12, 1000, 750 } };

		build(new_layout);
		assert_int_equal(gputop_oa_metrics_read(&metrics, false, DEVICE_ID), 0);
		assert_int_equal(metrics.sets[0].counter_count, 2);

		const struct gputop_oa_counter *clocks = &metrics.sets[0].counters[0];
		const struct gputop_oa_counter *busy = &metrics.sets[0].counters[1];
		assert_true(clocks->is_amount && !busy->is_amount);
		assert_string_equal(busy->unit, "%");
		assert_near(
			gputop_oa_evaluate(&metrics, metrics.sets, clocks, clocks->read, &deltas),
			1000, 0);
		assert_near(gputop_oa_evaluate(&metrics, metrics.sets, busy, busy->read, &deltas),
			    75, 0);
		gputop_oa_metrics_free(&metrics);
	}
}

TEST(a_set_in_an_unknown_format_is_left_out)
{
	build(true);
	set.head.format = 99;
	assert_int_equal(try_reading(false), 0);
}

TEST(another_layout_is_refused)
{
	build(true);
	assert_int_equal(try_reading(true), -EPROTO);
	set.tail.link.next = &set.tail.link;
	assert_int_equal(try_reading(false), -EPROTO);

	build(true);
	new_counters[2].tail.read = (void *)"not code";
	assert_int_equal(try_reading(false), -EPROTO);

	build(true);
	device.info.graphics_version = device.info.device_id--;
	assert_int_equal(try_reading(false), -EPROTO);
}

TEST(no_stray_word_crashes)
{
	const struct {
		void *start;
		size_t size;
	} parts[] = { { &device, sizeof(device) },
		      { &set, sizeof(set) },
		      { old_counters, sizeof(old_counters) },
		      { new_counters, sizeof(new_counters) } };
	uint64_t seed = 7;
	int refused = 0;

	for (int round = 0; round < 2000; round++) {
		size_t part = next_random(&seed) % 4;
		size_t offset = next_random(&seed) % (parts[part].size / 8) * 8;
		uint64_t word = round % 3 ? next_random(&seed) : next_random(&seed) % 4;

		build(round % 2);
		memcpy((char *)parts[part].start + offset, &word, sizeof(word));
		refused += try_reading(false) == -EPROTO;
	}
	assert_in_range(refused, 300, 1900);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_layouts_are_read),
		cmocka_unit_test(a_set_in_an_unknown_format_is_left_out),
		cmocka_unit_test(another_layout_is_refused),
		cmocka_unit_test(no_stray_word_crashes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
