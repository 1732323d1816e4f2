#include "tests/web/scene.h"

#include "model/cpu/cpu.h"
#include "model/device/devices.h"
#include "tests/harness/unit.h"

#include <stdio.h>

#define MS GPUTOP_NS_PER_MS
#define START_NS (100 * GPUTOP_NS_PER_S)
#define PID 4242

struct builder {
	const struct scene *scene;
	struct gputop_session *session;
	struct gputop_context *context;
	struct gputop_device *device;
	uint32_t passes[3], thread, task, engine, counter;
};

struct name {
	char text[200];
};

static struct name
named(const struct builder *builder, const char *text)
{
	struct name name;

	snprintf(name.text, sizeof(name.text), "%s%s", text, builder->scene->suffix);
	return name;
}

#define NAME(words) (named(builder, words).text)

static uint32_t
gl_name(const struct builder *builder, const char *text)
{
	return gputop_context_add_name(builder->context, NAME(text));
}

static void
add_context(struct builder *builder)
{
	struct gputop_context *context =
		gputop_session_add_context(builder->session, PID, 1, START_NS);

	builder->context = context;
	gputop_context_set_info(context, GPUTOP_INFO_COMMAND, NAME("game"));
	gputop_context_set_info(context, GPUTOP_INFO_API, "egl");
	gputop_context_set_info(context, GPUTOP_INFO_RENDERER, NAME("Test renderer"));
	if (builder->scene->timing_only)
		return;
	builder->passes[0] =
		gputop_context_add_pass(context, GPUTOP_NONE, gl_name(builder, "scene"));
	builder->passes[1] =
		gputop_context_add_pass(context, builder->passes[0], gl_name(builder, "shadows"));
	builder->passes[2] =
		gputop_context_add_pass(context, GPUTOP_NONE, gl_name(builder, "post"));
	gputop_context_add_counter(context,
				   gputop_context_add_set(context, NAME("pipeline"), "test"),
				   gputop_counter_make(NAME("vertices"), "", NAME("Vertices sent"),
						       "test", GPUTOP_AGGREGATE_SUM, NAN));
}

static void
add_device(struct builder *builder)
{
	struct gputop_device *device =
		gputop_devices_add(builder->session->devices, "0000:03:00.0");
	struct gputop_device_process *process = gputop_device_add_process(device, PID);

	builder->device = device;
	builder->engine = gputop_device_add_reading(device, GPUTOP_READING_BUSY, NAME("render"));
	builder->counter =
		gputop_device_add_reading(device, GPUTOP_READING_COUNTER, NAME("EuActive"));
	device->readings[builder->counter].counter.aggregate = GPUTOP_AGGREGATE_MEAN;
	gputop_properties_set(&device->info, GPUTOP_DEVICE_NAME, NAME("Test GPU"));
	gputop_properties_set(&device->info, GPUTOP_DEVICE_BDF, device->key);
	gputop_device_set_text(device, &process->command, NAME("/usr/bin/game"));
	gputop_device_set_text(device, &process->engines, "render");
	gputop_device_set_text(device, &device->readings[GPUTOP_READING_POWER].problem,
			       NAME("no power sensor"));
}

static void
add_device_sample(const struct builder *builder, int64_t end_ns, double busy_pct)
{
	const struct gputop_device_sample *last = gputop_device_latest(builder->device);
	struct gputop_device_value values[] = {
		{ GPUTOP_READING_BUSY, busy_pct },  { GPUTOP_READING_FREQUENCY, 1500 },
		{ GPUTOP_READING_TEMPERATURE, 55 }, { GPUTOP_READING_MEMORY_USED, 1 << 30 },
		{ builder->engine, busy_pct },      { builder->counter, 25 },
	};
	struct gputop_device_use use = { PID, busy_pct, 1 << 28, NAN };

	gputop_device_add_sample(builder->device, &(struct gputop_device_sample){
							  last ? last->end_ns : START_NS, end_ns,
							  GPUTOP_DEVICE_ACTIVE,
							  GPUTOP_COUNT(values), 1, values, &use });
}

static uint32_t
stack_of(const struct builder *builder, const char *leaf)
{
	struct gputop_cpu *cpu = builder->session->cpu;
	uint32_t module = gputop_cpu_add_module(cpu, NAME("/usr/bin/game")), stack = GPUTOP_NONE;
	const char *const path[] = { "main", "run_frame", leaf };

	for (size_t i = 0; i < GPUTOP_COUNT(path); i++) {
		struct gputop_cpu_location location = {
			gputop_cpu_add_function(cpu, NAME(path[i]), module), GPUTOP_NONE, 0
		};

		stack = gputop_cpu_add_stack(cpu, stack, gputop_cpu_add_location(cpu, location));
	}
	return stack;
}

