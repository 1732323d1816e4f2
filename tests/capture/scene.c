#include "tests/capture/scene.h"

#include "model/cpu/cpu.h"
#include "model/marks/marks.h"
#include "model/memory/memory.h"

static const struct scene_plan plan = {
	.start_ns = SCENE_START_NS,
	.pid = 4242,
	.drawable = 0x200002,
	.run = { { GPUTOP_RUN_COMMAND, "scene --fast" },
		 { GPUTOP_RUN_OS, "Test, OS" },
		 { GPUTOP_RUN_MEMORY_BYTES, "1048576" } },
	.info = { [GPUTOP_INFO_COMMAND] = "scene",
		  [GPUTOP_INFO_API] = "egl",
		  [GPUTOP_INFO_RENDERER] = "Test GPU, model 1",
		  [GPUTOP_INFO_PCI_ID] = "8086:E20B" },
	.cpu_us = 6000,
	.wait_us = 3000,
	.swap_us = 1000,
	.gpu_us = 5000,
	.gpu_lag_us = 1000,
	.draws = 100,
	.width = 1280,
	.height = 720,
	.first_is_untimed = true,
	.cores = 0.625F,
	.passes = { { "shadows", 0, 0, 1000, 0, 2000, .holds_shadows = true },
		    { "scene", 0, 1000, 2000, 2000, 3000, .follows_shadows = true },
		    { SCENE_HOSTILE_NAME, 1, 1000, 1000, 2000, 1000, .follows_shadows = true } },
	.hitches = { { 50, 100, 30000, .links = true } },
	.upload_us = 200,
	.longest_upload_us = 125,
	.upload_bytes = 4096,
	.sets = { { "pipeline", "GL_ARB_pipeline_statistics_query" },
		  { "never used", "GL_INTEL_performance_query" } },
	.counters = { { "vertices_submitted", "", "Described", NAN, { 300, 300 } },
		      { SCENE_HOSTILE_NAME, "%", "Described", 100, { 12.5, 12.5 } },
		      { "frame", "%", "Described", 100, { 1.0 / 3, NAN } } },
	.message = "A slow path was taken",
	.message_count = 3,
	.message_frames = { 2, 4 },
	.message_us = { 15000, 35000 },
	.notice = "Some sets are hidden.",
	.notice_topic = GPUTOP_TOPIC_COUNTERS,
	.device = { 10, "scene --fast", 1 << 20, { 40 } },
	.module = "/opt/scene",
	.thread = "scene",
	.task = "physics",
	.callers = { "main" },
	.samples = { { { "update" }, 1000, 4000, 1, true },
		     { { SCENE_HOSTILE_NAME }, 6000, 2000, 1 } },
	.task_us = 5000,
	.preempted_us = 1000,
	.has_cpu_counters = true,
};

void
scene_begin(struct scene *scene, struct gputop_session *session)
{
	scene->plan = &plan;
	scene_start(scene, session);
	scene_add_stream(scene, NULL);
	if (scene->details)
		gputop_session_add_context(session, plan.pid, 2, SCENE_START_NS + 1)->ended = true;
}

static void
add_textures(const struct scene *scene)
{
	struct gputop_memory_process *process =
		gputop_memory_add_process(scene->session->memory, plan.pid);
	struct gputop_group_figures figures = { .count = 4, .bytes = 4096 };

	gputop_memory_add_group(process, GPUTOP_OBJECT_TEXTURE, false,
				(const char *[]){ "16x16 RGBA8", "tiles", "" });
	gputop_memory_add_census(process, &(struct gputop_census){ scene->now_ns, scene->frames,
								   true, 4096, 1, &figures });
	gputop_memory_set_origin(
		process, 0,
		(struct gputop_object_origin){ scene->now_ns, 0, GPUTOP_NONE, GPUTOP_UNKNOWN });
}

void
scene_add_the_rest(struct scene *scene)
{
	struct gputop_stream *stream = scene->stream;
	struct gputop_frame *frame = gputop_stream_frame(stream, stream->frames.count - 1);
	struct gputop_cpu *cpu = scene->session->cpu;
	uint32_t draw = gputop_context_add_name(stream->context, "glDrawArrays");
	uint32_t queue = gputop_context_add_name(stream->context, "compute queue");
	uint32_t place = gputop_waits_add_place(
		cpu, (struct gputop_wait_place){ "read", "pipe", .stack = GPUTOP_NONE,
						 .kind = GPUTOP_WAIT_IO });

	*gputop_frame_add_draw(frame) =
		(struct gputop_frame_draw){ draw, GPUTOP_NONE, GPUTOP_NONE, 3, 1000 };
	*gputop_frame_add_span(frame) =
		(struct gputop_frame_span){ queue, 1, frame->gpu_begin_ns, 1000 };
	gputop_waits_add_look(
		cpu, &(struct gputop_look){ scene->now_ns, plan.pid, plan.pid, 1000, place });
	gputop_cpu_add_build(cpu, "0123abcd");
	gputop_marks_add(scene->session->marks, GPUTOP_MARK_OUTPUT, scene->now_ns, "loaded",
			 SIZE_MAX);
	add_textures(scene);
}
