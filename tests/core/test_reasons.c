/* Hitches and verdicts. */
#include "tests/core/script.h"

#include <stdlib.h>
#include <string.h>

static const struct scripted_frame calm = { .cpu = 3, .wait = 1, .swap = 4, .gpu = 2 };

/* Plants `before` and `odd` as frames 21 and 22. `words` is NULL if there should be no hitch. */
static void
check_hitch(const char *renderer, struct scripted_frame usual, struct scripted_frame before,
	    struct scripted_frame odd, enum gputop_cause cause, const char *words)
{
	struct script script = script_begin(renderer, &gputop_retain_all);

	script_add(&script, 19, usual);
	script_add(&script, 1, before);
	script_add(&script, 1, odd);
	script_add(&script, 20, usual);

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->hitch_count, words ? 1 : 0);
	if (words) {
		char *text = gputop_hitch_describe(script.context, &summary->hitches[0]);

		assert_string_equal(text, words);
		assert_int_equal(summary->hitches[0].cause, cause);
		if (cause == GPUTOP_CAUSE_PRESENT)
			assert_non_null(strstr(
				gputop_hitch_advice(script.context, summary->hitches),
				strcmp(renderer, "llvmpipe") ? "compositor" : "software renderer"));
		free(text);
	}
	script_end(&script);
}

TEST(a_hitch_is_over_twice_the_median_and_4_ms_more)
{
	check_hitch("GPU", calm, calm, FRAME(.cpu = 11, .wait = 1, .swap = 4), 0, NULL);
	check_hitch("GPU", calm, calm, FRAME(.cpu = 11.1, .wait = 1, .swap = 4), GPUTOP_CAUSE_CPU,
		    "frame 22: 16.1 ms, 11.1 ms of it running on the CPU");
	check_hitch("GPU", FRAME(.cpu = 1), FRAME(.cpu = 1), FRAME(.cpu = 4.9), 0, NULL);
	check_hitch("GPU", FRAME(.cpu = 1), FRAME(.cpu = 1), FRAME(.cpu = 1, .wait = 4),
		    GPUTOP_CAUSE_WAIT, "frame 22: 5.00 ms, 4.00 ms of it blocked or preempted");
}

TEST(a_call_is_blamed_whether_it_ran_or_blocked)
{
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 36, .wait = 1, .swap = 4, CALL("glLinkProgram", SHADER, 33)),
		    GPUTOP_CAUSE_SHADER, "frame 22: 41.0 ms, 33.0 ms of it in glLinkProgram");
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 3, .wait = 34, .swap = 4, CALL("glBufferSubData", UPLOAD, 33)),
		    GPUTOP_CAUSE_UPLOAD, "frame 22: 41.0 ms, 33.0 ms of it in glBufferSubData");
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 36, .wait = 1, .swap = 4, CALL("glReadPixels", READBACK, 5)),
		    GPUTOP_CAUSE_CPU, "frame 22: 41.0 ms, 36.0 ms of it running on the CPU");
}

TEST(a_smaller_call_does_not_take_the_blame)
{
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 33, .wait = 41, .swap = 4, CALL("glLinkProgram", SHADER, 30)),
		    GPUTOP_CAUSE_WAIT, "frame 22: 78.0 ms, 41.0 ms of it blocked or preempted");
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 43, .wait = 31, .swap = 4, CALL("glFinish", SYNC, 30)),
		    GPUTOP_CAUSE_CPU, "frame 22: 78.0 ms, 43.0 ms of it running on the CPU");
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 33, .wait = 26, .swap = 4, CALL("glLinkProgram", SHADER, 30)),
		    GPUTOP_CAUSE_SHADER, "frame 22: 63.0 ms, 30.0 ms of it in glLinkProgram");
}

