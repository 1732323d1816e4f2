#include "model/cpu/boundary.h"
#include "model/cpu/driver_time.h"
#include "tests/cpu/rig.h"
#include "tests/harness/unit.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* "main@app;read@libc.so.6": callers first. */
static uint32_t
stack_of(struct gputop_cpu *cpu, const char *path)
{
	char *frames = gputop_strdup(path), *rest = frames;
	uint32_t stack = GPUTOP_NONE;

	for (char *frame; (frame = strsep(&rest, ";"));) {
		const char *name = strsep(&frame, "@");
		char *module = gputop_format("%s%s", frame && *frame == '[' ? "" : "/",
					     frame ? frame : "app");
		struct gputop_cpu_location location = {
			gputop_cpu_add_function(cpu, name, gputop_cpu_add_module(cpu, module)),
			GPUTOP_NONE
		};

		stack = gputop_cpu_add_stack(cpu, stack, gputop_cpu_add_location(cpu, location));
		free(module);
	}
	free(frames);
	return stack;
}

static uint32_t
add_place(struct gputop_cpu *cpu, enum gputop_wait_kind kind, const char *call, const char *path)
{
	struct gputop_wait_place place = { call, .stack = path ? stack_of(cpu, path) : GPUTOP_NONE,
					   .kind = kind };

	gputop_cpu_refine_wait(cpu, &place);
	return gputop_waits_add_place(cpu, place);
}

static void
look(struct gputop_cpu *cpu, int32_t tid, int time_ms, int weight_ms, uint32_t place)
{
	assert_true(gputop_waits_add_look(
		cpu, &(struct gputop_look){ MS(time_ms), 1, tid, (uint32_t)MS(weight_ms), place }));
}

TEST(shares_go_by_time_and_not_by_the_number_of_looks)
{
	struct gputop_session *session = rig_session(&gputop_retain_all);
	struct gputop_cpu *cpu = session->cpu;
	uint32_t sleep = add_place(cpu, GPUTOP_WAIT_SLEEP, "nanosleep", "main;nap");
	uint32_t read = add_place(cpu, GPUTOP_WAIT_IO, "read", "main;load");

	look(cpu, 1, 60, 60, sleep);
	look(cpu, 1, 80, 20, add_place(cpu, GPUTOP_WAIT_RUNNING, NULL, NULL));
	for (int time_ms = 85; time_ms <= 100; time_ms += 5)
		look(cpu, 1, time_ms, 5, read);
	look(cpu, 2, 100, 100, read);
	rig_commit(session, 101);

	struct gputop_wait_summary run = gputop_waits_summarize(cpu, 1, 1, NULL);
	assert_int_equal(run.look_count, 6);
	assert_int_equal(run.looks[GPUTOP_WAIT_IO], 4);
	assert_near(run.share[GPUTOP_WAIT_SLEEP], 0.6, 1e-9);
	assert_near(run.share[GPUTOP_WAIT_IO], 0.2, 1e-9);
	assert_int_equal(run.blocked_place, sleep);
	assert_int_equal(run.places[GPUTOP_WAIT_LOCK], GPUTOP_NONE);

	/* The sleep's look stands for only 10 ms of this range. */
	struct gputop_wait_summary part = gputop_waits_summarize(cpu, 1, 1, RANGE(50, 101));
	assert_near(part.share[GPUTOP_WAIT_SLEEP], 0.2, 1e-9);
	assert_int_equal(part.blocked_place, read);
	assert_int_equal(gputop_waits_count(cpu, 1, 1, RANGE(0, 91), read), 2);
	assert_int_equal(gputop_waits_summarize(cpu, 1, 3, NULL).blocked_place, GPUTOP_NONE);
	gputop_session_free(session);
}

TEST(the_run_s_totals_outlast_its_looks)
{
	struct gputop_session *session = rig_session(&gputop_retain_totals);
	uint32_t place = add_place(session->cpu, GPUTOP_WAIT_SLEEP, "nanosleep", "main;nap");

	for (int i = 1; i <= 100000; i++) {
		look(session->cpu, 1, i, 1, place);
		if (i % 1000 == 0)
			rig_commit(session, i);
	}
	assert_in_range(session->cpu->waits.looks.count, 30000, 45000);
	assert_int_equal(gputop_waits_count(session->cpu, 1, 1, NULL, place), 100000);
	assert_false(
		gputop_waits_add_look(session->cpu, &(struct gputop_look){ 0, 1, 1, 1, place }));
	gputop_session_free(session);
}

#define CONDITION "pthread_cond_wait@libc.so.6;futex_wait@libc.so.6"
#define POLL "poll@libc.so.6"

