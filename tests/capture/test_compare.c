#include "model/compare/difference.h"
#include "tests/harness/unit.h"

#include <stdio.h>

#define FRAMES 3000
#define FRAME_NOISE 0.15
#define AUTOCORRELATION 0.8
#define RUN_NOISE 0.02
#define MAX_RUNS 5
#define TRIALS 200

static double
uniform(uint64_t *seed)
{
	return ((double)(next_random(seed) >> 11) + 0.5) / 9007199254740992.0;
}

static double
normal(uint64_t *seed)
{
	return sqrt(-2 * log(uniform(seed))) * cos(2 * M_PI * uniform(seed));
}

static struct gputop_run *
simulate(uint64_t *seed, double mean_ms, double run_noise, bool is_alone)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_all);
	struct gputop_stream *stream =
		gputop_context_stream(gputop_session_add_context(session, 1, 1, 0), 1);
	double level_ms = mean_ms * (1 + run_noise * normal(seed)), noise = normal(seed);

	for (int number = 1; number <= FRAMES; number++) {
		noise = AUTOCORRELATION * noise +
			sqrt(1 - AUTOCORRELATION * AUTOCORRELATION) * normal(seed);

		int64_t frame_ns = llround(level_ms * fmax(1 + FRAME_NOISE * noise, 0.05) * 1e6);
		session->end_ns += frame_ns;

		struct gputop_frame *frame =
			gputop_stream_add_frame(stream, number, session->end_ns);
		frame->frame_ns = frame_ns;
		frame->gpu_ns = frame_ns / 2;
	}
	gputop_session_commit(session);

	struct gputop_summary *summary = gputop_summarize_run(session);
	struct gputop_run *run = gputop_run_measure(summary, "run", NULL);
	if (is_alone)
		gputop_run_measure_blocks(run, summary, NULL);
	gputop_summary_free(summary);
	gputop_session_free(session);
	return run;
}

struct experiment {
	size_t base_runs, new_runs;
	double slowdown_pct, run_noise, threshold_pct;
};

struct rates {
	double regressions; /* how often the comparison fails */
	double coverage;    /* how often the mean's interval holds the true change */
};

static struct rates
run_trials(struct experiment experiment, uint64_t seed)
{
	size_t count = experiment.base_runs + experiment.new_runs;
	double true_change_ms = 10 * experiment.slowdown_pct / 100;
	struct rates rates = { 0 };

	for (int trial = 0; trial < TRIALS; trial++) {
		struct gputop_run *runs[2 * MAX_RUNS];

		for (size_t i = 0; i < count; i++) {
			bool is_base = i < experiment.base_runs;

			runs[i] = simulate(
				&seed, is_base ? 10 : 10 + true_change_ms, experiment.run_noise,
				(is_base ? experiment.base_runs : experiment.new_runs) == 1);
		}

		struct gputop_comparison *comparison = gputop_compare(
			(struct gputop_side){ runs, experiment.base_runs },
			(struct gputop_side){ runs + experiment.base_runs, experiment.new_runs },
			&(struct gputop_compare_options){ experiment.threshold_pct });
		const struct gputop_difference *mean = comparison->parts[0].differences;
		while (!mean->gated)
			mean++;
		assert_string_equal(mean->measure->key, "frame_ms.mean");
		rates.regressions += (comparison->outcome == GPUTOP_OUTCOME_WORSE) / (double)TRIALS;
		rates.coverage += (mean->low <= true_change_ms && true_change_ms <= mean->high) /
				  (double)TRIALS;
		gputop_comparison_free(comparison);
		for (size_t i = 0; i < count; i++)
			gputop_run_free(runs[i]);
	}
	printf("%zu runs against %zu, %g%% slower, threshold %g%%: %.1f%% fail, %.1f%% covered\n",
	       experiment.base_runs, experiment.new_runs, experiment.slowdown_pct,
	       experiment.threshold_pct, rates.regressions * 100, rates.coverage * 100);
	return rates;
}

TEST(equal_runs_rarely_raise_an_alarm)
{
	struct rates rates = run_trials((struct experiment){ 5, 5, 0, RUN_NOISE, 5 }, 1);

	assert_true(rates.regressions <= 0.05);
	assert_true(rates.coverage >= 0.9);
}

TEST(a_slowdown_of_a_tenth_is_found)
{
	assert_true(run_trials((struct experiment){ 5, 5, 10, RUN_NOISE, 5 }, 2).regressions >=
		    0.95);
}

/* Taking frames as independent would give an interval a third as wide, and cover about half. */
TEST(blocks_allow_for_correlated_frames)
{
	struct rates rates = run_trials((struct experiment){ 1, 1, 0, 0, 0 }, 3);

	assert_true(rates.coverage >= 0.9);
	assert_true(rates.regressions <= 0.08);
}

TEST(single_runs_show_a_slowdown_of_a_tenth)
{
	assert_true(run_trials((struct experiment){ 1, 1, 10, 0, 5 }, 4).regressions >= 0.95);
}

TEST(a_lone_run_takes_the_other_sides_spread)
{
	assert_true(run_trials((struct experiment){ 5, 1, 0, 0.08, 5 }, 5).coverage >= 0.9);
}

/* Against tables of Student's distribution. */
TEST(t_quantiles)
{
	static const double known[][2] = { { 1, 12.706 }, { 2.5, 3.575 }, { 8, 2.306 },
					   { 10, 2.228 }, { 18, 2.101 },  { 120, 1.980 } };

	for (size_t i = 0; i < GPUTOP_COUNT(known); i++)
		assert_near(gputop_t_quantile(known[i][0]), known[i][1], known[i][1] * 0.005);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_runs_rarely_raise_an_alarm),
		cmocka_unit_test(a_slowdown_of_a_tenth_is_found),
		cmocka_unit_test(blocks_allow_for_correlated_frames),
		cmocka_unit_test(single_runs_show_a_slowdown_of_a_tenth),
		cmocka_unit_test(a_lone_run_takes_the_other_sides_spread),
		cmocka_unit_test(t_quantiles),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