TEST(waiting_for_slow_gpu_work_is_the_gpus_fault)
{
	struct scripted_frame held = { .cpu = 3, .wait = 1, .swap = 36, .gpu = 2 };
	struct scripted_frame heavy = { .cpu = 3, .wait = 1, .swap = 4, .gpu = 42 };
	struct scripted_frame finishing = {
		.cpu = 3, .wait = 2, .gpu = 2, CALL("glFinish", SYNC, 2)
	};
	struct scripted_frame finishing_late = {
		.cpu = 3, .wait = 37, .gpu = 38, CALL("glFinish", SYNC, 37)
	};

	check_hitch("GPU", calm, calm, held, GPUTOP_CAUSE_PRESENT,
		    "frame 22: 40.0 ms, 36.0 ms of it in the swap");
	check_hitch("GPU", calm, heavy, held, GPUTOP_CAUSE_GPU,
		    "frame 22: 40.0 ms, 42.0 ms of GPU work behind it");
	check_hitch("llvmpipe", calm, heavy, held, GPUTOP_CAUSE_PRESENT,
		    "frame 22: 40.0 ms, 36.0 ms of it in the swap");
	check_hitch("GPU", finishing, finishing, finishing_late, GPUTOP_CAUSE_GPU,
		    "frame 22: 40.0 ms, 38.0 ms of GPU work behind it");
	/* Unless the wait is new, or the GPU's span only stretched while the program ran. */
	check_hitch("GPU", calm, calm, finishing_late, GPUTOP_CAUSE_SYNC,
		    "frame 22: 40.0 ms, 37.0 ms of it in glFinish");
	check_hitch("GPU", calm, calm, FRAME(.cpu = 35, .wait = 1, .swap = 4, .gpu = 34),
		    GPUTOP_CAUSE_CPU, "frame 22: 40.0 ms, 35.0 ms of it running on the CPU");
}

TEST(frame_times_alone_give_no_cause)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	for (int i = 0; i < 30; i++) {
		struct gputop_frame *frame =
			script_add(&script, 1, FRAME(.cpu = i == 29 ? 50 : 20, .gpu = -1));

		frame->cpu_ns = frame->wait_ns = frame->swap_ns = GPUTOP_UNKNOWN;
	}

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->hitches_by_cause[GPUTOP_CAUSE_UNKNOWN], 1);
	assert_int_equal(summary->hitches[0].typical_ns, MS(20));
	assert_int_equal(summary->judgement.verdict, GPUTOP_VERDICT_UNKNOWN);
	script_end(&script);
}

static void
check_verdict(const char *renderer, const char *refresh, struct scripted_frame frame,
	      enum gputop_verdict verdict, const char *evidence)
{
	struct script script = script_begin(renderer, &gputop_retain_all);

	if (refresh)
		gputop_context_set_info(script.context, GPUTOP_INFO_REFRESH_MILLIHERTZ, refresh);
	script_add(&script, 200, frame);

	const struct gputop_judgement *judgement = &script_summarize(&script)->judgement;
	assert_string_equal(gputop_verdict_names[judgement->verdict],
			    gputop_verdict_names[verdict]);
	if (!strstr(judgement->evidence, evidence))
		fail_msg("'%s' lacks '%s'", judgement->evidence, evidence);
	assert_true(*judgement->advice);
	script_end(&script);
}

TEST(the_busy_side_is_the_limit)
{
	check_verdict("GPU", NULL, FRAME(.cpu = 2, .swap = 8, .gpu = 9.5), GPUTOP_VERDICT_GPU,
		      "95% of each 10.0 ms");
	check_verdict("GPU", NULL, FRAME(.cpu = 9.6, .swap = 0.4, .gpu = 3), GPUTOP_VERDICT_CPU,
		      "96%");
	check_verdict("GPU", NULL, FRAME(.cpu = 2, .swap = 8, .gpu = 3, .busiest = 0.99),
		      GPUTOP_VERDICT_CPU, "99% busy");
	/* Both look full: what tells them apart is whether the GPU has fallen behind. */
	check_verdict("GPU", NULL, FRAME(.cpu = 10, .gpu = 9.9, .gpu_lag = 20), GPUTOP_VERDICT_GPU,
		      "99%");
	check_verdict("GPU", NULL, FRAME(.cpu = 10, .gpu = 9.9), GPUTOP_VERDICT_CPU, "100%");
	/* Spinning in glFinish is not CPU work. */
	check_verdict("GPU", NULL,
		      FRAME(.cpu = 10, .gpu = 5, .busiest = 1, CALL("glFinish", SYNC, 5)),
		      GPUTOP_VERDICT_MIXED, "waits for the GPU 50%");
}

