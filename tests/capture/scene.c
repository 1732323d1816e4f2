#include "tests/capture/scene.h"

#include "model/cpu/cpu.h"
#include "model/device/devices.h"
#include "tests/harness/unit.h"

#define MS GPUTOP_NS_PER_MS
#define PID 4242

enum {
	SHADOWS,
	SCENE,
	HOSTILE_PASS
};
enum {
	LINK_NAME,
	UPLOAD_NAME
};
enum {
	MAIN,
	UPDATE,
	HOSTILE_FUNCTION
};

static void
add_counters(struct gputop_context *context)
{
	static const char *const names[] = { "vertices_submitted", SCENE_HOSTILE_NAME, "frame" };
	uint32_t set =
		gputop_context_add_set(context, "pipeline", "GL_ARB_pipeline_statistics_query");

	gputop_context_add_set(context, "never used", "GL_INTEL_performance_query");
	for (size_t i = 0; i < GPUTOP_COUNT(names); i++)
		gputop_context_add_counter(context, set,
					   gputop_counter_make(names[i], i ? "%" : "", "Described",
							       "test", GPUTOP_AGGREGATE_SUM,
							       i ? 100 : NAN));
}

static void
add_device(struct gputop_session *session)
{
	struct gputop_device *device = gputop_devices_add(session->devices, "0000:03:00.0");
	struct gputop_device_process *process = gputop_device_add_process(device, PID);

	gputop_properties_set(&session->devices->sources, "sysfs", "");
	gputop_properties_set(&device->info, GPUTOP_DEVICE_NAME, "Test GPU");
	gputop_properties_set(&device->info, GPUTOP_DEVICE_PCI_ID, "8086:E20B");
	gputop_properties_set(&device->info, GPUTOP_DEVICE_BDF, "0000:03:00.0");
	gputop_device_set_text(device, &process->command, "scene --fast");
}

static void
add_details(struct gputop_context *context)
{
	char text[] = "A slow path was taken";

	gputop_context_add_name(context, "glLinkProgram");
	gputop_context_add_name(context, "glBufferData");
	gputop_context_add_pass(context, GPUTOP_NONE, gputop_context_add_name(context, "shadows"));
	gputop_context_add_pass(context, GPUTOP_NONE, gputop_context_add_name(context, "scene"));
	gputop_context_add_pass(context, SCENE,
				gputop_context_add_name(context, SCENE_HOSTILE_NAME));
	add_counters(context);
	gputop_context_add_message(context, &(struct gputop_message){ text, 0x8250, 0x9147, 3, 2, 4,
								      SCENE_START_NS + 15 * MS,
								      SCENE_START_NS + 35 * MS });
	gputop_session_notice(context->session, GPUTOP_TOPIC_COUNTERS, "Some sets are hidden.");
	gputop_session_add_context(context->session, PID, 2, SCENE_START_NS + 1)->ended = true;
	add_device(context->session);
}

static void
add_symbols(struct gputop_cpu *cpu)
{
	static const char *const names[] = { "main", "update", SCENE_HOSTILE_NAME };
	uint32_t module = gputop_cpu_add_module(cpu, "/opt/scene");
	uint32_t file = gputop_cpu_add_file(cpu, "scene.c");

	cpu->sampling = (struct gputop_cpu_sampling){ GPUTOP_CPU_METHOD_PERF, MS };
	gputop_cpu_name_thread(cpu, gputop_cpu_add_thread(cpu, PID, PID, SCENE_START_NS), "scene");
	gputop_cpu_add_task_kind(cpu, "engine", "physics", false);
	for (uint32_t i = 0; i < GPUTOP_COUNT(names); i++) {
		struct gputop_cpu_location location = {
			gputop_cpu_add_function(cpu, names[i], module), file, 10 + i
		};

		gputop_cpu_add_stack(cpu, i == MAIN ? GPUTOP_NONE : MAIN,
				     gputop_cpu_add_location(cpu, location));
	}
}

void
scene_begin(struct scene *scene, struct gputop_session *session)
{
	struct gputop_context *context =
		gputop_session_add_context(session, PID, 1, SCENE_START_NS);

	scene->session = session;
	scene->stream = gputop_context_stream(context, 0x200002);
	session->start_ns = session->end_ns = scene->now_ns = SCENE_START_NS;
	gputop_session_set(session, GPUTOP_RUN_COMMAND, "scene --fast");
	gputop_session_set(session, GPUTOP_RUN_OS, "Test, OS");
	gputop_session_set(session, GPUTOP_RUN_MEMORY_BYTES, "1048576");
	gputop_context_set_info(context, GPUTOP_INFO_COMMAND, "scene");
	gputop_context_set_info(context, GPUTOP_INFO_API, "egl");
	gputop_context_set_info(context, GPUTOP_INFO_RENDERER, "Test GPU, model 1");
	gputop_context_set_info(context, GPUTOP_INFO_PCI_ID, "8086:E20B");
	if (scene->details)
		add_details(context);
	if (scene->cpu)
		add_symbols(session->cpu);
}

