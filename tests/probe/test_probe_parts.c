/* The parts of the probe that need no GL. */
#include "query/gl/quirks.h"
#include "tests/harness/unit.h"
#include "wrapper/core/budget.h"
#include "wrapper/core/cpu_clock.h"
#include "wrapper/core/gpu_clock.h"
#include "wrapper/core/program.h"
#include "wrapper/core/spin.h"
#include "wrapper/core/ticks.h"
#include "wrapper/gl/bytes.h"
#include "wrapper/gl/message_filter.h"

#include <math.h>
#include <string.h>

#define S GPUTOP_NS_PER_S
#define MS GPUTOP_NS_PER_MS
#define US GPUTOP_NS_PER_US

/* A GPU's clock that runs 100 ppm fast. */
static uint64_t
fast_clock(int64_t cpu_ns, int bits)
{
	return (uint64_t)(777 * S + cpu_ns + cpu_ns / 10000) & UINT64_MAX >> (64 - bits);
}

/* Reading it takes 20 us, and happens anywhere in that time. */
static void
read_slowly(struct gputop_gpu_clock *clock, int64_t cpu_ns, uint64_t *seed)
{
	int64_t off_ns = (int64_t)(next_random(seed) % (20 * US)) - 10 * US;

	gputop_gpu_clock_add_reading(
		clock, (struct gputop_clock_reading){ fast_clock(cpu_ns + off_ns, clock->bits),
						      cpu_ns, 10 * US });
}

TEST(drift_and_wraps_stay_within_the_readings_error)
{
	static const int widths[] = { 30, 32, 36, 64 };
	uint64_t seed = 1;

	for (size_t i = 0; i < GPUTOP_COUNT(widths); i++) {
		struct gputop_gpu_clock clock = { widths[i] };

		read_slowly(&clock, 0, &seed);
		for (int64_t now_ns = S; now_ns < 3600 * S; now_ns += 10 * S) {
			int64_t later_ns = now_ns + 10 * S - MS;

			read_slowly(&clock, now_ns, &seed);
			/* Uncorrected, the error would be a millisecond by now. */
			assert_near(gputop_gpu_clock_convert(&clock,
							     fast_clock(later_ns, clock.bits),
							     later_ns + 16 * MS),
				    later_ns, now_ns > 60 * S ? 15 * US : 220 * US);
		}
	}
}

TEST(a_clock_that_jumps_starts_again)
{
	struct gputop_gpu_clock clock = { 64 };

	assert_int_equal(gputop_gpu_clock_convert(&clock, 5, 5), GPUTOP_UNKNOWN);
	gputop_gpu_clock_add_reading(&clock, (struct gputop_clock_reading){ 100 * S, S, US });
	gputop_gpu_clock_add_reading(&clock, (struct gputop_clock_reading){ 101 * S, 11 * S, US });
	assert_int_equal(gputop_gpu_clock_convert(&clock, 102 * S, 12 * S), 12 * S);
	assert_int_equal(gputop_gpu_clock_convert(&clock, 9999 * S, 12 * S), GPUTOP_UNKNOWN);
}

TEST(an_interrupted_reading_is_ignored)
{
	struct gputop_gpu_clock clock = { 64 };

	gputop_gpu_clock_add_reading(&clock, (struct gputop_clock_reading){ S, S, US });
	gputop_gpu_clock_add_reading(
		&clock, (struct gputop_clock_reading){ 2 * S, 2 * S + 4 * MS, 5 * MS });
	assert_int_equal(gputop_gpu_clock_convert(&clock, 3 * S, 3 * S), 3 * S);
}

struct readings {
	int64_t before, after, missed_long_frames;
};