TEST(vsync_needs_the_displays_period)
{
	struct scripted_frame in_swap = { .cpu = 3, .swap = 13.667, .gpu = 4, .swap_interval = 1 };
	struct scripted_frame asleep = { .cpu = 3, .wait = 13.667, .gpu = 4, .swap_interval = 1 };

	check_verdict("GPU", NULL, in_swap, GPUTOP_VERDICT_VSYNC, "60 Hz");
	check_verdict("GPU", "60000", asleep, GPUTOP_VERDICT_VSYNC, "60 Hz");
	check_verdict("GPU", "120000", in_swap, GPUTOP_VERDICT_VSYNC, "120 Hz");
	check_verdict("GPU", NULL, asleep, GPUTOP_VERDICT_VSYNC, "60 Hz");
	check_verdict("GPU", "120000", asleep, GPUTOP_VERDICT_WAITING, "blocked for 82%");
	asleep.cores = 0.2;
	check_verdict("llvmpipe", NULL, asleep, GPUTOP_VERDICT_WAITING, "blocked for 82%");
	/* The window is on another monitor than the one whose rate the driver gives. */
	check_verdict("GPU", "144000", in_swap, GPUTOP_VERDICT_VSYNC, "60 Hz");
	in_swap.swap_interval = 0;
	check_verdict("GPU", "60000", in_swap, GPUTOP_VERDICT_WAITING, "in the swap");
}

TEST(uneven_frames_that_average_a_usual_rate_are_not_vsync)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	for (int i = 0; i < 200; i++)
		script_add(&script, 1,
			   FRAME(.cpu = 3, .swap = i % 2 ? 10.667 : 16.667, .gpu = 4,
				 .swap_interval = 1));
	assert_int_equal(script_summarize(&script)->judgement.verdict, GPUTOP_VERDICT_WAITING);
	script_end(&script);
}

TEST(time_in_the_swap_proves_nothing_alone)
{
	check_verdict("GPU", NULL, FRAME(.cpu = 1, .swap = 9, .gpu = -1), GPUTOP_VERDICT_UNKNOWN,
		      "GPU time is not known");
	check_verdict("llvmpipe", NULL, FRAME(.cpu = 1, .swap = 9, .gpu = 10),
		      GPUTOP_VERDICT_UNKNOWN, "load is not known");
	check_verdict("llvmpipe", NULL, FRAME(.cpu = 1, .swap = 9, .gpu = 10, .cores = 1.8),
		      GPUTOP_VERDICT_CPU, "1.8 cores");
	check_verdict("llvmpipe", NULL, FRAME(.cpu = 1, .wait = 9, .gpu = 10, .cores = 0.2),
		      GPUTOP_VERDICT_WAITING, "90%");
	check_verdict("llvmpipe", NULL, FRAME(.cpu = 2, .wait = 4, .swap = 4, .cores = 1.2),
		      GPUTOP_VERDICT_UNKNOWN, "40% of each 10.0 ms frame: asleep, or waiting");
}

