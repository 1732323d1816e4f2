/* The device tabs survive any size, any keys and any data. */
#include "tests/device/rig.h"
#include "tests/harness/unit.h"
#include "tui/device/figures.h"
#include "tui/device/tabs.h"
#include "util/clock.h"

#include <stdio.h>
#include <stdlib.h>

static void
add_random_round(struct rig *rig, uint64_t *seed)
{
	static const double values[] = { 0, 1, 55, 100, 1e300, -3, NAN, INFINITY };
	static const char *const labels[] = { NULL, "a", "\033[2J", "\xe6\xbc\xa2\xff", "fan1" };

	rig_answer(rig, "source", 1, 1);
	for (uint64_t device = next_random(seed) % 12; device-- > 0;) {
		gputop_report_device(&rig->report, (char[]){ (char)('a' + device), '\0' },
				     next_random(seed) % GPUTOP_DEVICE_STATE_COUNT);
		gputop_report_set(&rig->report, labels[1 + next_random(seed) % 4], "words");
		for (int i = 0; i < 12; i++) {
			double value = values[next_random(seed) % GPUTOP_COUNT(values)];

			rig_reading(rig, next_random(seed) % GPUTOP_READING_KIND_COUNT,
				    labels[next_random(seed) % GPUTOP_COUNT(labels)], value);
			gputop_report_process(
				&rig->report,
				&(struct gputop_process_use){ (int32_t)(next_random(seed) % 9),
							      value, value, value });
		}
	}
	rig_round(rig, 1, 0);
}

TEST(random_use)
{
	static const struct gputop_tab *const tabs[] = { &gputop_devices_tab, &gputop_processes_tab,
							 &gputop_system_tab };
	static const int keys[] = { 'd',
				    'i',
				    's',
				    'r',
				    '/',
				    'm',
				    '<',
				    '>',
				    '1',
				    GPUTOP_KEY_ENTER,
				    GPUTOP_KEY_ESCAPE,
				    GPUTOP_KEY_BACKSPACE,
				    GPUTOP_KEY_DOWN,
				    GPUTOP_KEY_END };
	uint64_t seed = 5;

	for (size_t i = 0; i < GPUTOP_COUNT(tabs); i++) {
		struct rig rig = rig_new();
		struct gputop_view view = { rig.session, .cursor_ns = GPUTOP_UNKNOWN,
					    .anchor_ns = GPUTOP_UNKNOWN };
		struct gputop_canvas canvas = { 0 };
		void *memory = calloc(1, tabs[i]->state_size);
		int drawn = 0;

		for (int step = 0; step < 600; step++) {
			struct gputop_area area =
				gputop_canvas_reset(&canvas, (int)(next_random(&seed) % 140),
						    (int)(next_random(&seed) % 60));

			if (step % 20 == 5)
				add_random_round(&rig, &seed);
			view.range =
				(struct gputop_range){ 0, rig.time_ns - step % 3 * GPUTOP_NS_PER_S +
								  1 };
			view.paused = step % 2;
			gputop_device_strip.draw(&view, area);
			if (!tabs[i]->available(&view))
				continue;
			tabs[i]->draw(&view, memory, area);
			tabs[i]->key(&view, memory, keys[next_random(&seed) % GPUTOP_COUNT(keys)]);
			drawn++;
		}
		assert_true(drawn > 500);
		gputop_canvas_free(&canvas);
		free(memory);
		rig_free(&rig);
	}
}

static double
power_shown(const struct gputop_view *view)
{
	struct gputop_devices_summary *summary = gputop_device_figures(view);
	double watts = summary->items[0].readings[GPUTOP_READING_POWER].mean;

	gputop_devices_summary_free(summary);
	return watts;
}

TEST(figures_follow_the_pause_the_cursor_and_the_zoom)
{
	struct rig rig = rig_new();
	struct gputop_view view = { rig.session, .cursor_ns = GPUTOP_UNKNOWN };

	/* These end at 2, 3, 4 and 5 s. */
	for (int watts = 10; watts <= 40; watts += 10) {
		rig_answer(&rig, "source", 1, 1);
		rig_reading(&rig, GPUTOP_READING_POWER, NULL, watts);
		rig_round(&rig, 1, 0);
	}
	view.range = (struct gputop_range){ 0, 4500 * GPUTOP_NS_PER_MS };
	assert_near(power_shown(&view), 40, 0);
	view.paused = true;
	assert_near(power_shown(&view), 30, 0);
	gputop_view_zoom_to(&view,
			    (struct gputop_range){ 2 * GPUTOP_NS_PER_S, 4 * GPUTOP_NS_PER_S });
	assert_near(power_shown(&view), 25, 1e-9);
	view.cursor_ns = 2500 * GPUTOP_NS_PER_MS;
	assert_near(power_shown(&view), 20, 0);
	rig_free(&rig);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_use),
		cmocka_unit_test(figures_follow_the_pause_the_cursor_and_the_zoom),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
