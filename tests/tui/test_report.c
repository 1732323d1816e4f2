/* The plain-text report. */
#include "tests/harness/unit.h"
#include "tests/tui/scene.h"
#include "tui/report/report.h"

#include <string.h>

/* Returns how many lines there are. */
static int
check_lines(const char *report)
{
	int count = 0;

	for (; *report; report = strchr(report, '\n') + 1, count++) {
		char line[1024];

		snprintf(line, sizeof(line), "%.*s", (int)strcspn(report, "\n"), report);
		assert_in_range(gputop_text_columns(line), 0, GPUTOP_REPORT_COLUMNS);
		assert_null(strpbrk(line, "\033\a\r\t"));
	}
	return count;
}

TEST(it_leads_with_the_answer)
{
	static const char first[] = "game (pid 42): 99.1 fps, GPU-bound, 2 hitches\n  Evidence ";
	struct scene scene = scene_new(false, 600);
	const char *report = scene_report(&scene);

	assert_memory_equal(report, first, strlen(first));
	assert_has(report, "Renderer Test GPU; EGL, 640x480");
	assert_has(report, "Frames 600 in 6.05 s; 1% low 53.1 fps");
	assert_has(report, "Frame 10.1 ms 10.0 ms 10.0 ms 10.0 ms 10.0 ms 43.0 ms");
	assert_has(report, "- frame 200: 43.0 ms, 33.0 ms of it in glLinkProgram");
	assert_has(report, "- frame 400: 30.0 ms, 21.0 ms of it blocked");
	assert_has(report, "shadows 2.00 ms ##");
	assert_has(report, "Draws 12 a frame");
	assert_has(report, "glBufferData upload 1200 60.0 ms 50.0 us 1.17 MiB");
	assert_has(report, "GPU Busy 75.0% 75.0% 75.0%");
	assert_lacks(report, "Experiments");
	assert_in_range(check_lines(report), 1, 45);
	scene_free(&scene);
}

TEST(it_tells_of_experiments_messages_and_notices)
{
	struct scene scene = scene_new(false, 100);
	char text[] = "Recompiling a shader";

	scene.experiments = GPUTOP_EXPERIMENT_NO_VSYNC;
	scene_add_frames(&scene, scene.stream, 50);
	gputop_context_add_message(scene.stream->context,
				   &(struct gputop_message){ text, 0x8250, 0, 3, 4, 9 });
	gputop_context_set_info(scene.stream->context, GPUTOP_INFO_RENDERER, "llvmpipe");
	gputop_session_notice(scene.session, GPUTOP_TOPIC_DEVICES, "No GPU was found.");
	assert_has(scene_report(&scene), "5.00 ms -50.0%\n");
	assert_has(scene.text, "- performance, 3 times in frames 4-9: Recompiling a shader");
	assert_has(scene.text, "GPU* ");
	assert_has(scene.text, "* unreliable");
	assert_has(scene.text, "Notices\n - No GPU was found.");
	scene_free(&scene);
}

TEST(unknown_is_not_zero)
{
	struct scene scene = scene_new(false, 0);
	struct gputop_stream *stream = scene_add_context(&scene, "log", "");

	for (int i = 1; i <= 100; i++)
		gputop_stream_add_frame(stream, i + (i > 50) * 5, SCENE_START_NS + i * 20000000LL)
			->frame_ns = 20000000;
	gputop_session_commit(scene.session);
	assert_has(scene_report(&scene), "50 fps, limit unknown");
	assert_has(scene.text, "GPU n/a n/a");
	assert_has(scene.text, "Lost 5 ");
	assert_lacks(scene.text, "Draws");
	scene_free(&scene);
}

TEST(two_contexts_are_both_told)
{
	struct scene scene = scene_new(false, 100);

	scene_add_frames(&scene, scene_add_context(&scene, "editor", ""), 150);
	scene_report(&scene);
	assert_ptr_equal(strstr(scene.text, "editor (pid 42, context 2): 100 fps"), scene.text);
	assert_has(scene.text, "game (pid 42, context 1): 100 fps");
	scene_free(&scene);
}

TEST(it_stays_short_and_safe_with_many_odd_contexts)
{
	char name[400] = "\033[2J\r\t";
	struct scene scene = scene_new(false, 600);

	for (size_t at = strlen(name); at + 4 < sizeof(name); at += 3)
		memcpy(name + at, "本", 4);
	for (int i = 0; i < 300; i++)
		scene_add_frames(&scene, scene_add_context(&scene, name, name),
				 i == 7 ? 500 : i % 3);
	assert_has(scene_report(&scene), "game (pid 42, context 1): 99.1 fps");
	assert_has(scene.text, "Other contexts");
	assert_has(scene.text, "and 288 more");
	assert_in_range(check_lines(scene.text), 1, 60);
	scene_add_frames(&scene, scene_add_context(&scene, name, name), 700);
	assert_in_range(check_lines(scene_report(&scene)), 1, 100);
	scene_free(&scene);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_leads_with_the_answer),
		cmocka_unit_test(it_tells_of_experiments_messages_and_notices),
		cmocka_unit_test(unknown_is_not_zero),
		cmocka_unit_test(two_contexts_are_both_told),
		cmocka_unit_test(it_stays_short_and_safe_with_many_odd_contexts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