TEST(a_run_takes_the_verdict_of_over_half_its_windows)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	script_add(&script, 100, FRAME(.cpu = 10, .gpu = 1));
	script_add(&script, 100, FRAME(.cpu = 1, .swap = 9, .gpu = 10));
	assert_string_equal(script_summarize(&script)->judgement.evidence,
			    "The limit changes: cpu 50%, gpu 50% of the time.");
	assert_int_equal(script_summarize(&script)->judgement.verdict, GPUTOP_VERDICT_MIXED);
	script_add(&script, 50, FRAME(.cpu = 1, .swap = 9, .gpu = 10));
	assert_int_equal(script_summarize(&script)->judgement.verdict, GPUTOP_VERDICT_GPU);
	assert_int_equal(script_summarize(&script)->judgement.windows[GPUTOP_VERDICT_GPU], 3);
	script_end(&script);
}

static struct gputop_judgement
check_detail(const char *renderer, struct scripted_frame frame, const char *detail,
	     const char *evidence)
{
	struct script script = script_begin(renderer, &gputop_retain_all);

	script_add(&script, 200, frame);

	struct gputop_judgement judgement = script_summarize(&script)->judgement;
	assert_string_equal(judgement.evidence, evidence);
	assert_string_equal(judgement.detail ? judgement.detail : "", detail);
	script_end(&script);
	return judgement;
}

#define SEEN(its_kind, ...) .place = { .kind = GPUTOP_WAIT_##its_kind, __VA_ARGS__ }

TEST(a_waiting_program_is_told_what_for)
{
	struct scripted_frame sleeping = {
		.cpu = 7.667, .wait = 9, .gpu = 2, .cores = 0.5, .swap_interval = 1, SEEN(SLEEP)
	};
	const char *capped = "Capped at 60 fps by its own sleep, with 9.00 ms to spare.";
	struct gputop_judgement judgement = check_detail("GPU", sleeping, "limiter", capped);

	assert_int_equal(judgement.verdict, GPUTOP_VERDICT_WAITING);
	assert_near(judgement.cap_fps, 60, 0.01);
	assert_near(judgement.headroom_ms, 9, 1e-6);
	/* Neither a software renderer's threads nor a busy one elsewhere change that. */
	sleeping.cores = 1.9;
	sleeping.busiest = sleeping.other = 1;
	check_detail("llvmpipe", sleeping, "limiter", capped);
	check_detail("GPU", sleeping, "limiter", capped);

	check_detail("GPU",
		     FRAME(.cpu = 2, .wait = 8, .gpu = 1,
			   SEEN(IO, .call = "read", .target = "pipe", .caller = "load")),
		     "io",
		     "The thread is blocked for 80% of each 10.0 ms frame, in read(pipe), from "
		     "load; it works for 20%, the GPU for 10%.");
	check_detail(
		"GPU",
		FRAME(.cpu = 2, .wait = 38, .gpu = 1, SEEN(LOCK, .call = "pthread_cond_timedwait")),
		"limiter", "Capped at 25 fps by its own timer, with 38.0 ms to spare.");
	check_detail("GPU", FRAME(.cpu = 2, .wait = 8, .gpu = 1, SEEN(LOCK)), "lock",
		     "The thread is blocked for 80% of each 10.0 ms frame, waiting for another "
		     "thread; it works for 20%, the GPU for 10%.");
	check_detail("GPU",
		     FRAME(.cpu = 2, .wait = 8, .gpu = 1, .busiest = 1, .other = 1, SEEN(LOCK)),
		     "program",
		     "The frame waits for a thread 100% busy; the rendering thread works for 20% "
		     "of each 10.0 ms frame, the GPU for 10%.");
}

TEST(a_starved_thread_is_neither_busy_nor_paced)
{
	struct scripted_frame starved = { .cpu = 6.944,
					  .wait = 6.945,
					  .gpu = 1,
					  .cores = 0.5,
					  .busiest = 1,
					  .ready = 0.5,
					  .swap_interval = 1 };

	check_detail("GPU", starved, "starved",
		     "Starved: other processes had the cores for 50% of each 13.9 ms frame; it "
		     "works for 50%, the GPU for 7%.");
	starved.cores = 1.5;
	check_detail("GPU", starved, "program",
		     "The rendering thread runs for 50% of each 13.9 ms frame and is otherwise "
		     "short of a core, the GPU for 7%.");
}