TEST(a_stack_says_whose_wait_it_is)
{
	static const struct {
		const char *call, *path;
		enum gputop_wait_kind by_call, kind;
		const char *named, *api_function, *caller;
	} cases[] = {
		{ "futex", "main;job;" CONDITION, GPUTOP_WAIT_LOCK, GPUTOP_WAIT_LOCK,
		  "pthread_cond_wait", NULL, "job" },
		{ "futex",
		  "main;draw;glFinish@libgputop-probe.so;[swrast_dri.so]@swrast_dri.so;" CONDITION,
		  GPUTOP_WAIT_LOCK, GPUTOP_WAIT_DRIVER, "pthread_cond_wait", "glFinish", "draw" },
		{ "futex", NULL, GPUTOP_WAIT_LOCK, GPUTOP_WAIT_OTHER, "futex" },
		{ "poll",
		  "main;glXSwapBuffers@libGLX.so.0;xcb_wait_for_special_event@libxcb.so.1;" POLL,
		  GPUTOP_WAIT_EVENTS, GPUTOP_WAIT_DISPLAY, "poll", "glXSwapBuffers", "main" },
		{ "poll", "main;XSync@libX11.so.6;" POLL, GPUTOP_WAIT_EVENTS, GPUTOP_WAIT_DISPLAY,
		  "poll", NULL, "main" },
		{ "poll", "main;XNextEvent@libX11.so.6;" POLL, GPUTOP_WAIT_EVENTS,
		  GPUTOP_WAIT_EVENTS, "poll", NULL, "main" },
		{ "nanosleep", "main;pace;libSDL2.so+0x10@libSDL2.so;nanosleep@libc.so.6",
		  GPUTOP_WAIT_SLEEP, GPUTOP_WAIT_SLEEP, "nanosleep", NULL, "pace" },
		{ "read", "main;glewInit@libGLEW.so.2;read@libc.so.6", GPUTOP_WAIT_IO,
		  GPUTOP_WAIT_IO, "read", NULL, "glewInit" },
	};
	struct gputop_session *session = rig_session(&gputop_retain_all);

	for (size_t i = 0; i < GPUTOP_COUNT(cases); i++) {
		const struct gputop_wait_place *place =
			gputop_waits_place(session->cpu, add_place(session->cpu, cases[i].by_call,
								   cases[i].call, cases[i].path));

		assert_int_equal(place->kind, cases[i].kind);
		assert_string_equal(place->call, cases[i].named);
		assert_string_equal(place->api_function ? place->api_function : "",
				    cases[i].api_function ? cases[i].api_function : "");
		assert_string_equal(place->caller ? place->caller : "",
				    cases[i].caller ? cases[i].caller : "");
	}
	gputop_session_free(session);
}

#define COMPILING                                                                                  \
	"main;draw;glDrawArrays@libgputop-probe.so;[iris_dri.so]@iris_dri.so;llvm::a@libLLVM-15."  \
	"so.1;llvm::b@libLLVM-15.so.1;malloc@libc.so.6"

/* Frees the names. */
static void
assert_names(char **names, size_t depth, const char *expected)
{
	char joined[256] = "";

	for (size_t i = 0; i < depth; i++) {
		snprintf(joined + strlen(joined), sizeof(joined) - strlen(joined), "%s%s",
			 i ? " " : "", names[i]);
		free(names[i]);
	}
	free(names);
	assert_string_equal(joined, expected);
}

TEST(a_stack_is_shown_by_its_boundary)
{
	static const char *const cases[][2] = {
		{ COMPILING, "[libLLVM-15.so] glDrawArrays draw main" },
		{ "main;load;fread@libc.so.6;libc.so.6+0x10@libc.so.6;read@libc.so.6",
		  "fread load main" },
		{ "main;a.so+0x1@a.so;a.so+0x2@a.so;a.so+0x3@a.so;hot", "hot a.so+0x3 main" },
		{ "[truncated]@[unknown];llvm::a@libLLVM-15.so.1", "[libLLVM-15.so] [truncated]" },
		{ "[truncated]@[unknown]", "" },
	};
	struct gputop_session *session = rig_session(&gputop_retain_all);

	for (size_t i = 0; i < GPUTOP_COUNT(cases); i++) {
		size_t depth;
		char **names = gputop_cpu_stack_names(session->cpu,
						      stack_of(session->cpu, cases[i][0]), &depth);

		assert_names(names, depth, cases[i][1]);
	}
	gputop_session_free(session);
}

