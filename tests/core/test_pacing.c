/* What the player saw: stretches, hangs, rests, start-up, patterns and experiments. */
#include "model/viewing.h"
#include "tests/core/script.h"

#include <stdlib.h>

static const struct scripted_frame calm = { .cpu = 10, .wait = 10, .gpu = 2 };
static const struct gputop_wait_place asleep = { .kind = GPUTOP_WAIT_SLEEP, .caller = "update" };
static const struct gputop_wait_place event_loop = { .kind = GPUTOP_WAIT_EVENTS, .call = "poll" };

static void
check_words(char *text, const char *expected)
{
	assert_string_equal(text, expected);
	free(text);
}

static struct script
begin_calmly(const struct gputop_retention *retention)
{
	struct script script = script_begin("GPU", retention);

	script_add(&script, 98, calm);
	return script;
}

TEST(a_run_of_slow_frames_is_one_stretch)
{
	struct script script = begin_calmly(&gputop_retain_all);

	script_add(&script, 15, FRAME(.cpu = 190, .wait = 10));
	script_add(&script, 50, calm);

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->hitch_count, 1);
	assert_int_equal(summary->hitches_by_cause[GPUTOP_CAUSE_CPU], 1);
	assert_int_equal(summary->hitches[0].kind, GPUTOP_HITCH_STRETCH);
	check_words(gputop_hitch_describe(script.context, summary->hitches),
		    "frames 100 to 114: 3.00 s at 5 fps; a frame took 200 ms instead of 20.0 ms, "
		    "190 ms of it running on the CPU");

	/* A range inside it has it too. */
	struct gputop_stream_summary part;
	gputop_summarize_stream(script.stream, (struct gputop_range){ MS(3010), MS(3020) }, &part);
	assert_int_equal(part.hitch_count, 1);
	assert_int_equal(part.hitches[0].frame, 100);
	gputop_stream_summary_free(&part);
	script_end(&script);
}

TEST(a_lasting_change_of_level_is_no_hitch)
{
	struct script script = begin_calmly(&gputop_retain_all);

	script_add(&script, 300, FRAME(.cpu = 50));
	script_add(&script, 50, calm);
	script_add(&script, 30, FRAME(.cpu = 50));
	assert_int_equal(script_summarize(&script)->hitch_count, 0);
	script_end(&script);
}

TEST(a_spike_in_a_stretch_keeps_its_own_cause)
{
	struct script script = begin_calmly(&gputop_retain_all);

	script_add(&script, 10, FRAME(.cpu = 50, .wait = 10));
	script_add(&script, 1, FRAME(.cpu = 250, .wait = 10, CALL("glLinkProgram", SHADER, 200)));
	script_add(&script, 10, FRAME(.cpu = 50, .wait = 10));
	script_add(&script, 20, calm);

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->hitch_count, 2);
	assert_int_equal(summary->hitches[0].frames, 21);
	assert_int_equal(summary->hitches[1].frame, 110);
	assert_int_equal(summary->hitches[1].cause, GPUTOP_CAUSE_SHADER);
	script_end(&script);
}

TEST(a_spike_that_begins_a_stretch_explains_its_own_frame)
{
	struct script script = begin_calmly(&gputop_retain_all);
	struct gputop_hitch hitch;

	script_add(&script, 1, FRAME(.cpu = 250, .wait = 10, CALL("glLinkProgram", SHADER, 200)));
	script_add(&script, 10, FRAME(.cpu = 50, .wait = 10));
	script_add(&script, 20, calm);
	assert_int_equal(script_summarize(&script)->hitch_count, 2);

	size_t second = script.stream->frames.count - 30;
	assert_true(gputop_hitch_holding(script.stream, second - 1, &hitch));
	assert_int_equal(hitch.kind, GPUTOP_HITCH_SPIKE);
	assert_int_equal(hitch.cause, GPUTOP_CAUSE_SHADER);
	assert_true(gputop_hitch_holding(script.stream, second, &hitch));
	assert_int_equal(hitch.frames, 11);
	script_end(&script);
}