TEST(draws_that_wait_for_a_software_renderer_are_pixel_bound)
{
	check_detail("llvmpipe", FRAME(.cpu = 2, .wait = 7, .swap = 1, .cores = 1.6, SEEN(DRIVER)),
		     "driver",
		     "The software renderer is the limit: while drawing, the process uses 1.6 "
		     "cores, and its own thread works for 20% of each 10.0 ms frame.");
}

TEST(a_renderer_that_is_short_of_cores_says_so)
{
	check_detail("llvmpipe", FRAME(.cpu = 2, .wait = 7, .swap = 1, .cores = 0.3, SEEN(DRIVER)),
		     "driver",
		     "The software renderer is the limit: while drawing, the process gets only 0.3 "
		     "cores, and its own thread works for 20% of each 10.0 ms frame.");
}

TEST(time_in_the_swap_is_told_with_the_rest_of_the_frame)
{
	struct gputop_judgement judgement = check_detail(
		"llvmpipe", FRAME(.cpu = 1, .wait = 8, .swap = 16, .cores = 0.3, SEEN(SLEEP)), "",
		"The thread is in the swap for 64% of each 25.0 ms frame, and asleep for 32%; it "
		"works for 4%.");
	assert_non_null(strstr(judgement.advice, "A software renderer"));

	struct script script = script_begin("GPU", &gputop_retain_all);
	gputop_context_set_info(script.context, GPUTOP_INFO_API, "vulkan");
	script_add(&script, 200,
		   FRAME(.cpu = 1, .wait = 16, .swap = 8, .gpu = 2,
			 CALL("vkAcquireNextImageKHR", ACQUIRE, 16)));
	assert_string_equal(
		script_summarize(&script)->judgement.evidence,
		"The thread is in the swap or acquiring an image for 96% of each 25.0 ms "
		"frame; it works for 4%, the GPU for 8%.");
	script_end(&script);
}

TEST(a_program_that_never_swaps_has_no_hitch_in_the_swap)
{
	static const char *const apis[] = { "egl", "vulkan" };

	for (int i = 0; i < 2; i++) {
		struct script script = script_begin("llvmpipe", &gputop_retain_all);
		struct scripted_frame usual = FRAME(.cpu = 2, .swap = 8, CALL("glFinish", SYNC, 8));
		struct scripted_frame slow =
			FRAME(.cpu = 2, .swap = 40, CALL("glFinish", SYNC, 39.9));

		if (i == 1)
			usual.call = slow.call = NULL;
		gputop_context_set_info(script.context, GPUTOP_INFO_API, apis[i]);
		gputop_context_set_info(script.context, GPUTOP_INFO_BOUNDARY, "finish");
		script_add(&script, 100, usual);
		script_add(&script, 1, slow);
		script_add(&script, 99, usual);

		const struct gputop_stream_summary *summary = script_summarize(&script);
		assert_int_equal(summary->hitch_count, 1);
		assert_int_equal(summary->hitches[0].cause, GPUTOP_CAUSE_SYNC);
		/* Frames that the probe held back come with no reading of the process's load. */
		assert_string_equal(summary->judgement.evidence,
				    "The software renderer is the limit: the thread waits for it "
				    "for 80% of each 10.2 ms frame, and works for 20%.");
		script_end(&script);
	}
}

TEST(a_look_at_a_short_call_does_not_explain_a_long_wait)
{
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 3, .wait = 34, .swap = 4, CALL("glDrawArrays", DRIVER, 4),
			  SEEN(DRIVER, .api_function = "glDrawArrays")),
		    GPUTOP_CAUSE_WAIT, "frame 22: 41.0 ms, 34.0 ms of it blocked or preempted");
}

