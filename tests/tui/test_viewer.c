/* The viewer, without a terminal. */
#include "model/marks/marks.h"
#include "protocol/channel.h"
#include "tests/harness/unit.h"
#include "tests/tui/scene.h"
#include "tui/kit/keys.h"

#include <string.h>

TEST(the_overview_leads_with_the_answer)
{
	struct scene scene = scene_new(false, 600);
	const char *screen = scene_look(&scene, 80, 24);

	assert_has(screen, "game (pid 42) on Test GPU");
	assert_has(screen, "99.1 fps GPU-bound 1% low 53.1 fps 2 hitches");
	assert_has(screen, "The GPU works for");
	assert_has(screen, "43.0 ms shader");
	assert_has(screen, "30.0 ms wait");
	assert_has(screen, "Frame 10.1 ms 10.0 ms 10.0 ms 43.0 ms");
	assert_has(screen, "GPU 9.50 ms");
	assert_lacks(screen, "unreliable");
	assert_lacks(screen, "Tune");
	assert_lacks(screen, "Output");
	assert_has(scene_look(&scene, 160, 50), "Slowest in view: frame 200, at 2.033 s");
	gputop_context_set_info(scene.stream->context, GPUTOP_INFO_RENDERER, "llvmpipe (LLVM 15)");
	assert_has(scene_look(&scene, 80, 24), "* unreliable");
	assert_has(scene_look(&scene, 160, 50), "* unreliable");
	scene_free(&scene);
}

TEST(a_selected_frame_is_broken_down)
{
	struct scene scene = scene_new(false, 600);
	const char *screen = scene_key(&scene, GPUTOP_KEY_LEFT);

	assert_has(screen, "Hitch at frame 200: 43.0 ms, 33.0 ms of it in glLinkProgram");
	assert_has(screen, "took 43.0 ms neighbours 10.0 ms draws 12");
	assert_has(screen, "81.4%");
	assert_has(screen, "glLinkProgram 1 33.0 ms");
	assert_has(screen, "shadows 500 us 2.00 ms");
	assert_has(scene_press(&scene, "."), "Frame 201, at 2.043 s");
	assert_lacks(scene.text, "Hitch at");
	assert_has(scene_press(&scene, "n"), "frame 400: 30.0 ms, 21.0 ms of it blocked");
	assert_has(scene_press(&scene, "n"), "Frame 400,");
	assert_has(scene_press(&scene, "N,"), "Frame 199,");
	scene_press(&scene, "++++++");
	assert_has(scene_key(&scene, GPUTOP_KEY_LEFT), "Frame 198,");
	assert_lacks(scene_key(&scene, GPUTOP_KEY_ESCAPE), "Frame 198,");
	scene_free(&scene);
}

TEST(a_hitch_leads_to_its_frame)
{
	struct scene scene = scene_new(false, 600);

	assert_has(scene_open(&scene, "Hitches"), "2 hitches, whole run: 1 shader, 1 wait");
	assert_has(scene.text, "200 1.99 s 43.0 ms spike shader glLinkProgram");
	scene_key(&scene, GPUTOP_KEY_DOWN);
	assert_has(scene_key(&scene, GPUTOP_KEY_ENTER), "Overview<");
	assert_has(scene.text, "Frame 400, at 4.053 s");
	scene_free(&scene);
}

TEST(a_hitch_outlives_its_frame)
{
	struct scene scene = scene_new(true, 600);

	scene.session->retention.frames = 100;
	scene_add_frames(&scene, scene.stream, 600);
	assert_has(scene_open(&scene, "Hitches"), "33.0 ms of it in glLinkProgram");
	assert_has(scene.text, "has left memory");
	scene_free(&scene);
}

TEST(a_range_filters_every_table)
{
	struct scene scene = scene_new(false, 600);

	/* From frame 399 to frame 402. */
	assert_has(scene_press(&scene, "nn,v...v"), "Frame time, 4.023 s to 4.073 s");
	assert_has(scene.text, "ZOOMED");
	assert_has(scene.text, "66.7 fps");
	assert_has(scene_open(&scene, "Hitches"), "1 hitch, 4.023 s to 4.073 s: 1 wait");
	assert_has(scene_open(&scene, "Calls"), "glBufferData upload 8 400 us");
	assert_lacks(scene.text, "glLinkProgram");
	assert_has(scene_press(&scene, "+"), "4.035 s to 4.061 s");
	assert_has(scene_press(&scene, "u"), "4.023 s to 4.073 s");
	assert_has(scene_press(&scene, "]"), "to 4.086 s");
	assert_has(scene_press(&scene, "u"), "whole run");
	assert_has(scene.text, "glBufferData upload 1200 60.0 ms");
	assert_has(scene_press(&scene, "+++0"), "whole run");
	assert_has(scene_press(&scene, "+++---"), "whole run");
	assert_lacks(scene.text, "ZOOMED");
	scene_free(&scene);
}