/* Every 37th frame is 20 ms longer. */
static struct readings
count_readings(int64_t frame_ns, int64_t frames, bool has_long_frames)
{
	struct gputop_cpu_clock clock = { 0 };
	struct readings readings = { 0 };
	int64_t now_ns = S;

	for (int64_t frame = 1; frame <= frames; frame++) {
		bool is_long = has_long_frames && frame % 37 == 0;
		int64_t length_ns = frame_ns + (is_long ? 20 * MS : 0);
		bool before = gputop_cpu_clock_wants_before(&clock, now_ns += length_ns, length_ns);

		readings.before += before;
		readings.after += gputop_cpu_clock_wants_after(&clock);
		readings.missed_long_frames += is_long && !before;
	}
	return readings;
}

TEST(cpu_readings_keep_to_the_budget)
{
	for (int64_t frame_ns = 5 * US; frame_ns < 40 * MS; frame_ns *= 2) {
		struct readings readings = count_readings(frame_ns, 100000, false);
		int64_t budget = frame_ns < MS ? 100000 * frame_ns / MS : 100000;

		/* The first frame's, and one that is not yet paid for. */
		assert_true(readings.before + readings.after <= budget + 2);
		assert_true(readings.before > budget / 2);
		assert_true(readings.after >= readings.before / 17);
		assert_int_equal(count_readings(frame_ns, 10000, true).missed_long_frames, 0);
	}
}

TEST(image_sizes)
{
	assert_int_equal(gputop_image_bytes(GL_RGBA, GL_FLOAT, 3, 5, 7), 3 * 5 * 7 * 16);
	assert_int_equal(gputop_image_bytes(GL_BGR, GL_UNSIGNED_BYTE, 3, 5, 1), 45);
	assert_int_equal(gputop_image_bytes(GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, 2, 2, 1), 16);
	assert_int_equal(gputop_image_bytes(GL_RGBA, GL_FLOAT, 0, 5, 1), 0);
	assert_int_equal(gputop_image_bytes(GL_RGBA, 0x1234, 1, 1, 1), GPUTOP_UNKNOWN);
	assert_int_equal(gputop_image_bytes(GL_RGBA, GL_FLOAT, -1, -1, 1), GPUTOP_UNKNOWN);
	assert_int_equal(gputop_image_bytes(GL_RGBA, GL_FLOAT, INT32_MAX, INT32_MAX, INT32_MAX),
			 GPUTOP_UNKNOWN);
}

TEST(toggling_a_filter_does_not_fill_it)
{
	static struct gputop_message_filter filter = { GL_DEBUG_TYPE_PERFORMANCE };
	struct gputop_filter_rule rule = { GL_DEBUG_SOURCE_API, GL_DONT_CARE };
	GLuint muted = 1, toggled = 2;

	gputop_message_filter_control(&filter, rule, GL_DEBUG_TYPE_PERFORMANCE, 1, &muted);
	for (int i = 0; i < 10000; i++) {
		rule.is_enabled = i % 2;
		gputop_message_filter_control(&filter, rule, GL_DEBUG_TYPE_PERFORMANCE, 1,
					      &toggled);
	}
	assert_false(
		gputop_message_filter_allows(&filter, rule.source, muted, GL_DEBUG_SEVERITY_HIGH));
	assert_true(
		gputop_message_filter_allows(&filter, rule.source, toggled, GL_DEBUG_SEVERITY_LOW));
}

/* Plays frames of `frame_ns` with 20 passes of 100 groups each. Returns the most that one timed. */
static int
play_groups(struct gputop_budget *budget, int64_t frame_ns, int frames, int64_t weights[2000])
{
	struct gputop_usage usage = { .draws = 2000 };
	int most = 0;

	gputop_budget_start(budget, GPUTOP_DETAIL_AUTO);
	budget->stamp = (struct gputop_price){ 3, { 500, 500, 500 } };
	budget->clock = (struct gputop_price){ 3, { 25, 25, 25 } };
	budget->step = (struct gputop_price){ 3, { 1, 1, 1 } };
	budget->next_calibration_ns = INT64_MAX;
	for (int frame = 1; frame <= frames; frame++) {
		int timed = 0;

		for (int i = 0; i < 2000; i++) {
			if (i % 100 == 0) {
				assert_false(gputop_slice_skips(&budget->passes[0]));
				assert_int_equal(gputop_slice_take(&budget->passes[0]), 1);
			}
			if (gputop_slice_skips(&budget->passes[1]))
				continue;
			weights[i] += gputop_slice_take(&budget->passes[1]);
			timed++;
		}
		usage.frames++;
		usage.stamps += 20 + (uint64_t)timed;
		if (gputop_budget_is_due(budget, frame * frame_ns, 20 + (uint32_t)timed, 2000))
			gputop_budget_plan(budget, frame * frame_ns, usage);
		if (frame > 4 && timed > most)
			most = timed;
	}
	return most;
}