TEST(a_frame_that_ends_in_glfinish_takes_turns)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	gputop_context_set_info(script.context, GPUTOP_INFO_BOUNDARY, "finish");
	script_add(&script, 200,
		   FRAME(.cpu = 4, .swap = 6, .gpu = 5, .busiest = 1, .other = 0.01,
			 CALL("glFinish", SYNC, 6)));

	const struct gputop_judgement *judgement = &script_summarize(&script)->judgement;
	assert_string_equal(judgement->detail, "turns");
	assert_string_equal(judgement->evidence,
			    "The CPU and GPU take turns: the thread waits for the GPU 60% of each "
			    "10.0 ms frame; it works for 40%, the GPU for 50%.");
	script_end(&script);
}

TEST(a_driver_s_thread_can_be_the_limit_beside_long_gpu_spans)
{
	check_detail("GPU", FRAME(.cpu = 3, .swap = 7, .gpu = 9.8, .busiest = 1, .other = 1),
		     "driver",
		     "The driver keeps a thread 100% busy; the rendering thread works for 30% of "
		     "each 10.0 ms frame, the GPU for 98%.");
	check_detail(
		"GPU",
		FRAME(.cpu = 3, .swap = 7, .gpu = 10.3, .gpu_lag = 20, .busiest = 1, .other = 1),
		"", "The GPU works for 100% of each 10.0 ms frame.");
}

TEST(vsync_has_a_cap_and_headroom)
{
	struct gputop_judgement judgement = check_detail(
		"GPU", FRAME(.cpu = 3, .swap = 13.667, .gpu = 4, .swap_interval = 1), "",
		"Frames of 16.7 ms keep to 60 Hz, with 12.7 ms to spare; the CPU works for 18%, "
		"the GPU for 24%.");

	assert_near(judgement.cap_fps, 60, 0);
	assert_near(judgement.headroom_ms, 12.667, 1e-6);
}

TEST(a_hitch_says_what_it_waited_for)
{
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 3, .wait = 320, .swap = 4,
			  SEEN(IO, .call = "read", .target = "pipe", .caller = "load_level")),
		    GPUTOP_CAUSE_WAIT,
		    "frame 22: 327 ms, 320 ms of it in read(pipe), from load_level");
	check_hitch("GPU", calm, calm, FRAME(.cpu = 3, .wait = 40, .swap = 4, SEEN(STARVED)),
		    GPUTOP_CAUSE_WAIT,
		    "frame 22: 47.0 ms, 40.0 ms of it starved: other threads or processes had the "
		    "cores");
	check_hitch("GPU", calm, calm, FRAME(.cpu = 30, .wait = 60, .swap = 4, SEEN(STARVED)),
		    GPUTOP_CAUSE_CPU, "frame 22: 94.0 ms, 30.0 ms of it running on the CPU");
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 3, .wait = 40, .swap = 4, SEEN(DRIVER, .api_function = "glClear")),
		    GPUTOP_CAUSE_WAIT, "frame 22: 47.0 ms, 40.0 ms of it waiting in glClear");
}

TEST(a_stall_in_a_draw_names_the_draw)
{
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 36, .wait = 1, .swap = 4, CALL("glDrawArrays", DRIVER, 33)),
		    GPUTOP_CAUSE_CPU, "frame 22: 41.0 ms, 33.0 ms of it in glDrawArrays");
	check_hitch("GPU", calm, calm,
		    FRAME(.cpu = 36, .wait = 1, .swap = 4, CALL("glDrawArrays", SHADER, 33)),
		    GPUTOP_CAUSE_SHADER,
		    "frame 22: 41.0 ms, 33.0 ms of it in glDrawArrays, as the driver compiled a "
		    "shader");
	check_hitch(
		"GPU", calm, calm,
		FRAME(.cpu = 3, .wait = 34, .swap = 4, CALL("vkAcquireNextImageKHR", ACQUIRE, 33)),
		GPUTOP_CAUSE_PRESENT, "frame 22: 41.0 ms, 33.0 ms of it in vkAcquireNextImageKHR");
}