static void
add_frame_details(const struct scene *scene, struct gputop_frame *frame, int64_t link_ns)
{
	int64_t begin_ns = scene->now_ns, gpu_ns = frame->gpu_begin_ns;
	int64_t shadows_ns = 2 * MS + scene->shadows_ns;
	const double counters[] = { 300, 12.5, frame->number % 2 ? NAN : 1.0 / 3 };

	*gputop_frame_add_call(frame) =
		(struct gputop_frame_call){ UPLOAD_NAME, GPUTOP_CALL_UPLOAD, 2,     MS / 5,
					    4096,        begin_ns,           MS / 8 };
	if (link_ns)
		*gputop_frame_add_call(frame) = (struct gputop_frame_call){
			LINK_NAME,      GPUTOP_CALL_SHADER, 1,      link_ns,
			GPUTOP_UNKNOWN, begin_ns + 5 * MS,  link_ns
		};
	*gputop_frame_add_pass(frame) =
		(struct gputop_frame_pass){ SHADOWS, begin_ns, MS, gpu_ns, shadows_ns };
	*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){ SCENE, begin_ns + MS, 2 * MS,
								    gpu_ns + shadows_ns, 3 * MS };
	*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){ HOSTILE_PASS, begin_ns + MS, MS,
								    gpu_ns + shadows_ns, MS };
	gputop_frame_set_counters(frame, 0, counters, GPUTOP_COUNT(counters));

	struct gputop_device_value values[] = { { GPUTOP_READING_BUSY, 40 },
						{ GPUTOP_READING_TEMPERATURE, 55 } };
	struct gputop_device_use use = { PID, 40, 1 << 20, NAN };
	if (frame->number % 10 == 0)
		gputop_device_add_sample(
			scene->session->devices->items[0],
			&(struct gputop_device_sample){ frame->end_ns - 100 * MS, frame->end_ns,
							GPUTOP_DEVICE_ACTIVE, 2, 1, values, &use });
}

static void
add_cpu(const struct scene *scene, int64_t end_ns)
{
	struct gputop_cpu *cpu = scene->session->cpu;
	int64_t begin_ns = scene->now_ns;

	gputop_cpu_add_sample(cpu,
			      &(struct gputop_cpu_sample){ begin_ns + MS, 4 * MS, 0, UPDATE, 0 });
	gputop_cpu_add_sample(cpu, &(struct gputop_cpu_sample){ begin_ns + 6 * MS, 2 * MS, 0,
								HOSTILE_FUNCTION, GPUTOP_NONE });
	gputop_cpu_add_task(cpu, &(struct gputop_cpu_task){ begin_ns, begin_ns + 5 * MS });
	gputop_cpu_add_span(
		cpu, &(struct gputop_cpu_span){ begin_ns, begin_ns + 7 * MS, 0, 6 * MS, MS, 2, 1 });
	gputop_cpu_add_reading(
		cpu, &(struct gputop_cpu_reading){ begin_ns, end_ns, 2000, 3000, 50, 3000 });
}

static int64_t
noise_ns(struct scene *scene)
{
	return scene->noise ? (int64_t)(next_random(&scene->noise) % MS) : 0;
}

struct gputop_frame *
scene_add_frame(struct scene *scene)
{
	int64_t number = ++scene->frames;
	int64_t link_ns = scene->details && number % 100 == 50 ? 30 * MS : 0;
	int64_t cpu_ns = 6 * MS + link_ns + noise_ns(scene), wait_ns = 3 * MS + noise_ns(scene);
	int64_t swap_ns = MS + scene->shadows_ns + noise_ns(scene);
	int64_t end_ns = scene->now_ns + cpu_ns + wait_ns + swap_ns;
	struct gputop_frame *frame = gputop_stream_add_frame(scene->stream, number, end_ns);

	if (number > 1) {
		frame->frame_ns = end_ns - scene->now_ns;
		frame->cpu_ns = cpu_ns;
		frame->wait_ns = wait_ns;
		frame->swap_ns = swap_ns;
	}
	frame->gpu_begin_ns = scene->now_ns + MS;
	frame->gpu_ns = 5 * MS + scene->shadows_ns + noise_ns(scene);
	frame->draws = 100;
	frame->dispatches = 0;
	frame->tid = PID;
	frame->width = 1280;
	frame->height = 720;
	frame->swap_interval = 0;
	if (number % 25 == 0)
		frame->process_cores = frame->busiest_thread_cores = 0.625F;
	if (scene->details)
		add_frame_details(scene, frame, link_ns);
	if (scene->cpu)
		add_cpu(scene, end_ns);
	scene->session->end_ns = scene->now_ns = end_ns;
	return frame;
}