TEST(a_narrowed_run_is_not_called_whole)
{
	struct scene scene = scene_new(false, 0);

	scene.session->range.begin_ns = SCENE_START_NS + 3 * GPUTOP_NS_PER_S;
	scene_add_frames(&scene, scene_add_context(&scene, "game", ""), 600);
	assert_has(scene_look(&scene, 80, 24), "Frame time, 3.000 s to 6.053 s");
	assert_has(scene_press(&scene, "NN"), "Frame 400,");
	assert_has(scene_open(&scene, "Hitches"), "1 hitch, 3.000 s to 6.053 s: 1 wait");
	assert_has(scene_press(&scene, "++++++++++++++++++++"), "4.052990 s to 4.053010 s");
	assert_has(scene_report(&scene), "Reported from 3.000 s to 6.053 s");
	scene.session->range.begin_ns = SCENE_START_NS + 20 * GPUTOP_NS_PER_S;
	assert_has(scene_report(&scene), "from 20.000 s on, which is after the run's end");
	scene_free(&scene);
}

TEST(passes_are_a_tree_with_shares)
{
	struct scene scene = scene_new(false, 100);
	const char *screen = scene_open(&scene, "Passes");

	assert_has(screen, "\nscene 8.00 ms");
	assert_has(screen, "84.2%");
	assert_non_null(strstr(screen, "\n  shadows"));
	assert_has(screen, "21.1%");
	assert_has(scene_key(&scene, GPUTOP_KEY_DOWN), "GPU time of scene/shadows");
	scene_free(&scene);
}

TEST(loading_is_no_share_of_frame_time)
{
	struct scene scene = scene_new(false, 0);
	struct gputop_stream *stream = scene_add_context(&scene, "game", "");
	struct gputop_frame *first = gputop_stream_add_frame(stream, 1, SCENE_START_NS);

	first->draws = 0;
	*gputop_frame_add_call(first) = (struct gputop_frame_call){
		.name = gputop_context_add_name(stream->context, "glBufferData"),
		.call_class = GPUTOP_CALL_UPLOAD,
		.count = 1,
		.total_ns = 3 * GPUTOP_NS_PER_S,
	};
	scene_add_frames(&scene, stream, 100);
	scene_open(&scene, "Calls");
	assert_has(scene_look(&scene, 120, 24), "glBufferData upload 201 3.01 s");
	assert_has(scene.text, " 1.0%");
	scene_free(&scene);
}

TEST(pause_holds_the_view)
{
	struct scene scene = scene_new(true, 100);

	assert_has(scene_look(&scene, 80, 24), "100 fps");
	assert_has(scene_press(&scene, "p"), "PAUSED");
	scene_add_frames(&scene, scene.stream, 200);
	assert_lacks(scene_look(&scene, 80, 24), "43.0 ms");
	assert_has(scene_press(&scene, "p"), "43.0 ms");
	scene_press(&scene, "p");
	scene.session->retention.frames = 100;
	for (int i = 0; i < 20; i++)
		scene_add_frames(&scene, scene.stream, 300);
	assert_has(scene_press(&scene, "n"), "glLinkProgram 1 33.0 ms");
	assert_in_range(scene.stream->frames.count, 300, 1000);
	scene_press(&scene, "p");
	assert_true(gputop_stream_frame(scene.stream, 0)->number > 5000);
	scene_free(&scene);
}

TEST(a_column_that_was_drawn_while_it_filled_shows_its_later_frames)
{
	struct scene scene = scene_new(true, 180);

	for (int frame = 181; frame < 230; frame++) {
		scene_add_frames(&scene, scene.stream, 1);
		scene_look(&scene, 160, 50);
		check_text(scene.text, "Slowest in view: frame 200,", frame >= 200, __FILE__,
			   __LINE__);
	}
	assert_has(scene.text, "43.0 ms shader");
	scene_free(&scene);
}

