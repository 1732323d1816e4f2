/* The plain-text report. */
#include "model/device/devices.h"
#include "tests/harness/unit.h"
#include "tests/tui/scene.h"
#include "tui/report/report.h"

#include <stdlib.h>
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
	assert_has(report, "Frame 10.1 ms 10.0 ms 10.0 ms 10.0 ms 10.0 ms 35.2 ms 43.0 ms");
	assert_has(report, "- frame 200: 43.0 ms, 33.0 ms of it in glLinkProgram");
	assert_has(report, "- frame 400: 30.0 ms, 21.0 ms of it blocked");
	assert_has(report, "shadows 2.00 ms ##");
	assert_has(report, "Draws 12 a frame");
	assert_has(report, "glBufferData upload 1200 60.0 ms 50.0 us 1.17 MiB");
	assert_has(report, "GPU Busy 75.0% 75.0% 75.0%");
	assert_lacks(report, "Experiments");
	assert_in_range(check_lines(report), 1, 50);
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
	assert_has(scene_report(&scene), "5.00 ms\n");
	assert_has(scene.text, "with vsync off, frames took 50% less time");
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

TEST(contexts_with_no_frames_take_little_room)
{
	struct scene scene = scene_new(false, 0);
	struct gputop_stream *stream = scene_add_context(&scene, "game", "");

	scene_add_context(&scene, "game", "");
	assert_has(scene_report(&scene), "context 1): no frames\n");
	assert_lacks(scene.text, "On screen");
	scene_add_frames(&scene, stream, 100);
	assert_lacks(scene_report(&scene), "Other contexts");
	scene_free(&scene);
}

TEST(it_says_how_to_leave_out_a_slow_start_up)
{
	struct scene scene = scene_new(false, 0);

	scene_add_frame_to(&scene, scene_add_stream(&scene, "game"))->frame_ns = GPUTOP_UNKNOWN;
	scene.extra_cpu_ns = 495 * GPUTOP_NS_PER_MS;
	scene_add_frames(&scene, scene.stream, 1);
	scene.extra_cpu_ns = 0;
	scene_add_frames(&scene, scene.stream, 100);
	assert_has(scene_report(&scene),
		   "its slow frames count here, unless you give --warmup 0.52");
	assert_has(scene.text, "of which 1 in start-up)");
	scene_free(&scene);
}

TEST(loading_does_not_count_as_gpu_time)
{
	struct scene scene = scene_new(false, 0);
	struct gputop_frame *first = scene_add_frame_to(&scene, scene_add_stream(&scene, "game"));

	first->frame_ns = GPUTOP_UNKNOWN;
	first->gpu_ns += 3 * GPUTOP_NS_PER_S;
	first->detail->passes[0].gpu_ns += 3 * GPUTOP_NS_PER_S;
	scene_add_frames(&scene, scene.stream, 100);
	assert_has(scene_report(&scene),
		   "GPU 9.50 ms 9.50 ms 9.50 ms 9.50 ms 9.50 ms 9.50 ms 9.50 ms");
	assert_has(scene.text, "scene 8.00 ms");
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
	assert_has(scene.text, "and 188 more");
	assert_in_range(check_lines(scene.text), 1, 64);
	scene_add_frames(&scene, scene_add_context(&scene, name, name), 700);
	assert_in_range(check_lines(scene_report(&scene)), 1, 100);
	scene_free(&scene);
}

TEST(the_largest_pass_is_never_cut)
{
	struct scene scene = scene_new(false, 100);
	struct gputop_context *context = scene.stream->context;
	struct gputop_frame *frame = scene_add_frame(&scene);
	uint32_t outer = GPUTOP_NONE;

	for (int i = 0; i < 32; i++) {
		char name[16];

		snprintf(name, sizeof(name), "pass %d", i);
		outer = gputop_context_add_pass(context, i == 31 ? outer : GPUTOP_NONE,
						gputop_context_add_name(context, name));
		*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){
			.pass = outer, .cpu_ns = 1000, .gpu_ns = i < 30 ? 1000 : 2 * GPUTOP_NS_PER_S
		};
	}
	gputop_session_commit(scene.session);
	assert_has(scene_report(&scene), "of frame time\n pass 30 ");
	assert_true(strstr(scene.text, "    pass 31 ") < strstr(scene.text, "  scene "));
	assert_has(scene.text, "and 11 more, smaller");
	scene_free(&scene);
}

