#include "tests/web/scene.h"

#include "tests/harness/scene.h"
#include "tests/harness/unit.h"

static const struct scene_plan plan = {
	.start_ns = 100 * GPUTOP_NS_PER_S,
	.pid = 4242,
	.drawable = 1,
	.run = { { GPUTOP_RUN_COMMAND, "game --level 1" }, { GPUTOP_RUN_CPU_COUNT, "4" } },
	.info = { [GPUTOP_INFO_COMMAND] = "game",
		  [GPUTOP_INFO_API] = "egl",
		  [GPUTOP_INFO_RENDERER] = "Test renderer" },
	.cpu_us = 6000,
	.wait_us = 1000,
	.swap_us = 3000,
	.gpu_us = 9500,
	.gpu_lag_us = 250,
	.draws = 12,
	.dispatches = GPUTOP_UNKNOWN,
	.swap_interval = GPUTOP_SWAP_INTERVAL_UNKNOWN,
	.passes = { { "scene", 0, 0, 4000, 0, 8000, .holds_shadows = true },
		    { "shadows", 1, 0, 1000, 0, 2000, .holds_shadows = true },
		    { "post", 0, 4000, 1000, 8000, 1500, .follows_shadows = true } },
	.hitches = { { 200, 0, 33000, .links = true, .function = "draw_scene" },
		     { 700, 0, 20000, .function = "load_level" } },
	.sets = { { "pipeline", "test" } },
	.counters = { { "vertices", "", "Vertices sent", NAN, { 36, 36 } } },
	.message = "Recompiling a shader",
	.message_count = 1,
	.message_frames = { 200, 200 },
	.message_us = { 2033000, 2033000 },
	.notice = "A notice",
	.device = { 50, "/usr/bin/game", 1 << 28, { 40, 80 }, true },
	.module = "/usr/bin/game",
	.thread = "render",
	.task = "step",
	.callers = { "main", "run_frame" },
	.samples = { { { "physics" }, 500, 1000, 2, true },
		     { { "draw_scene", "draw_menu" }, 2500, 1000, 4 } },
	.task_us = 2000,
};

/* Up to 4 ms, and twenty times that in one frame of 500. */
static int64_t
noise_ns(uint64_t seed)
{
	int64_t ns = (int64_t)(next_random(&seed) % (4 * GPUTOP_NS_PER_MS));

	return next_random(&seed) % 500 ? ns : 20 * ns;
}

struct gputop_session *
scene_build(const struct scene_order *order)
{
	struct scene scene = { &plan,
			       .details = !order->timing_only,
			       .cpu = !order->timing_only,
			       .suffix = order->suffix,
			       .turn = order->frames / 2,
			       .shadows_ns = order->extra_ns };

	scene_start(&scene, gputop_session_new(&gputop_retain_all));
	scene_add_stream(&scene, NULL);
	while (scene.frames < order->frames) {
		scene.extra_cpu_ns = order->timing_only ? noise_ns((uint64_t)scene.frames + 1) : 0;
		scene_add_frame(&scene);
	}
	scene.stream->context->ended = true;
	gputop_session_commit(scene.session);
	return scene.session;
}
