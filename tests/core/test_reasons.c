/* Hitches and verdicts. */
#include "tests/core/script.h"

#include <stdlib.h>
#include <string.h>

#define FRAME(...) ((struct scripted_frame){ __VA_ARGS__ })
#define CALL(name, class, ms) .call = (name), .call_class = GPUTOP_CALL_##class, .call_ms = (ms)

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
	check_verdict("GPU", "144000", in_swap, GPUTOP_VERDICT_WAITING, "in the swap for 82%");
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
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