TEST(a_hung_program_has_no_frame_rate)
{
	struct scene scene = scene_new(true, 100);

	scene.session->end_ns += 4 * GPUTOP_NS_PER_S;
	assert_has(scene_look(&scene, 80, 24), "\n0 fps no frame for 4.00 s");
	/* One that is merely slow keeps its rate. */
	gputop_stream_add_frame(scene.stream, 101, scene.session->end_ns)->frame_ns =
		4 * GPUTOP_NS_PER_S;
	scene.session->end_ns += 3 * GPUTOP_NS_PER_S;
	assert_lacks(scene_look(&scene, 80, 24), "no frame for");
	assert_lacks(scene.text, "\n0 fps");
	scene_free(&scene);
}

TEST(counters_run_while_their_tab_is_open)
{
	struct scene scene = scene_new(true, 100);
	const struct gputop_controls *controls = &scene.stream->context->controls;

	scene_open(&scene, "Calls");
	assert_int_equal(controls->counter_set, GPUTOP_CONTROL_UNSET);
	assert_has(scene_open(&scene, "Counters"), "GPU Busy 75.0%");
	assert_has(scene.text, "Time spent working.");
	assert_int_equal(controls->counter_set, 1);
	assert_has(scene_press(&scene, ">"), "pipeline (set 1 of 2)");
	assert_int_equal(controls->counter_set, 0);
	assert_has(scene_press(&scene, "m"), "basic GL_INTEL_performance_query has run");
	scene_key(&scene, GPUTOP_KEY_DOWN);
	scene_key(&scene, GPUTOP_KEY_ENTER);
	assert_int_equal(controls->counter_set, 1);
	scene_open(&scene, "Overview");
	assert_int_equal(controls->counter_set, GPUTOP_CONTROL_UNSET);
	scene_free(&scene);
}

TEST(an_experiment_shows_its_effect)
{
	struct scene scene = scene_new(true, 100);
	const struct gputop_controls *controls = &scene.stream->context->controls;

	scene_open(&scene, "Tune");
	assert_has(scene_press(&scene, "sy"), "[x] vsync off (the program's frames have not");
	assert_int_equal(controls->experiments,
			 GPUTOP_EXPERIMENT_SCISSOR | GPUTOP_EXPERIMENT_NO_VSYNC);
	scene_press(&scene, "y");
	assert_int_equal(controls->experiments, GPUTOP_EXPERIMENT_SCISSOR);
	scene.experiments = GPUTOP_EXPERIMENT_SCISSOR;
	scene_add_frames(&scene, scene.stream, 50);
	assert_has(scene_press(&scene, "0"), "5.00 ms 950 us -90.0%");
	assert_has(scene.text, "frames took 50% less time");
	assert_has(scene.text, "EXPERIMENT");
	scene_free(&scene);
}

TEST(messages_and_notices_are_where_they_belong)
{
	struct scene scene = scene_new(false, 100);
	char text[] = "Stalling on a busy buffer";
	struct gputop_message message = {
		text, 0x8250, 0, 1, 7, 7, SCENE_START_NS + 65000000, SCENE_START_NS + 65000000
	};

	gputop_context_add_message(scene.stream->context, &message);
	gputop_context_add_message(scene.stream->context, &message);
	gputop_session_notice(scene.session, GPUTOP_TOPIC_COUNTERS,
			      "Set perf_stream_paranoid to 0.");
	gputop_session_notice(scene.session, GPUTOP_TOPIC_GPU_TIME, "No timer queries.");
	assert_has(scene_look(&scene, 80, 24), "No timer queries.");
	assert_lacks(scene.text, "paranoid");
	assert_has(scene_open(&scene, "Counters"), "paranoid");
	assert_has(scene_open(&scene, "Log"), "performance 2 7 Stalling on a busy buffer");
	assert_has(scene_key(&scene, GPUTOP_KEY_ENTER), "Frame 7,");
	scene_free(&scene);
}

