#include "tests/core/script.h"

#include <stdlib.h>

#define FRAME(...) ((struct scripted_frame){ __VA_ARGS__ })

TEST(fps_is_frames_over_time)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	for (int i = 0; i < 100; i++) {
		script_add(&script, 1, FRAME(.cpu = 1, .gpu = -1));
		script_add(&script, 1, FRAME(.cpu = 2, .wait = 1.5, .swap = 0.5, .gpu = -1));
	}

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->frames, 201);
	assert_near(summary->fps, 400, 1e-9);
	assert_near(summary->low_1pct_fps, 250, 1e-9);
	assert_near(summary->duration_s, 0.5, 1e-12);
	assert_near(summary->metrics[GPUTOP_METRIC_WAIT].mean, 0.75, 1e-12);
	assert_int_equal(summary->metrics[GPUTOP_METRIC_GPU].count, 0);
	for (unsigned bin = 0; bin < GPUTOP_HISTOGRAM_BINS; bin++) {
		double edge_ms = gputop_histogram_edge_ms(bin);

		assert_int_equal(summary->histogram[bin], edge_ms == 1 || edge_ms == 4 ? 100 : 0);
	}
	script_end(&script);
}

TEST(a_stream_without_frame_times_has_no_rates)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	const struct gputop_stream_summary *summary = script_summarize(&script);

	assert_int_equal(summary->frames, 1);
	assert_true(isnan(summary->fps) && isnan(summary->low_1pct_fps));
	assert_int_equal(summary->judgement.verdict, GPUTOP_VERDICT_UNKNOWN);
	script_end(&script);
}

TEST(a_range_counts_its_own_frames_and_losses)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	struct gputop_stream_summary part;

	script.session->range.begin_ns = MS(100.5);
	script.number += 3;
	script_add(&script, 10, FRAME(.cpu = 10));
	script_add(&script, 10, FRAME(.cpu = 20));
	script.number += 5;
	script_add(&script, 10, FRAME(.cpu = 20));

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->frames, 25);
	assert_int_equal(summary->lost, 5);
	assert_near(summary->fps, 50, 1e-9);

	gputop_summarize_stream(script.stream, (struct gputop_range){ 0, MS(100.5) }, &part);
	assert_int_equal(part.frames, 14);
	assert_int_equal(part.lost, 3);
	assert_near(part.fps, 100, 1e-9);
	gputop_stream_summary_free(&part);
	script_end(&script);
}

static uint32_t
name_pass(struct gputop_context *context, uint32_t parent, const char *name)
{
	return gputop_context_add_pass(context, parent, gputop_context_add_name(context, name));
}

static void
add_pass(struct gputop_frame *frame, uint32_t pass, double cpu_ms, double gpu_ms)
{
	*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){ .pass = pass,
								    .cpu_ns = MS(cpu_ms),
								    .gpu_ns = MS(gpu_ms) };
}

TEST(passes_form_a_tree_with_shares)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	struct gputop_context *context = script.context;
	uint32_t scene = name_pass(context, GPUTOP_NONE, "scene");
	uint32_t post = name_pass(context, GPUTOP_NONE, "post");
	uint32_t trees = name_pass(context, scene, "trees");

	for (int i = 0; i < 10; i++) {
		struct gputop_frame *frame = script_add(&script, 1, FRAME(.cpu = 10, .gpu = 8));

		add_pass(frame, scene, 5, 6);
		add_pass(frame, trees, 1, 1.5);
		add_pass(frame, trees, 1, 2.5);
		if (i % 2)
			add_pass(frame, post, 1, 2);
	}

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_int_equal(summary->pass_count, 3);
	assert_int_equal(summary->passes[1].pass, trees);
	assert_near(summary->passes[0].cpu_share, 0.5, 1e-12);
	assert_near(summary->passes[1].gpu_ms.mean, 4, 1e-12);
	assert_near(summary->passes[1].gpu_share, 0.5, 1e-12);
	assert_near(summary->passes[2].gpu_ms.mean, 2, 1e-12);
	assert_near(summary->passes[2].gpu_share, 0.125, 1e-12);

	char *path = gputop_context_pass_path(context, trees);
	assert_string_equal(path, "scene/trees");
	free(path);
	script_end(&script);
}

TEST(start_up_is_no_part_of_a_pass_that_recurs)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	struct gputop_context *context = script.context;
	uint32_t load = name_pass(context, GPUTOP_NONE, "load");
	uint32_t scene = name_pass(context, GPUTOP_NONE, "scene");

	add_pass(gputop_stream_frame(script.stream, 0), load, 900, 1);
	add_pass(gputop_stream_frame(script.stream, 0), scene, 2000, 1);
	for (int i = 0; i < 10; i++)
		add_pass(script_add(&script, 1, FRAME(.cpu = 10, .gpu = 1)), scene, 4, 1);

	const struct gputop_pass_summary *passes = script_summarize(&script)->passes;
	assert_near(passes[load].cpu_ms.mean, 900, 1e-12);
	assert_true(isnan(passes[load].cpu_share));
	assert_near(passes[scene].cpu_ms.mean, 4, 1e-12);
	assert_near(passes[scene].cpu_ms.max, 4, 1e-12);
	assert_near(passes[scene].cpu_share, 0.4, 1e-12);
	assert_int_equal(passes[scene].cpu_ms.count, 11);
	script_end(&script);
}

