#include "tests/harness/unit.h"

#include "web/api/tracks.h"

#define ITEMS 5000

static double
number_at(const json_t *row, size_t column)
{
	return json_number_value(json_array_get(row, column));
}

static struct gputop_timeline
timeline_of(int64_t width)
{
	static const struct gputop_session session;
	const int64_t length_ns = ITEMS * GPUTOP_NS_PER_MS + 1;

	return (struct gputop_timeline){
		&session, NULL, { 0, length_ns }, length_ns / width + 1, json_array()
	};
}

static void
check_plot(int64_t width, uint64_t *seed)
{
	struct gputop_timeline timeline = timeline_of(width);
	struct gputop_track_plot plot = gputop_plot_begin(&timeline, 1);
	size_t index, next = 0;
	json_t *points, *point;
	double values[ITEMS];

	for (int64_t i = 0; i < ITEMS; i++) {
		values[i] = (double)(next_random(seed) % 100000) - 20000;
		gputop_plot_add(&plot, i * GPUTOP_NS_PER_MS, (i + 1) * GPUTOP_NS_PER_MS, values[i],
				NULL);
	}
	gputop_plot_end(&plot, GPUTOP_TRACKS_METRICS, "test", "", json_object());
	points = json_object_get(json_array_get(timeline.tracks, 0), "points");
	assert_in_range(json_array_size(points), 1, width + 1);
	json_array_foreach(points, index, point) {
		size_t first = next, end = (size_t)llround(number_at(point, 1) * 1000);
		double min = INFINITY, max = -INFINITY, sum = 0;

		assert_near(number_at(point, 0) * 1000, first, 1e-6);
		for (; next < end; next++) {
			min = fmin(min, values[next]);
			max = fmax(max, values[next]);
			sum += values[next];
		}
		assert_near(number_at(point, 2), min, 0);
		assert_near(number_at(point, 3), sum / (double)(end - first), 0.1);
		assert_near(number_at(point, 4), max, 0);
	}
	assert_int_equal(next, ITEMS);
	json_decref(timeline.tracks);
}

TEST(points_cover_every_value_once_and_keep_the_extremes)
{
	uint64_t seed = 1;

	for (int round = 0; round < 30; round++)
		check_plot((int64_t)(next_random(&seed) % GPUTOP_MAX_TIMELINE_WIDTH) + 1, &seed);
}

TEST(merged_slices_keep_their_total_and_the_longest_name)
{
	struct gputop_timeline timeline = timeline_of(100);
	struct gputop_lane lane = gputop_lane_begin(&timeline);
	double count = 0, busy_ms = 0;
	json_t *track, *slice;
	size_t index;

	for (int64_t i = 0; i < ITEMS; i++)
		gputop_lane_add_span(&lane, 0, i == 1234 ? "long" : "short", i * GPUTOP_NS_PER_MS,
				     i == 1234 ? 900000 : 100000);
	gputop_lane_add_span(&lane, 0, "unknown", GPUTOP_UNKNOWN, 1);
	gputop_lane_end(&lane, GPUTOP_TRACKS_CALLS, "test", json_object());
	track = json_array_get(timeline.tracks, 0);
	json_array_foreach(json_object_get(track, "slices"), index, slice) {
		count += number_at(slice, 4);
		busy_ms += number_at(slice, 5);
	}
	assert_in_range(index, 1, 100);
	assert_near(count, ITEMS, 0);
	assert_near(busy_ms, (ITEMS - 1) * 0.1 + 0.9, 1e-6);
	assert_string_equal(json_string_value(json_array_get(json_object_get(track, "names"), 1)),
			    "long");
	json_decref(timeline.tracks);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(points_cover_every_value_once_and_keep_the_extremes),
		cmocka_unit_test(merged_slices_keep_their_total_and_the_longest_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
