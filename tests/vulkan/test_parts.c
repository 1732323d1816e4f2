/* The parts of the layer whose cases no driver here can make: overlapping queues, short counters.
 */
#include "query/vulkan/clock.h"
#include "tests/harness/unit.h"
#include "util/clock.h"
#include "wrapper/vulkan/lock.h"
#include "wrapper/vulkan/map.h"
#include "wrapper/vulkan/spans.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

static struct gputop_vk_spans spans;

static void
add(int64_t begin_ns, int64_t end_ns)
{
	gputop_vk_spans_add(&spans, (struct gputop_vk_span){ begin_ns, end_ns, begin_ns + 1000 });
}

static void
the_union_counts_each_busy_moment_once(void **state)
{
	unsigned seed = 1;

	(void)state;
	for (int round = 0; round < 200; round++) {
		bool is_busy[300] = { 0 };
		int64_t busy_ns = 0, first_ns = INT64_MAX;

		gputop_vk_spans_clear(&spans);
		for (int i = 0; i <= round % 12; i++) {
			int begin = rand_r(&seed) % 250, end = begin + rand_r(&seed) % 50;

			add(begin - 100, end - 100);
			first_ns = begin < first_ns ? begin : first_ns;
			for (; begin < end; is_busy[begin++] = true)
				busy_ns += !is_busy[begin];
		}
		gputop_vk_spans_total(&spans);
		assert_int_equal(spans.total_ns, busy_ns);
		assert_int_equal(spans.total_shown_ns, first_ns + 900);
	}
}

static void
a_frame_can_have_more_spans_than_are_kept(void **state)
{
	(void)state;
	gputop_vk_spans_clear(&spans);
	for (int64_t i = 0; i < 2000; i++) {
		add(10 * i, 10 * i + 4);
		add(10 * i + 2, 10 * i + 6);
	}
	gputop_vk_spans_total(&spans);
	assert_int_equal(spans.total_ns, 2000 * 6);
}

/* An H200 has a queue family whose timestamps have 32 bits, which wrap every 4.3 seconds. */
static void
short_and_long_counters_share_a_time_line(void **state)
{
	struct gputop_vk_clock clock = { .tick_ns = 1, .bits = 64 };
	const uint64_t start = UINT64_C(0x1234fffffff0);

	(void)state;
	assert_int_equal(gputop_vk_clock_device_ns(&clock, start, 64, 0), 0);
	for (int64_t time_ns = 100; time_ns < 60 * GPUTOP_NS_PER_S; time_ns += 7 * GPUTOP_NS_PER_S)
		assert_int_equal(gputop_vk_clock_device_ns(&clock, (uint32_t)(start + time_ns), 32,
							   time_ns - GPUTOP_NS_PER_MS),
				 time_ns);
}

static void
lengths_survive_a_wrap(void **state)
{
	const struct gputop_vk_clock intel = { .tick_ns = 83.333336f };
	const uint64_t last = (UINT64_C(1) << 36) - 1;

	(void)state;
	assert_int_equal(gputop_vk_clock_between_ns(&intel, last, 11999, 36), GPUTOP_NS_PER_MS);
	assert_true(gputop_vk_clock_between_ns(&intel, 5, 4, 36) < 0);
	assert_true(gputop_vk_clock_between_ns(&intel, 0, INT64_MAX, 64) < 0);
}

static void
the_map_finds_what_was_added_and_not_removed(void **state)
{
	static struct gputop_vk_map map;

	(void)state;
	for (uintptr_t key = 1; key <= 30000; key++)
		assert_true(gputop_vk_map_add(&map, key * 64, (void *)key));
	for (uintptr_t key = 1; key <= 30000; key += 2) {
		assert_ptr_equal(gputop_vk_map_remove(&map, key * 64), (void *)key);
		assert_true(gputop_vk_map_add(&map, key * 64 + 8, (void *)key));
	}
	for (uintptr_t key = 1; key <= 30000; key++) {
		assert_ptr_equal(gputop_vk_map_find(&map, key * 64 + key % 2 * 8), (void *)key);
		assert_null(gputop_vk_map_find(&map, key * 64 + 8 - key % 2 * 8));
	}
	gputop_vk_map_free(&map, NULL);
}

#define TURNS 50

static atomic_int mutex;

static void *
count_turns(void *total)
{
	for (int i = 0; i < TURNS; i++) {
		gputop_vk_mutex_lock(&mutex);
		int before = *(int *)total;
		sched_yield();
		*(int *)total = before + 1;
		gputop_vk_mutex_unlock(&mutex);
	}
	return NULL;
}

static void
the_mutex_admits_one_thread_and_wakes_the_rest(void **state)
{
	pthread_t threads[8];
	int total = 0;

	(void)state;
	for (size_t i = 0; i < GPUTOP_COUNT(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, count_turns, &total), 0);
	for (size_t i = 0; i < GPUTOP_COUNT(threads); i++)
		pthread_join(threads[i], NULL);
	assert_int_equal(total, TURNS * GPUTOP_COUNT(threads));
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_union_counts_each_busy_moment_once),
		cmocka_unit_test(a_frame_can_have_more_spans_than_are_kept),
		cmocka_unit_test(short_and_long_counters_share_a_time_line),
		cmocka_unit_test(lengths_survive_a_wrap),
		cmocka_unit_test(the_map_finds_what_was_added_and_not_removed),
		cmocka_unit_test(the_mutex_admits_one_thread_and_wakes_the_rest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