TEST(every_figure_that_a_run_has_is_told)
{
	struct scene scene = scene_new(false, 0);
	struct gputop_stream *stream = scene_add_context(&scene, "game", "");

	for (int i = 0; i < 50; i++) {
		struct gputop_frame *frame = scene_add_frame(&scene);

		for (enum gputop_metric metric = GPUTOP_METRIC_GPU; metric < GPUTOP_METRIC_COUNT;
		     metric++)
			*gputop_frame_figure(frame, metric) =
				7 * (int64_t)gputop_metrics[metric].per_unit;
	}
	gputop_session_commit(stream->context->session);
	for (enum gputop_metric metric = GPUTOP_METRIC_GPU; metric < GPUTOP_METRIC_COUNT;
	     metric++) {
		char words[64];

		snprintf(words, sizeof(words), "%s 7", gputop_metrics[metric].label);
		assert_has(scene_report(&scene), words);
	}
	scene_free(&scene);
}

static FILE *
write_to(struct scene *scene)
{
	static size_t size;

	free(scene->text);
	return open_memstream(&scene->text, &size);
}

static const char *
brief(struct scene *scene, const char *capture)
{
	struct gputop_summary *summary = gputop_summarize_run(scene->session);
	FILE *out = write_to(scene);

	gputop_report_brief(summary, capture, out);
	fclose(out);
	gputop_summary_free(summary);
	return scene->text;
}

TEST(a_run_ends_with_a_screenful)
{
	struct scene scene = scene_new(false, 600);

	gputop_properties_set(&scene.session->devices->sources, "Level Zero", "Install a driver.");
	gputop_session_notice(scene.session, GPUTOP_TOPIC_DEVICES, "Install a driver.");
	assert_in_range(check_lines(brief(&scene, "my run.gputop")), 1, 20);
	assert_has(scene.text, "game (pid 42): 99.1 fps, GPU-bound, 2 hitches\n");
	assert_has(scene.text,
		   "- 1 shader hitch, frame 200: 43.0 ms, 33.0 ms of it in glLinkProgram");
	assert_has(scene.text, "- 1 wait hitch, frame 400");
	assert_has(scene.text, "- Pass scene takes 84% of the GPU time");
	assert_has(scene.text, "GPU none found");
	assert_lacks(scene.text, "Install");
	assert_string_equal(strstr(scene.text, "Next"),
			    "Next       gputop report 'my run.gputop'\n");
	assert_has(brief(&scene, NULL), "Next gputop -o run.gputop -- game --level 2\n");
	scene_free(&scene);
}

TEST(it_advises_no_option_that_is_on)
{
	struct scene scene = scene_new(false, 100);

	gputop_session_set(scene.session, GPUTOP_RUN_VERSION, "1");
	scene.extra_cpu_ns = 50 * GPUTOP_NS_PER_MS;
	scene_add_frames(&scene, scene.stream, 1);
	scene.extra_cpu_ns = 0;
	scene_add_frames(&scene, scene.stream, 50);
	assert_has(brief(&scene, "a"), "Stacks gputop --cpu");
	gputop_session_set(scene.session, GPUTOP_RUN_OPTIONS, "--cpu");
	assert_lacks(brief(&scene, "a"), "gputop --cpu");
	scene_free(&scene);
}

TEST(a_name_cannot_break_or_turn_a_line)
{
	struct scene scene = scene_new(false, 0);

	scene_add_frames(&scene,
			 scene_add_context(&scene,
					   "a\nb\033c\xe2\x80\xae"
					   "d",
					   ""),
			 100);
	assert_has(scene_report(&scene), "a?b?c?d (pid 42): 100 fps");
	scene_free(&scene);
}