/* However the commits fall, and however little stays in memory. */
TEST(a_live_run_finds_what_its_file_does)
{
	static const struct gputop_retention little = { .frames = 1,
							.exact_values = 1 << 20,
							.contexts = 1 };

	for (uint64_t seed = 0; seed < 20; seed++) {
		struct script live = script_begin("GPU", &little),
			      file = script_begin("GPU", &gputop_retain_all);
		uint64_t random = seed;

		for (int part = 0; part < 40; part++) {
			struct scripted_frame frame = {
				.cpu = part % 2 ? 5 + (double)(next_random(&random) % 90) : 5
			};
			int count = 1 + (int)(next_random(&random) %
					      (next_random(&random) % 3 ? 12 : 200));

			script_add(&file, count, frame);
			while (count--) {
				script_add(&live, 1, frame);
				gputop_session_commit(live.session);
			}
		}

		const struct gputop_stream_summary *a = script_summarize(&live),
						   *b = script_summarize(&file);
		assert_true(live.stream->forgotten > 0 && b->hitch_count > 0);
		assert_int_equal(a->hitch_count, b->hitch_count);
		assert_near(a->loading_s, b->loading_s, 0);
		for (size_t i = 0; i < a->hitch_count; i++) {
			assert_int_equal(a->hitches[i].frame, b->hitches[i].frame);
			assert_int_equal(a->hitches[i].frames, b->hitches[i].frames);
		}
		script_end(&live);
		script_end(&file);
	}
}

TEST(a_freeze_is_a_hang_even_if_it_never_ends)
{
	struct script script = begin_calmly(&gputop_retain_all);

	script_add(&script, 1, FRAME(.wait = 2500, .place = asleep));
	script_add(&script, 20, calm);
	script_look(&script, asleep, 1900);
	assert_int_equal(script_summarize(&script)->hitch_count, 1);
	script_look(&script, asleep, 4100);

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->hitches_by_cause[GPUTOP_CAUSE_WAIT], 2);
	check_words(gputop_hitch_describe(script.context, &summary->hitches[0]),
		    "after frame 120: hung for 6.00 s with no further frame, 6.00 s of it asleep, "
		    "from update");
	check_words(gputop_hitch_describe(script.context, &summary->hitches[1]),
		    "frame 100: hung for 2.50 s, 2.50 s of it asleep, from update");
	script_end(&script);
}

TEST(a_rest_is_idle_time_and_no_hitch)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	for (int i = 0; i < 3; i++) {
		script_add(&script, 50, FRAME(.cpu = 10, .wait = 10, .place = event_loop));
		script_add(&script, 1, FRAME(.cpu = 10, .wait = 1290, .place = event_loop));
	}
	script_look(&script, event_loop, 3000);

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->hitch_count, 0);
	assert_near(summary->idle_s, 6.9, 1e-6);
	assert_near(summary->fps, 153 / 6.9, 1e-9);
	assert_near(summary->active_fps, 50, 1e-9);
	assert_near(summary->low_1pct_fps, 50, 1e-9);
	assert_string_equal(summary->judgement.detail, "idle");
	script_end(&script);
}

TEST(other_waits_are_never_idle)
{
	const struct gputop_wait_place download = { .kind = GPUTOP_WAIT_EVENTS,
						    .call = "poll",
						    .caller = "fetch" };
	struct script script = script_begin("GPU", &gputop_retain_all);

	script_add(&script, 50, FRAME(.cpu = 10, .wait = 10, .place = event_loop));
	script_add(&script, 1, FRAME(.wait = 900, .place = download));
	script_add(&script, 20, calm);
	script_add(&script, 1, FRAME(.wait = 900, .place = asleep));
	script_add(&script, 20, calm);
	/* Another thread is at work meanwhile. */
	script_add(&script, 1, FRAME(.wait = 900, .cores = 1, .place = event_loop));
	script_add(&script, 20, calm);
	assert_int_equal(script_summarize(&script)->hitch_count, 3);
	assert_near(script_summarize(&script)->idle_s, 0, 0);
	script_end(&script);
}

TEST(start_up_is_kept_apart)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	script_add(&script, 1, FRAME(.cpu = 500, CALL("glLinkProgram", SHADER, 480)));
	script_add(&script, 5, calm);
	script_add(&script, 1, FRAME(.cpu = 400));
	script_add(&script, 60, calm);
	script_add(&script, 1, FRAME(.cpu = 60, CALL("glLinkProgram", SHADER, 50)));
	script_add(&script, 20, calm);

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_near(summary->loading_s, 1, 1e-9);
	assert_int_equal(summary->hitch_count, 3);
	assert_int_equal(summary->loading_hitches, 2);
	assert_int_equal(summary->hitches[0].frame, 69);
	assert_true(!summary->hitches[0].loading && summary->hitches[1].loading);
	assert_int_equal(summary->steady_frames, 81);
	assert_int_equal(summary->calls[0].total_ns, MS(530));
	assert_int_equal(summary->calls[0].steady_ns, MS(50));
	script_end(&script);
}