static double
sum_of(const int64_t *weights, int count)
{
	int64_t sum = 0;

	for (int i = 0; i < count; i++)
		sum += weights[i];
	return (double)sum;
}

TEST(a_slice_stays_small_and_comes_to_every_pass)
{
	static struct gputop_budget budget;
	static int64_t weights[2000];
	const int frames = 20000;

	/* 1% of 16 ms pays for fewer than 160 timestamps. */
	assert_in_range(play_groups(&budget, 16 * GPUTOP_NS_PER_MS, frames, weights), 1, 80);
	for (int i = 0; i < 2000; i++)
		assert_true(weights[i] > 4);
	for (int pass = 0; pass < 20; pass++)
		assert_near(sum_of(&weights[100L * pass], 100) / frames, 100, 3);
}

TEST(a_short_run_samples_every_part_of_the_frame)
{
	static struct gputop_budget budget;
	static int64_t weights[2000];
	const int frames = 200;

	/* These frame times lead to strides all over the range, some of them close to 2000. */
	for (int64_t frame_ns = GPUTOP_NS_PER_MS / 2; frame_ns < 4 * GPUTOP_NS_PER_MS;
	     frame_ns += frame_ns / 50) {
		memset(&budget, 0, sizeof(budget));
		memset(weights, 0, sizeof(weights));
		play_groups(&budget, frame_ns, frames, weights);
		for (int quarter = 0; quarter < 4; quarter++)
			assert_near(sum_of(&weights[500L * quarter], 500) / frames, 500, 50);
	}
}

TEST(the_cost_of_the_first_frames_is_not_told_of_later_ones)
{
	static struct gputop_budget first, later;
	static int64_t weights[2000];

	play_groups(&first, GPUTOP_NS_PER_MS, 4, weights);
	play_groups(&later, GPUTOP_NS_PER_MS, 5, weights);
	assert_true(first.cost_ns > 2000 * 500);
	assert_true(later.cost_ns < first.cost_ns / 4);
}

TEST(a_burst_of_draws_does_not_wait_for_the_next_plan)
{
	static struct gputop_budget budget;
	static int64_t weights[2000];

	play_groups(&budget, GPUTOP_NS_PER_MS, 100, weights);
	assert_false(gputop_budget_is_due(&budget, 0, 20, 2500));
	assert_true(gputop_budget_is_due(&budget, 0, 20, 20000));
}

TEST(a_long_frame_affords_every_pass)
{
	static struct gputop_budget budget;
	static int64_t weights[2000];

	assert_int_equal(play_groups(&budget, 100 * GPUTOP_NS_PER_S, 10, weights), 2000);
	assert_int_equal(weights[1234], 10);
}

TEST(a_wait_that_burns_the_cpu_is_told_from_one_that_sleeps)
{
	struct gputop_spin spin = { 0 };
	int64_t begin_ns = gputop_now_ns();

	gputop_spin_begin(&spin, begin_ns);
	int64_t until_ns = gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) + 5 * GPUTOP_NS_PER_MS;
	while (gputop_clock_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns)
		continue;
	nanosleep(&(struct timespec){ .tv_nsec = 20 * GPUTOP_NS_PER_MS }, NULL);
	gputop_spin_end(&spin, (struct gputop_interval){ begin_ns, gputop_now_ns() });
	assert_in_range(spin.frame_ns, 5 * GPUTOP_NS_PER_MS, 20 * GPUTOP_NS_PER_MS);
	assert_false(spin.is_unknown);
}