TEST(the_view_finds_the_context_that_draws)
{
	struct scene scene = scene_new(true, 0);
	struct gputop_stream *second;

	assert_has(scene_look(&scene, 80, 24), "Waiting for a program");
	scene_add_context(&scene, "probe", "");
	assert_has(scene_look(&scene, 80, 24), "has not ended a frame");
	second = scene_add_context(&scene, "game", "");
	scene_add_context(&scene, "loader", "");
	scene_add_frames(&scene, second, 50);
	assert_has(scene_look(&scene, 80, 24), "gputop game (pid 42, context 2)");
	assert_has(scene_press(&scene, "c"), "gputop loader");
	assert_has(scene_press(&scene, "c"), "gputop probe");
	assert_has(scene_press(&scene, "CC"), "gputop game");
	scene_free(&scene);
}

TEST(output_follows_until_it_is_scrolled)
{
	struct scene scene = scene_new(true, 10);
	char line[16];

	for (int i = 1; i <= 100; i++)
		gputop_session_add_output(scene.session, line,
					  snprintf(line, sizeof(line), "line %d.", i));
	assert_has(scene_open(&scene, "Output"), "line 100.");
	assert_has(scene_key(&scene, GPUTOP_KEY_HOME), "line 1.");
	gputop_session_add_output(scene.session, "latest", 6);
	assert_has(scene_look(&scene, 80, 24), "line 1.");
	assert_has(scene_key(&scene, GPUTOP_KEY_END), "latest");
	scene_free(&scene);
}

/* Under the sanitizers, this finds any draw outside the canvas and any use of a forgotten context.
 */
TEST(any_keys_at_any_size_show_no_control_characters)
{
	static const char hostile[] = "\033[31m\a\r\n\xc2\x9b%s日本\u0301";
	static const char letters[] = "\t\t\t\n\033 cCp+++--[]u0v,.nNwMDsrm<>y?/123456789";
	uint64_t seed = 1;

	for (int live = 0; live < 2; live++) {
		struct scene scene = scene_new(live, 450);

		scene.session->retention.contexts = 3;
		gputop_session_notice(scene.session, GPUTOP_TOPIC_RUN, "%s", hostile);
		gputop_session_add_output(scene.session, hostile, strlen(hostile));
		for (int step = 0; step < 2500; step++) {
			uint64_t bits = next_random(&seed);
			int most = bits & 1 ? 12 : 130;
			const char *screen =
				scene_look(&scene, 1 + (int)(next_random(&seed) % most),
					   1 + (int)(next_random(&seed) % (most / 2)));

			assert_null(strpbrk(screen, "\033\a\r"));
			assert_null(strstr(screen, "\xc2\x9b"));
			if (step % 250 == 0) {
				struct gputop_stream *stream =
					scene_add_context(&scene, hostile, hostile);

				stream->context->ended = true;
				scene_add_frames(&scene, stream, step / 10);
			}
			gputop_viewer_key(scene.viewer,
					  bits & 6 ? letters[(bits >> 8) % strlen(letters)]
						   : GPUTOP_KEY_UP + (int)((bits >> 8) % 9));
		}
		scene_free(&scene);
	}
}

TEST(a_tab_keeps_its_digit)
{
	struct scene live = scene_new(true, 100), file = scene_new(false, 100);

	gputop_session_notice(live.session, GPUTOP_TOPIC_RUN, "A notice");
	gputop_session_notice(file.session, GPUTOP_TOPIC_RUN, "A notice");
	assert_has(scene_press(&live, "9"), "6 Tune 8 Devices 9 Log<");
	assert_has(scene_press(&file, "9"), "9 Log<");
	assert_has(scene_press(&file, "6"), "Tab 6 has nothing to show");
	assert_has(scene_press(&file, "4"), "4 Calls<");
	assert_has(scene_press(&file, "4"), "Counters<");
	assert_has(scene_press(&file, "4"), "4 Calls<");
	assert_has(scene_look(&live, 46, 24), "1Over 2Hitc 3Pass 4Call+ 6Tune 8Devi 9Log<");
	scene_free(&live);
	scene_free(&file);
}

TEST(a_search_selects_the_rows_that_match)
{
	struct scene scene = scene_new(false, 100);

	scene_open(&scene, "Passes");
	assert_has(scene_press(&scene, "/PO"), "GPU time of post");
	assert_has(scene_press(&scene, "q1"), "Search: POq1_ (no match)");
	assert_has(scene_press(&scene, "\x7f\x7f\x7f"), "GPU time of post");
	assert_has(scene_press(&scene, "\x7fo"), "GPU time of post");
	assert_has(scene_key(&scene, GPUTOP_KEY_DOWN), "GPU time of scene/shadows");
	assert_has(scene_press(&scene, "\n1"), "Overview<");
	scene_free(&scene);
}