TEST(the_driver_s_time_is_totalled_by_call)
{
	static const struct {
		const char *path;
		int64_t time_ns;
	} samples[] = {
		{ COMPILING, 30 },
		{ "main;hud;glDrawArrays@libGL.so.1", 10 },
		{ "clone@libc.so.6;[iris_dri.so]@iris_dri.so", 25 },
		{ "main;bind;[iris_dri.so]@iris_dri.so", 5 },
		{ "main;think", 100 },
	};
	struct gputop_session *session = rig_session(&gputop_retain_all);
	struct gputop_cpu_profile profile = { 0 };
	size_t count;

	for (size_t i = 0; i < GPUTOP_COUNT(samples); i++)
		gputop_cpu_profile_add(&profile,
				       (struct gputop_cpu_weight){
					       .stack = stack_of(session->cpu, samples[i].path),
					       .time_ns = samples[i].time_ns });

	struct gputop_cpu_driver_time *times =
		gputop_cpu_driver_times(session->cpu, &profile, &count);
	assert_int_equal(count, 3);
	assert_string_equal(times[0].function, "glDrawArrays");
	assert_string_equal(times[0].caller, "draw");
	assert_int_equal(times[0].time_ns, 40);
	assert_string_equal(times[1].function, GPUTOP_CPU_DRIVER_THREADS);
	assert_null(times[1].caller);
	assert_string_equal(times[2].function, GPUTOP_CPU_OTHER_CALLS);
	assert_string_equal(times[2].caller, "bind");
	free(times);
	gputop_cpu_profile_free(&profile);
	gputop_session_free(session);
}

/* Frames of 10 ms, but for one of 100 from 200 ms on, in which `during` has the samples. */
static void
assert_hitch_stack(uint32_t thread, const char *always, const char *const during[2],
		   const char *expected)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	struct gputop_cpu *cpu = script.session->cpu;

	rig_prepare(script.session, script.context->pid);
	script_add(&script, 20, (struct scripted_frame){ .cpu = 10 });
	script_add(&script, 1,
		   (struct scripted_frame){ .cpu = thread ? 10 : 100, .wait = thread ? 90 : 0 });
	script_add(&script, 20, (struct scripted_frame){ .cpu = 10 });
	for (int ms = 0; ms < 500; ms++) {
		const char *path = ms >= 200 && ms < 300 ? during[ms % 2] : always;

		gputop_cpu_add_sample(cpu, &(struct gputop_cpu_sample){ MS(ms), MS(1), thread,
									stack_of(cpu, path),
									GPUTOP_NONE });
	}

	const struct gputop_hitch *hitch = script_summarize(&script)->hitches;
	assert_string_equal(hitch->stack_depth ? hitch->stack[0] : "", expected);
	script_end(&script);
}

TEST(a_hitch_in_a_call_gets_no_other_threads_stack)
{
	struct script script = script_begin("GPU", &gputop_retain_all);
	struct gputop_cpu *cpu = script.session->cpu;

	rig_prepare(script.session, script.context->pid);
	script_add(&script, 20, FRAME(.cpu = 10));
	script_add(&script, 1, FRAME(.cpu = 10, .wait = 90, CALL("glFinish", SYNC, 90)));
	script_add(&script, 20, FRAME(.cpu = 10));
	for (int ms = 200; ms < 500; ms++)
		gputop_cpu_add_sample(cpu, &(struct gputop_cpu_sample){
						   MS(ms), MS(1), 1,
						   stack_of(cpu, ms < 300 ? "rasterise" : "mix"),
						   GPUTOP_NONE });

	const struct gputop_hitch *hitch = script_summarize(&script)->hitches;
	assert_int_equal(hitch->cause, GPUTOP_CAUSE_SYNC);
	assert_int_equal(hitch->stack_depth, 0);
	script_end(&script);
}

TEST(a_hitch_blames_no_steady_thread_and_no_stand_in)
{
	assert_hitch_stack(1, "mix", (const char *[]){ "mix", "mix" }, "");
	assert_hitch_stack(1, "mix", (const char *[]){ "decode", "decode" }, "decode");
	assert_hitch_stack(0, "main", (const char *[]){ COMPILING, COMPILING }, "[libLLVM-15.so]");
	assert_hitch_stack(0, "main",
			   (const char *[]){ "[truncated]@[unknown];a@libLLVM.so",
					     "[truncated]@[unknown];b@libLLVM.so" },
			   "[libLLVM.so]");
	assert_hitch_stack(
		0, "main",
		(const char *[]){ "[truncated]@[unknown];a;hot", "[truncated]@[unknown];b;hot" },
		"hot");
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shares_go_by_time_and_not_by_the_number_of_looks),
		cmocka_unit_test(the_run_s_totals_outlast_its_looks),
		cmocka_unit_test(a_stack_says_whose_wait_it_is),
		cmocka_unit_test(a_stack_is_shown_by_its_boundary),
		cmocka_unit_test(the_driver_s_time_is_totalled_by_call),
		cmocka_unit_test(a_hitch_in_a_call_gets_no_other_threads_stack),
		cmocka_unit_test(a_hitch_blames_no_steady_thread_and_no_stand_in),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
