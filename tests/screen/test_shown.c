/* The display figures, and the overlay's picture. */
#include "model/frames/display.h"
#include "tests/core/script.h"
#include "tui/overlay/picture.h"

#include <stdlib.h>
#include <string.h>

TEST(even_frames_can_be_shown_unevenly)
{
	/* Frames 2 to 6 end at 10, 20, ... ms, and their swaps take 2 ms. */
	const int64_t shown_ns[] = { MS(16), GPUTOP_UNKNOWN, MS(48), MS(64), MS(80) };
	struct script script = script_begin("GPU", &gputop_retain_all);

	script_add(&script, 7, FRAME(.cpu = 8, .swap = 2));
	for (size_t i = 0; i < GPUTOP_COUNT(shown_ns); i++)
		gputop_display_report(script.stream, i + 1, shown_ns[i]);
	gputop_display_set_refresh(script.context, 16e6);

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->frames, 6); /* the last two may yet be reported */
	assert_int_equal(summary->dropped, 1);
	assert_near(summary->metrics[GPUTOP_METRIC_DISPLAY].max, 32, 0);
	assert_near(summary->metrics[GPUTOP_METRIC_DISPLAY].mean, 64.0 / 3, 1e-9);
	assert_near(summary->metrics[GPUTOP_METRIC_DISPLAY_LATENCY].mean, (8 + 20 + 26 + 32) / 4.0,
		    1e-9);
	assert_string_equal(gputop_context_info(script.context, GPUTOP_INFO_REFRESH_MILLIHERTZ, ""),
			    "62500");

	script.session->end_ns = MS(400);
	script.session->read_ns = MS(100);
	assert_int_equal(script_summarize(&script)->frames, 6);
	script.session->read_ns = MS(400);
	assert_int_equal(script_summarize(&script)->frames, 8);
	script_end(&script);
}

TEST(a_swapchain_follows_frames_that_were_never_shown)
{
	struct gputop_serials serials = { .has_swapchains = true };

	assert_int_equal(gputop_serials_take(&serials, 41), 41);
	serials.frames_before_swapchain = 45;
	assert_int_equal(gputop_serials_take(&serials, 42), 42);
	assert_int_equal(gputop_serials_take(&serials, 1), 46);
	assert_true(gputop_serials_take(&serials, 43) == GPUTOP_UNKNOWN);
	for (uint32_t serial = 2; serial <= 50; serial++)
		assert_int_equal(gputop_serials_take(&serials, serial), 45 + serial);

	/* While a window is resized, each frame has a swapchain of its own. */
	for (int frame = 96; frame <= 98; frame++) {
		serials.frames_before_swapchain = frame - 1;
		assert_int_equal(gputop_serials_take(&serials, 1), frame);
	}
}

TEST(the_picture_grows_with_the_window_and_stays_in_its_memory)
{
	static const uint16_t sizes[][3] = { { 300, 300, 224 },
					     { 1280, 720, 448 },
					     { 1920, 1080, 672 },
					     { 3840, 2160, 1120 },
					     { 65535, 65535, 1120 } };
	struct gputop_overlay *overlay = malloc(sizeof(*overlay));
	struct script script = script_begin("GPU", &gputop_retain_all);
	char hitch[1000] = { 0 };

	memset(hitch, 0xE9, sizeof(hitch) - 1);
	script_add(&script, 100, FRAME(.cpu = 10));
	for (size_t i = 0; i < GPUTOP_COUNT(sizes); i++) {
		struct gputop_stream_summary summary = *script_summarize(&script);

		summary.width = sizes[i][0];
		summary.height = sizes[i][1];
		gputop_overlay_draw(overlay, &summary, hitch, 0);
		assert_int_equal(overlay->width, sizes[i][2]);
		assert_int_equal(overlay->pixels[overlay->width * overlay->height * 4 - 1], 255);
	}
	free(overlay);
	script_end(&script);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(even_frames_can_be_shown_unevenly),
		cmocka_unit_test(a_swapchain_follows_frames_that_were_never_shown),
		cmocka_unit_test(the_picture_grows_with_the_window_and_stays_in_its_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