/* Another thread links for 33 ms, until `early_ms` before the end of the frame. */
static void
check_other_thread(struct scripted_frame frame, double early_ms, const char *words)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	script_add(&script, 30, calm);

	struct gputop_frame *slow = script_add(&script, 1, frame);
	*gputop_frame_add_call(slow) = (struct gputop_frame_call){
		.name = gputop_context_add_name(script.context, "glLinkProgram"),
		.count = 1,
		.total_ns = MS(33),
		.longest_ns = MS(33),
		.longest_begin_ns = slow->end_ns - MS(33 + early_ms),
		.object = gputop_context_add_object(script.context, "program water"),
		.tid = 7,
	};
	script_add(&script, 10, calm);

	char *text =
		gputop_hitch_describe_cause(script.context, &script_summarize(&script)->hitches[0]);
	assert_string_equal(text, words);
	free(text);
	script_end(&script);
}

TEST(another_thread_s_call_is_blamed_only_if_the_frame_waited_for_it)
{
	check_other_thread(FRAME(.cpu = 3, .wait = 34, .swap = 4, SEEN(LOCK)), 5,
			   "33.0 ms of it linking program water in glLinkProgram, on thread 7");
	check_other_thread(FRAME(.cpu = 3, .wait = 34, .swap = 4, SEEN(LOCK)), 35,
			   "34.0 ms of it waiting for another thread");
	check_other_thread(FRAME(.cpu = 3, .wait = 34, .swap = 4, SEEN(SLEEP)), 5,
			   "34.0 ms of it asleep");
	check_other_thread(FRAME(.cpu = 36, .wait = 1, .swap = 4), 5,
			   "36.0 ms of it running on the CPU");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hitch_is_over_twice_the_median_and_4_ms_more),
		cmocka_unit_test(a_call_is_blamed_whether_it_ran_or_blocked),
		cmocka_unit_test(a_smaller_call_does_not_take_the_blame),
		cmocka_unit_test(waiting_for_slow_gpu_work_is_the_gpus_fault),
		cmocka_unit_test(frame_times_alone_give_no_cause),
		cmocka_unit_test(the_busy_side_is_the_limit),
		cmocka_unit_test(vsync_needs_the_displays_period),
		cmocka_unit_test(uneven_frames_that_average_a_usual_rate_are_not_vsync),
		cmocka_unit_test(time_in_the_swap_proves_nothing_alone),
		cmocka_unit_test(a_run_takes_the_verdict_of_over_half_its_windows),
		cmocka_unit_test(a_waiting_program_is_told_what_for),
		cmocka_unit_test(a_starved_thread_is_neither_busy_nor_paced),
		cmocka_unit_test(draws_that_wait_for_a_software_renderer_are_pixel_bound),
		cmocka_unit_test(a_renderer_that_is_short_of_cores_says_so),
		cmocka_unit_test(a_program_that_never_swaps_has_no_hitch_in_the_swap),
		cmocka_unit_test(a_look_at_a_short_call_does_not_explain_a_long_wait),
		cmocka_unit_test(time_in_the_swap_is_told_with_the_rest_of_the_frame),
		cmocka_unit_test(a_frame_that_ends_in_glfinish_takes_turns),
		cmocka_unit_test(a_driver_s_thread_can_be_the_limit_beside_long_gpu_spans),
		cmocka_unit_test(vsync_has_a_cap_and_headroom),
		cmocka_unit_test(a_hitch_says_what_it_waited_for),
		cmocka_unit_test(a_stall_in_a_draw_names_the_draw),
		cmocka_unit_test(another_thread_s_call_is_blamed_only_if_the_frame_waited_for_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