TEST(calls_and_experiments_add_up)
{
	struct script script = script_begin("GPU", &gputop_retain_all);

	script_add(&script, 4,
		   FRAME(.cpu = 10, .gpu = 9, .call = "glBufferData",
			 .call_class = GPUTOP_CALL_UPLOAD, .call_ms = 1));
	script_add(&script, 2,
		   FRAME(.cpu = 10, .gpu = 9, .call = "glTexImage2D",
			 .call_class = GPUTOP_CALL_UPLOAD, .call_ms = 3));
	script_add(&script, 3, FRAME(.cpu = 4, .gpu = 1, .experiments = GPUTOP_EXPERIMENT_SCISSOR));

	const struct gputop_stream_summary *summary = script_summarize(&script);
	const struct gputop_call_summary *uploads = &summary->call_classes[GPUTOP_CALL_UPLOAD];
	assert_string_equal(gputop_context_name(script.context, summary->calls[0].name),
			    "glTexImage2D");
	assert_int_equal(uploads->count, 6);
	assert_int_equal(uploads->total_ns, MS(10));
	assert_int_equal(uploads->longest_ns, MS(3));
	assert_int_equal(uploads->bytes, 600);
	assert_true(summary->call_classes[GPUTOP_CALL_SYNC].bytes == GPUTOP_UNKNOWN);
	assert_near(summary->experiments[0].frame_ms, 10, 1e-12);
	assert_int_equal(summary->experiments[GPUTOP_EXPERIMENT_SCISSOR].frames, 3);
	assert_near(summary->experiments[GPUTOP_EXPERIMENT_SCISSOR].gpu_ms, 1, 1e-12);
	script_end(&script);
}

TEST(totals_outlast_the_frames_however_commits_fall)
{
	struct script script = script_begin("GPU", &gputop_retain_totals);
	uint64_t seed = 3;

	for (int i = 1; i <= 150000; i++) {
		script_add(&script, 1, FRAME(.cpu = i % 100 ? 2 : 20 + i / 1e4));
		if (next_random(&seed) % 50 == 0)
			gputop_session_commit(script.session);
	}

	const struct gputop_stream_summary *summary = script_summarize(&script);
	assert_true(script.stream->frames.count < 2 * gputop_retain_totals.frames);
	assert_int_equal(summary->frames, 150001);
	assert_int_equal(summary->hitches_by_cause[GPUTOP_CAUSE_CPU], 1500);
	assert_int_equal(summary->hitch_count, GPUTOP_MAX_HITCHES);
	assert_int_equal(summary->hitches[0].frame, 150001);
	assert_int_equal(summary->hitches[GPUTOP_MAX_HITCHES - 1].frame, 50101);
	script_end(&script);
}

TEST(idle_ended_contexts_are_forgotten_first)
{
	struct script script = script_begin("GPU", &gputop_retain_live);

	script_add(&script, 5, FRAME(.cpu = 1));
	script.context->ended = true;
	for (uint32_t i = 0; i < 1000; i++) {
		gputop_session_add_context(script.session, 1, i, 1000 - i)->ended = i > 0;
		gputop_session_commit(script.session);
	}
	assert_int_equal(script.session->context_count, gputop_retain_live.contexts);
	assert_int_equal(script.session->forgotten_contexts, 1001 - gputop_retain_live.contexts);
	assert_ptr_equal(gputop_session_find_stream(script.session, 1), script.stream);
	assert_non_null(gputop_session_find_stream(script.session, 2));
	for (size_t i = 1; i < script.session->context_count; i++)
		assert_true(script.session->contexts[i - 1]->created_ns <=
			    script.session->contexts[i]->created_ns);
	script_end(&script);
}