TEST(ticks_take_their_place_between_two_readings)
{
	const struct gputop_ticks_reading first = { INT64_C(1) << 60, 5 * S };
	const struct gputop_ticks_reading last = { first.ticks + 32 * MS, 5 * S + 16 * MS };
	const struct gputop_ticks_reading resumed = { 100, 6 * S };

	assert_int_equal(gputop_ticks_to_ns(first, gputop_ticks_length_ns(first, last),
					    first.ticks + 6 * MS),
			 5 * S + 3 * MS);
	assert_true(isnan(gputop_ticks_length_ns(first, resumed)));
}

TEST(ticks_of_either_kind_follow_the_clock)
{
	for (int are_cycles = 0; are_cycles <= gputop_ticks_can_be_cycles(); are_cycles++) {
		int64_t ticks = gputop_ticks(are_cycles);
		struct gputop_ticks_reading first = gputop_ticks_read_both(are_cycles);

		nanosleep(&(struct timespec){ .tv_nsec = 2 * MS }, NULL);

		struct gputop_ticks_reading last = gputop_ticks_read_both(are_cycles);
		assert_true(ticks <= first.ticks && last.ns - first.ns >= 2 * MS);
		assert_true(are_cycles ? gputop_ticks_length_ns(first, last) > 0
				       : gputop_ticks_length_ns(first, last) == 1);
	}
}

TEST(program_names)
{
	assert_string_equal(gputop_program_name_in((char[]){ "/opt/My Game/big game" }),
			    "big game");
	assert_string_equal(gputop_program_name_in((char[]){ "C:\\Games\\game.exe" }), "game.exe");
	assert_string_equal(gputop_program_name_in((char[]){ "/lib/chromium --data=/a/b" }),
			    "chromium");
}

TEST(a_quirk_keeps_to_its_driver)
{
	assert_int_equal(gputop_quirks_of("Mesa", "zink Vulkan 1.3(Apple M1 (G13G B1))"), 0);
	assert_int_equal(gputop_quirks_of("NVIDIA Corporation", "NVIDIA H100"),
			 GPUTOP_QUIRK_FREE_POLLS);
	assert_int_equal(gputop_quirks_of("Intel", "Mesa Intel(R) HD Graphics 4600 (HSW GT2)"),
			 GPUTOP_QUIRK_36_BITS);
	assert_int_equal(gputop_quirks_of(NULL, NULL), 0);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(drift_and_wraps_stay_within_the_readings_error),
		cmocka_unit_test(a_clock_that_jumps_starts_again),
		cmocka_unit_test(an_interrupted_reading_is_ignored),
		cmocka_unit_test(cpu_readings_keep_to_the_budget),
		cmocka_unit_test(image_sizes),
		cmocka_unit_test(a_slice_stays_small_and_comes_to_every_pass),
		cmocka_unit_test(a_short_run_samples_every_part_of_the_frame),
		cmocka_unit_test(the_cost_of_the_first_frames_is_not_told_of_later_ones),
		cmocka_unit_test(a_burst_of_draws_does_not_wait_for_the_next_plan),
		cmocka_unit_test(a_long_frame_affords_every_pass),
		cmocka_unit_test(a_wait_that_burns_the_cpu_is_told_from_one_that_sleeps),
		cmocka_unit_test(ticks_take_their_place_between_two_readings),
		cmocka_unit_test(ticks_of_either_kind_follow_the_clock),
		cmocka_unit_test(program_names),
		cmocka_unit_test(a_quirk_keeps_to_its_driver),
		cmocka_unit_test(toggling_a_filter_does_not_fill_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