TEST(one_frame_is_told_in_full)
{
	struct scene scene = scene_new(false, 600);
	struct gputop_frame *frame = gputop_stream_frame(scene.stream, 199);
	uint32_t water = gputop_context_add_shader(scene.stream->context, 1, "water");
	uint32_t call = gputop_context_add_name(scene.stream->context, "glDrawArrays");
	FILE *out = write_to(&scene);

	*gputop_frame_add_draw(frame) =
		(struct gputop_frame_draw){ call, GPUTOP_NONE, GPUTOP_NONE, 3, 1000 };
	*gputop_frame_add_draw(frame) =
		(struct gputop_frame_draw){ call, GPUTOP_NONE, water, 600, 4000000 };
	gputop_report_frame(scene.stream, frame, out);
	fclose(out);
	assert_has(scene.text, "game (pid 42): frame 200 took 43.0 ms, and ended at 2.033 s");
	assert_has(scene.text, "33.0 ms of it in glLinkProgram");
	assert_has(scene.text, "Counts draws 12");
	assert_has(scene.text, "GPU\n glDrawArrays water 600 4.00 ms\n glDrawArrays 3 1.00 us");
	assert_has(scene.text, "shadows 500 us 2.00 ms");
	assert_has(scene.text, "GPU Busy 75.0%");
	check_lines(scene.text);
	scene_free(&scene);
}

static void
add_slow_frames(struct scene *scene, int count, int64_t extra_ms)
{
	scene->extra_cpu_ns = extra_ms * GPUTOP_NS_PER_MS;
	scene_add_frames(scene, scene->stream, count);
	scene->extra_cpu_ns = 0;
}

TEST(a_stretch_and_a_pattern_are_one_finding_each)
{
	struct scene stretch = scene_new(false, 99), pattern = scene_new(false, 20);

	add_slow_frames(&stretch, 15, 190);
	add_slow_frames(&stretch, 50, 0);
	assert_has(brief(&stretch, NULL), "1 slow stretch, frames 100 to 114: 3.00 s at 5 fps");
	assert_has(scene_open(&stretch, "Hitches"), "100 0.99 s 3.00 s stretch cpu");
	assert_has(scene_press(&stretch, "\n..."), "Frame 103,");
	assert_has(stretch.text, "Hitch at frames 100 to 114");
	for (int i = 0; i < 15; i++) {
		add_slow_frames(&pattern, 1, 30);
		add_slow_frames(&pattern, 9, 0);
	}
	assert_has(brief(&pattern, NULL), "- A hitch every 10 frames (15 times)");
	assert_has(scene_report(&pattern), "a recurring hitch");
	assert_lacks(pattern.text, "- frame ");
	assert_has(scene_open(&pattern, "Hitches"), "40.0 ms 15 times cpu");
	scene_free(&stretch);
	scene_free(&pattern);
}

TEST(shaders_are_listed_costliest_first)
{
	struct scene scene = scene_new(false, 0);
	struct gputop_context *context = scene_add_context(&scene, "game", "")->context;
	uint32_t sky = gputop_context_add_shader(context, 1, "sky");
	uint32_t water = gputop_context_add_shader(context, 2, "water");

	for (int i = 0; i < 100; i++) {
		struct gputop_frame *frame = scene_add_frame(&scene);

		*gputop_frame_add_shader(frame) =
			(struct gputop_frame_shader){ sky, GPUTOP_NONE, 2, 1900000 };
		*gputop_frame_add_shader(frame) =
			(struct gputop_frame_shader){ water, GPUTOP_NONE, 10, 7600000 };
		frame->detail->shader_frames = 1;
		frame->detail->shaders_are_sampled = true;
	}
	gputop_session_commit(scene.session);
	assert_has(brief(&scene, NULL),
		   "Shader water takes 80% of the GPU time: 7.60 ms in 10 draws");
	assert_has(scene_report(&scene), "in passes\n water 10 ~7.60 ms");
	assert_has(scene.text, "~ estimated from samples");
	assert_has(scene_open(&scene, "Shaders"), "sky 2 ~1.90 ms");
	assert_has(scene.text, "--shader-source keeps");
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
		cmocka_unit_test(contexts_with_no_frames_take_little_room),
		cmocka_unit_test(loading_does_not_count_as_gpu_time),
		cmocka_unit_test(it_says_how_to_leave_out_a_slow_start_up),
		cmocka_unit_test(the_largest_pass_is_never_cut),
		cmocka_unit_test(every_figure_that_a_run_has_is_told),
		cmocka_unit_test(a_run_ends_with_a_screenful),
		cmocka_unit_test(it_advises_no_option_that_is_on),
		cmocka_unit_test(a_name_cannot_break_or_turn_a_line),
		cmocka_unit_test(one_frame_is_told_in_full),
		cmocka_unit_test(a_stretch_and_a_pattern_are_one_finding_each),
		cmocka_unit_test(shaders_are_listed_costliest_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