static void
add_samples(const struct builder *builder, const struct gputop_frame *frame, bool second_half)
{
	struct gputop_cpu *cpu = builder->session->cpu;
	int64_t begin_ns = frame->end_ns - frame->frame_ns;

	for (int64_t ms = 0; ms < frame->cpu_ns / MS; ms++) {
		const char *leaf = second_half ? "draw_menu" : "draw_scene";

		if (ms < 2)
			leaf = "physics";
		else if (ms >= 6 && frame->number == 700)
			leaf = "load_level";
		gputop_cpu_add_sample(
			cpu, &(struct gputop_cpu_sample){ begin_ns + ms * MS + MS / 2, MS,
							  builder->thread, stack_of(builder, leaf),
							  ms < 2 ? builder->task : GPUTOP_NONE });
	}
	gputop_cpu_add_task(cpu, &(struct gputop_cpu_task){ begin_ns, begin_ns + 2 * MS,
							    builder->thread, builder->task, 0 });
	gputop_cpu_add_span(cpu, &(struct gputop_cpu_span){ begin_ns, begin_ns + frame->cpu_ns,
							    builder->thread,
							    (uint32_t)frame->cpu_ns, 0, 1, 0 });
}

static void
add_detail(const struct builder *builder, struct gputop_frame *frame)
{
	int64_t begin_ns = frame->end_ns - frame->frame_ns, gpu_ns = frame->gpu_begin_ns;
	int64_t extra_ns = builder->scene->extra_ns;

	*gputop_frame_add_pass(frame) =
		(struct gputop_frame_pass){ builder->passes[0], begin_ns, 4 * MS, gpu_ns,
					    8 * MS + extra_ns };
	*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){ builder->passes[1], begin_ns,
								    MS, gpu_ns, 2 * MS + extra_ns };
	*gputop_frame_add_pass(frame) =
		(struct gputop_frame_pass){ builder->passes[2], begin_ns + 4 * MS, MS,
					    gpu_ns + 8 * MS + extra_ns, 3 * MS / 2 };
	gputop_frame_set_counters(frame, 0, (double[]){ 36 }, 1);
	if (frame->number != 200)
		return;
	*gputop_frame_add_call(frame) =
		(struct gputop_frame_call){ gl_name(builder, "glLinkProgram"),
					    GPUTOP_CALL_SHADER,
					    1,
					    33 * MS,
					    GPUTOP_UNKNOWN,
					    begin_ns + 5 * MS,
					    33 * MS };
	gputop_context_add_message(builder->context,
				   &(struct gputop_message){ NAME("Recompiling a shader"), 0x8250,
							     0x9147, 1, 200, 200, frame->end_ns,
							     frame->end_ns });
}

static int64_t
excess_ns(const struct scene *scene, int64_t number)
{
	uint64_t seed = (uint64_t)number;
	int64_t noise_ns = (int64_t)(next_random(&seed) % (4 * MS));

	if (scene->timing_only)
		return next_random(&seed) % 500 ? noise_ns : 20 * noise_ns;
	return (number == 200) * (33 * MS) + (number == 700) * (20 * MS);
}

static void
add_frame(const struct builder *builder, struct gputop_stream *stream, int64_t number)
{
	const struct scene *scene = builder->scene;
	int64_t hitch_ns = excess_ns(scene, number);
	int64_t begin_ns = builder->session->end_ns,
		frame_ns = 10 * MS + scene->extra_ns + hitch_ns;
	struct gputop_frame *frame = gputop_stream_add_frame(stream, number, begin_ns + frame_ns);
	bool second_half = number > scene->frames / 2;

	builder->session->end_ns = frame->end_ns;
	frame->frame_ns = frame_ns;
	frame->cpu_ns = 6 * MS + hitch_ns;
	frame->wait_ns = MS;
	frame->swap_ns = 3 * MS + scene->extra_ns;
	frame->gpu_begin_ns = begin_ns + MS / 4;
	frame->gpu_ns = 19 * MS / 2 + scene->extra_ns;
	frame->draws = 12;
	frame->tid = PID;
	if (scene->timing_only)
		return;
	add_detail(builder, frame);
	add_samples(builder, frame, second_half);
	if (number % 50 == 0)
		add_device_sample(builder, frame->end_ns, second_half ? 80 : 40);
}

struct gputop_session *
scene_build(const struct scene *scene)
{
	struct gputop_session *session = gputop_session_new(&gputop_retain_all);
	struct builder *builder = &(struct builder){ scene, session };
	struct gputop_stream *stream;

	session->start_ns = session->end_ns = START_NS;
	gputop_session_set(session, GPUTOP_RUN_COMMAND, NAME("game --level 1"));
	gputop_session_set(session, GPUTOP_RUN_CPU_COUNT, "4");
	add_context(builder);
	if (!scene->timing_only) {
		gputop_session_notice(session, GPUTOP_TOPIC_RUN, "%s", NAME("A notice"));
		add_device(builder);
		session->cpu->sampling = (struct gputop_cpu_sampling){ GPUTOP_CPU_METHOD_PERF, MS };
		builder->thread = gputop_cpu_add_thread(session->cpu, PID, PID, START_NS);
		gputop_cpu_name_thread(session->cpu, builder->thread, NAME("render"));
		builder->task =
			gputop_cpu_add_task_kind(session->cpu, NAME("engine"), NAME("step"), false);
	}
	stream = gputop_context_stream(builder->context, 1);
	for (int64_t number = 1; number <= scene->frames; number++)
		add_frame(builder, stream, number);
	builder->context->ended = true;
	gputop_session_commit(session);
	return session;
}