static const char *
point(struct scene *scene, enum gputop_mouse action, int x, int y)
{
	return scene_key(scene, gputop_pointer_key((struct gputop_pointer){ action, x, y }));
}

TEST(the_mouse_picks_frames_ranges_tabs_and_rows)
{
	struct scene scene = scene_new(false, 600);

	/* 71 columns cover 6.053 s, after 9 for the scale. */
	assert_has(point(&scene, GPUTOP_MOUSE_PRESS, 9 + 23, 8), "Frame 200, at 2.033 s");
	assert_has(point(&scene, GPUTOP_MOUSE_RELEASE, 9 + 49, 8),
		   "Frame time, 1.961 s to 4.263 s");
	assert_has(point(&scene, GPUTOP_MOUSE_PRESS, 16, 1), "Hitches<");
	assert_has(point(&scene, GPUTOP_MOUSE_PRESS, 3, 5), "Hitch at frame 400");
	assert_has(point(&scene, GPUTOP_MOUSE_WHEEL_UP, 3, 5), "Hitch at frame 200");
	/* The title "Frame" sorts, largest first. */
	assert_has(point(&scene, GPUTOP_MOUSE_PRESS, 3, 3), "Hitch at frame 400");
	scene_free(&scene);
}

TEST(a_mark_shows_on_the_time_axis)
{
	struct scene scene = scene_new(true, 300);

	gputop_marks_add(scene.session->marks, GPUTOP_MARK_PROGRAM,
			 SCENE_START_NS + GPUTOP_NS_PER_S, "boss", 4);
	assert_has(scene_look(&scene, 80, 24), "^boss");
	assert_has(scene_report(&scene), "Marks\n - 1.000 s: boss");
	assert_has(scene_press(&scene, "M"), "as \"mark 1\"");
	assert_int_equal(scene.session->marks->series[GPUTOP_MARK_USER].count, 1);
	scene_free(&scene);
}

TEST(a_key_times_every_draw_and_opens_that_frame)
{
	struct scene scene = scene_new(true, 100);
	struct gputop_context *context = scene.stream->context;

	scene_open(&scene, "Calls");
	scene_press(&scene, "D");
	assert_int_equal(context->controls.draw_requests, 1);
	*gputop_frame_add_draw(scene_add_frame(&scene)) = (struct gputop_frame_draw){
		gputop_context_add_name(context, "glDrawArrays"), GPUTOP_NONE,
		gputop_context_add_shader(context, 1, "water"), 600, 4000000
	};
	scene_add_frames(&scene, scene.stream, 5);
	assert_has(scene_look(&scene, 160, 50), "Frame 101,");
	assert_has(scene.text, "water");
	scene_free(&scene);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_overview_leads_with_the_answer),
		cmocka_unit_test(a_selected_frame_is_broken_down),
		cmocka_unit_test(a_hitch_leads_to_its_frame),
		cmocka_unit_test(a_hitch_outlives_its_frame),
		cmocka_unit_test(a_range_filters_every_table),
		cmocka_unit_test(a_narrowed_run_is_not_called_whole),
		cmocka_unit_test(passes_are_a_tree_with_shares),
		cmocka_unit_test(loading_is_no_share_of_frame_time),
		cmocka_unit_test(pause_holds_the_view),
		cmocka_unit_test(a_column_that_was_drawn_while_it_filled_shows_its_later_frames),
		cmocka_unit_test(a_hung_program_has_no_frame_rate),
		cmocka_unit_test(counters_run_while_their_tab_is_open),
		cmocka_unit_test(an_experiment_shows_its_effect),
		cmocka_unit_test(messages_and_notices_are_where_they_belong),
		cmocka_unit_test(the_view_finds_the_context_that_draws),
		cmocka_unit_test(output_follows_until_it_is_scrolled),
		cmocka_unit_test(any_keys_at_any_size_show_no_control_characters),
		cmocka_unit_test(a_tab_keeps_its_digit),
		cmocka_unit_test(a_search_selects_the_rows_that_match),
		cmocka_unit_test(the_mouse_picks_frames_ranges_tabs_and_rows),
		cmocka_unit_test(a_mark_shows_on_the_time_axis),
		cmocka_unit_test(a_key_times_every_draw_and_opens_that_frame),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