static void
check_pattern(int between, int times, const char *words)
{
	struct script script = begin_calmly(&gputop_retain_all);

	for (int i = 0; i < times; i++) {
		script_add(&script, 1, FRAME(.cpu = i == 3 ? 490 : 50, .wait = 10));
		script_add(&script, between ? between : 10 + i * i, calm);
	}

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->pattern_count, words ? 1 : 0);
	assert_false(summary->hitches[0].recurs);
	assert_int_equal(summary->hitches[1].recurs, words != NULL);
	if (words)
		check_words(gputop_pattern_describe(summary, summary->patterns), words);
	script_end(&script);
}

TEST(an_earlier_contexts_frames_are_no_part_of_start_up)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	gputop_properties_set(&script.session->run, GPUTOP_RUN_COMMAND, "game");
	script.session->start_ns = -MS(300);
	script_add(&script, 100, calm);
	script.context = gputop_session_add_context(script.session, SCRIPT_PID, 2, script.now_ns);
	script.stream = gputop_context_stream(script.context, 1);
	script.number = 1;
	script.now_ns += MS(50);
	gputop_stream_add_frame(script.stream, 1, script.now_ns);
	script_add(&script, 100, calm);
	script_summarize(&script);
	assert_near(script.summary->streams[0].loading_s, 0.3, 1e-9);
	assert_near(script.summary->streams[1].loading_s, 0.05, 1e-9);
	script_end(&script);
}

TEST(recurring_hitches_are_one_finding)
{
	check_pattern(1, 3000,
		      "uneven pacing, every second frame (2999 times): 60.0 ms instead of 20.0 ms, "
		      "50.0 ms of it running on the CPU");
	check_pattern(47, 10,
		      "a hitch once a second (9 times): 60.0 ms instead of 20.0 ms, 50.0 ms of it "
		      "running on the CPU");
	check_pattern(29, 10,
		      "a hitch every 30 frames (9 times): 60.0 ms instead of 20.0 ms, 50.0 ms of "
		      "it running on the CPU");
	check_pattern(0, 10, NULL);
}

TEST(the_rarest_frames_have_their_own_figures)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	script_add(&script, 1998, FRAME(.cpu = 10));
	script_add(&script, 1, FRAME(.cpu = 30));
	script_add(&script, 1, FRAME(.cpu = 50));

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_near(summary->low_01pct_fps, 25, 1e-9);
	assert_near(summary->metrics[GPUTOP_METRIC_FRAME].p99_9, 10.02, 1e-6);
	script_end(&script);
}

/* Frames speed up by 2% in each turn, whatever the experiment does. */
static struct gputop_experiment_effect
scissor_effect(double factor, int turns)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	for (int i = 0; i < turns; i++)
		script_add(&script, 30,
			   FRAME(.cpu = 20 * pow(0.98, i) * (i % 2 ? factor : 1),
				 .experiments = i % 2 == 1));

	struct gputop_experiment_effect effect = script_summarize(&script)->effects[0];
	script_end(&script);
	return effect;
}

TEST(an_experiment_is_told_from_drift)
{
	struct gputop_experiment_effect none = scissor_effect(1, 11),
					gain = scissor_effect(0.6, 11);

	assert_int_equal(none.switches, 10);
	assert_near(none.change_pct, 0, 1e-4);
	/* Ten logarithms of +-0.0202 count as five: 2.776 * 0.0213 / sqrt(5). */
	assert_near(none.high_pct, 2.679, 0.001);
	assert_near(gain.change_pct, -40, 1e-4);
	assert_true(gain.low_pct > -42 && gain.high_pct < -38);
	assert_true(isnan(scissor_effect(1, 2).low_pct));
	check_words(gputop_experiment_describe(&none),
		    "no clear change in frame time (-2.6% to +2.7%)");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_run_of_slow_frames_is_one_stretch),
		cmocka_unit_test(a_lasting_change_of_level_is_no_hitch),
		cmocka_unit_test(a_spike_in_a_stretch_keeps_its_own_cause),
		cmocka_unit_test(a_spike_that_begins_a_stretch_explains_its_own_frame),
		cmocka_unit_test(a_live_run_finds_what_its_file_does),
		cmocka_unit_test(a_freeze_is_a_hang_even_if_it_never_ends),
		cmocka_unit_test(a_rest_is_idle_time_and_no_hitch),
		cmocka_unit_test(other_waits_are_never_idle),
		cmocka_unit_test(start_up_is_kept_apart),
		cmocka_unit_test(an_earlier_contexts_frames_are_no_part_of_start_up),
		cmocka_unit_test(recurring_hitches_are_one_finding),
		cmocka_unit_test(the_rarest_frames_have_their_own_figures),
		cmocka_unit_test(an_experiment_is_told_from_drift),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