TEST(a_pass_has_a_total_over_all_frames)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	uint32_t ids[3];

	for (uint32_t i = 0; i < 3; i++)
		ids[i] = gputop_context_add_pass(
			script.context, GPUTOP_NONE,
			gputop_context_add_name(script.context,
						(const char *[]){ "bake", "rare", "sampled" }[i]));
	for (int i = 0; i < 100; i++) {
		struct gputop_frame *frame = script_add(&script, 1, FRAME(.cpu = 10, .gpu = 10));

		if (i == 0 || i % 10 == 5)
			*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){
				.pass = ids[i != 0], .gpu_ns = MS(8), .cpu_ns = MS(2)
			};
		if (i % 4 == 0)
			*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){
				.pass = ids[2], .gpu_ns = MS(1.5), .run_weight = 4
			};
		frame->probe_ns = MS(0.05);
	}

	const struct gputop_stream_summary *summary = script_summarize(&script);
	const struct gputop_pass_summary *passes = summary->passes;
	assert_true(passes[0].only_at_start && !passes[1].only_at_start && !passes[1].is_sampled);
	assert_near(passes[1].gpu_ms.mean, 8, 1e-9);
	assert_near(passes[1].gpu_ms_per_frame, 0.8, 1e-9);
	assert_near(passes[1].cpu_ms_per_frame, 0.2, 1e-9);
	assert_true(passes[2].is_sampled);
	assert_near(passes[2].gpu_ms.mean, 1.5, 1e-9);
	assert_near(passes[2].gpu_ms_per_frame, 1.5, 1e-9);
	assert_near(passes[2].gpu_share, 0.15, 1e-9);
	assert_near(summary->probe_cost_pct, 0.5, 1e-9);
	script_end(&script);
}

TEST(a_sampled_pass_takes_no_more_than_the_one_around_it)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	uint32_t name = gputop_context_add_name(script.context, "pass");
	uint32_t outer = gputop_context_add_pass(script.context, GPUTOP_NONE, name);
	uint32_t inner = gputop_context_add_pass(script.context, outer, name);

	for (int i = 0; i < 100; i++) {
		struct gputop_frame *frame = script_add(&script, 1, FRAME(.cpu = 10, .gpu = 10));

		*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){ .pass = outer,
									    .gpu_ns = MS(4),
									    .cpu_ns = MS(3) };
		*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){
			.pass = inner, .gpu_ns = MS(0.08), .cpu_ns = MS(0.02), .run_weight = 100
		};
	}

	const struct gputop_pass_summary *row = &script_summarize(&script)->passes[1];
	assert_near(row->gpu_ms_per_frame, 4, 1e-9);
	assert_near(row->gpu_share, 0.4, 1e-9);
	assert_near(row->cpu_ms_per_frame, 2, 1e-9);
	script_end(&script);
}

TEST(shaders_are_listed_costliest_first)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	uint32_t sky =
		gputop_context_add_shader(script.context, UINT64_C(0xabcdef0123456789), NULL);
	uint32_t water = gputop_context_add_shader(script.context, 2, "water");
	uint32_t scene = gputop_context_add_name(script.context, "scene");
	uint32_t mirror = gputop_context_add_name(script.context, "mirror");

	for (int i = 0; i < 20; i++) {
		struct gputop_frame *frame = script_add(&script, 1, FRAME(.cpu = 10, .gpu = 10));

		*gputop_frame_add_shader(frame) =
			(struct gputop_frame_shader){ sky, GPUTOP_NONE, 1, MS(1) };
		if (i >= 10) {
			*gputop_frame_add_shader(frame) =
				(struct gputop_frame_shader){ water, scene, 4, MS(2) };
			*gputop_frame_add_shader(frame) =
				(struct gputop_frame_shader){ water, mirror, 2, MS(6) };
		}
		frame->detail->shader_frames = 1;
	}

	const struct gputop_shader_summary *shaders = script_summarize(&script)->shaders;
	assert_int_equal(shaders[0].shader, water);
	assert_near(shaders[0].draws, 3, 1e-9);
	assert_near(shaders[0].gpu_ms, 4, 1e-9);
	assert_near(shaders[0].gpu_share, 0.4, 1e-9);
	assert_int_equal(shaders[0].first_frame, 12);
	assert_int_equal(shaders[0].pass_count, 2);
	assert_int_equal(shaders[0].passes[0], mirror);
	assert_string_equal(script.context->shaders[shaders[1].shader].name, "abcdef01");

	for (int i = 0; i < 20; i++)
		script_add(&script, 1, FRAME(.cpu = 10))->draws = 0;
	assert_near(script_summarize(&script)->shaders[0].draws, 1.5, 1e-9);
	script_end(&script);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fps_is_frames_over_time),
		cmocka_unit_test(a_stream_without_frame_times_has_no_rates),
		cmocka_unit_test(a_range_counts_its_own_frames_and_losses),
		cmocka_unit_test(passes_form_a_tree_with_shares),
		cmocka_unit_test(start_up_is_no_part_of_a_pass_that_recurs),
		cmocka_unit_test(calls_and_experiments_add_up),
		cmocka_unit_test(totals_outlast_the_frames_however_commits_fall),
		cmocka_unit_test(idle_ended_contexts_are_forgotten_first),
		cmocka_unit_test(a_pass_has_a_total_over_all_frames),
		cmocka_unit_test(a_sampled_pass_takes_no_more_than_the_one_around_it),
		cmocka_unit_test(shaders_are_listed_costliest_first),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
