#include "tests/harness/scene.h"

#include "model/cpu/cpu.h"
#include "model/device/devices.h"
#include "tests/harness/unit.h"

#include <stdio.h>

#define US GPUTOP_NS_PER_US
#define MS GPUTOP_NS_PER_MS

/* A context's first names. */
enum {
	LINK_NAME,
	UPLOAD_NAME
};

struct scene_name {
	char text[512];
};

static struct scene_name
named(const struct scene *scene, const char *text)
{
	struct scene_name name;

	snprintf(name.text, sizeof(name.text), "%s%s", text, scene->suffix ? scene->suffix : "");
	return name;
}

#define NAME(words) (named(scene, words).text)

static bool
has_turned(const struct scene *scene, const struct gputop_frame *frame)
{
	return scene->turn && frame->number > scene->turn;
}

static void
add_device(const struct scene *scene)
{
	struct gputop_devices *devices = scene->session->devices;
	struct gputop_device *device = gputop_devices_add(devices, "0000:03:00.0");
	struct gputop_device_process *process = gputop_device_add_process(device, scene->plan->pid);
	uint32_t counter;

	gputop_properties_set(&devices->sources, "sysfs", "");
	gputop_properties_set(&device->info, GPUTOP_DEVICE_NAME, NAME("Test GPU"));
	gputop_properties_set(&device->info, GPUTOP_DEVICE_PCI_ID, "8086:E20B");
	gputop_properties_set(&device->info, GPUTOP_DEVICE_BDF, device->key);
	gputop_device_set_text(device, &process->command, NAME(scene->plan->device.process));
	if (!scene->plan->device.has_engines)
		return;
	gputop_device_add_reading(device, GPUTOP_READING_BUSY, NAME("render"));
	counter = gputop_device_add_reading(device, GPUTOP_READING_COUNTER, NAME("EuActive"));
	device->readings[counter].counter.aggregate = GPUTOP_AGGREGATE_MEAN;
	gputop_device_set_text(device, &process->engines, "render");
	gputop_device_set_text(device, &device->readings[GPUTOP_READING_POWER].problem,
			       NAME("no power sensor"));
}

static void
add_device_sample(const struct scene *scene, const struct gputop_frame *frame)
{
	const struct scene_plan *plan = scene->plan;
	struct gputop_device *device = scene->session->devices->items[0];
	const struct gputop_device_sample *last = gputop_device_latest(device);
	double busy_pct = plan->device.busy_pct[has_turned(scene, frame)];
	struct gputop_device_value few[] = { { GPUTOP_READING_BUSY, busy_pct },
					     { GPUTOP_READING_TEMPERATURE, 55 } };
	struct gputop_device_value all[] = {
		{ GPUTOP_READING_BUSY, busy_pct },  { GPUTOP_READING_FREQUENCY, 1500 },
		{ GPUTOP_READING_TEMPERATURE, 55 }, { GPUTOP_READING_MEMORY_USED, 1 << 30 },
		{ GPUTOP_MAIN_READINGS, busy_pct }, { GPUTOP_MAIN_READINGS + 1, 25 },
	};
	struct gputop_device_use use = { plan->pid, busy_pct, plan->device.process_bytes, NAN };
	struct gputop_device_sample sample = { frame->end_ns - 100 * MS,
					       frame->end_ns,
					       GPUTOP_DEVICE_ACTIVE,
					       GPUTOP_COUNT(few),
					       1,
					       few,
					       &use };

	if (plan->device.has_engines) {
		sample.begin_ns = last ? last->end_ns : plan->start_ns;
		sample.value_count = GPUTOP_COUNT(all);
		sample.values = all;
	}
	gputop_device_add_sample(device, &sample);
}

static uint32_t
call_from(const struct scene *scene, uint32_t stack, const char *name)
{
	struct gputop_cpu *cpu = scene->session->cpu;
	uint32_t module = gputop_cpu_add_module(cpu, NAME(scene->plan->module));
	uint32_t function = gputop_cpu_add_function(cpu, NAME(name), module);
	struct gputop_cpu_location location = { function, gputop_cpu_add_file(cpu, "scene.c"),
						10 + function };

	return gputop_cpu_add_stack(cpu, stack, gputop_cpu_add_location(cpu, location));
}

static void
add_samples(const struct scene *scene, const struct scene_samples *samples, bool turned)
{
	uint32_t stack = GPUTOP_NONE;

	for (const char *const *caller = scene->plan->callers; *caller; caller++)
		stack = call_from(scene, stack, *caller);
	stack = call_from(scene, stack, samples->functions[turned && samples->functions[1]]);
	for (int64_t i = 0; i < samples->count; i++)
		gputop_cpu_add_sample(
			scene->session->cpu,
			&(struct gputop_cpu_sample){
				scene->now_ns + (samples->at + i * samples->each_us) * US,
				(uint32_t)(samples->each_us * US), 0, stack,
				samples->in_task ? 0 : GPUTOP_NONE });
}

static void
add_cpu(const struct scene *scene, const struct gputop_frame *frame,
	const struct scene_hitch *hitch)
{
	const struct scene_plan *plan = scene->plan;
	struct gputop_cpu *cpu = scene->session->cpu;
	int64_t begin_ns = scene->now_ns, running_ns = plan->cpu_us * US;
	int64_t preempted_ns = plan->preempted_us * US;

	for (const struct scene_samples *samples = plan->samples; samples->count; samples++)
		add_samples(scene, samples, has_turned(scene, frame));
	if (hitch->function) {
		add_samples(
			scene,
			&(struct scene_samples){
				{ hitch->function }, plan->cpu_us + 500, 1000, hitch->us / 1000 },
			false);
		running_ns += hitch->us * US;
	}
	gputop_cpu_add_task(cpu,
			    &(struct gputop_cpu_task){ begin_ns, begin_ns + plan->task_us * US });
	gputop_cpu_add_span(
		cpu, &(struct gputop_cpu_span){ begin_ns, begin_ns + running_ns + preempted_ns, 0,
						(uint32_t)running_ns, (uint32_t)preempted_ns,
						preempted_ns ? 2 : 1, preempted_ns ? 1 : 0 });
	if (plan->has_cpu_counters)
		gputop_cpu_add_reading(cpu, &(struct gputop_cpu_reading){ begin_ns, frame->end_ns,
									  2000, 3000, 50, 3000 });
}

void
scene_start(struct scene *scene, struct gputop_session *session)
{
	const struct scene_plan *plan = scene->plan;
	struct gputop_cpu *cpu = session->cpu;

	scene->session = session;
	session->start_ns = session->end_ns = scene->now_ns = plan->start_ns;
	for (size_t i = 0; plan->run[i][0]; i++)
		gputop_session_set(session, plan->run[i][0],
				   i ? plan->run[i][1] : NAME(plan->run[i][1]));
	if (scene->details && plan->notice)
		gputop_session_notice(session, plan->notice_topic, "%s", NAME(plan->notice));
	if (scene->details && plan->device.every)
		add_device(scene);
	if (!scene->cpu)
		return;
	cpu->sampling = (struct gputop_cpu_sampling){ GPUTOP_CPU_METHOD_PERF, MS };
	gputop_cpu_name_thread(cpu,
			       gputop_cpu_add_thread(cpu, plan->pid, plan->pid, plan->start_ns),
			       NAME(plan->thread));
	gputop_cpu_add_task_kind(cpu, NAME("engine"), NAME(plan->task), false);
}

static void
describe_details(const struct scene *scene, struct gputop_context *context)
{
	const struct scene_plan *plan = scene->plan;
	uint32_t outer[SCENE_LIST_SIZE + 1] = { GPUTOP_NONE };

	gputop_context_add_name(context, NAME("glLinkProgram"));
	gputop_context_add_name(context, NAME("glBufferData"));
	for (const struct scene_pass *pass = plan->passes; pass->name; pass++)
		outer[pass->depth + 1] =
			gputop_context_add_pass(context, outer[pass->depth],
						gputop_context_add_name(context, NAME(pass->name)));
	for (size_t i = 0; plan->sets[i][0]; i++)
		gputop_context_add_set(context, NAME(plan->sets[i][0]), plan->sets[i][1]);
	for (const struct scene_counter *counter = plan->counters; counter->name; counter++)
		gputop_context_add_counter(context, plan->running_set,
					   gputop_counter_make(NAME(counter->name), counter->unit,
							       NAME(counter->description), "test",
							       GPUTOP_AGGREGATE_SUM,
							       counter->maximum));
	if (plan->message)
		gputop_context_add_message(
			context, &(struct gputop_message){
					 NAME(plan->message), 0x8250, 0x9147, plan->message_count,
					 plan->message_frames[0], plan->message_frames[1],
					 plan->start_ns + plan->message_us[0] * US,
					 plan->start_ns + plan->message_us[1] * US });
}

struct gputop_stream *
scene_add_stream(struct scene *scene, const char *program)
{
	struct gputop_session *session = scene->session;
	struct gputop_context *context = gputop_session_add_context(
		session, scene->plan->pid, (uint32_t)session->context_count + 1, session->end_ns);
	struct gputop_stream *stream = gputop_context_stream(context, scene->plan->drawable);

	for (enum gputop_info key = 0; key < GPUTOP_INFO_COUNT; key++) {
		const char *value = scene->plan->info[key];

		if (value)
			gputop_context_set_info(context, key,
						key == GPUTOP_INFO_API ? value : NAME(value));
	}
	if (program)
		gputop_context_set_info(context, GPUTOP_INFO_COMMAND, program);
	if (scene->details)
		describe_details(scene, context);
	if (!scene->stream)
		scene->stream = stream;
	return stream;
}

static void
add_details(const struct scene *scene, struct gputop_frame *frame, const struct scene_hitch *hitch)
{
	const struct scene_plan *plan = scene->plan;
	double values[SCENE_LIST_SIZE];
	uint32_t count = 0;

	if (plan->upload_us)
		*gputop_frame_add_call(frame) =
			(struct gputop_frame_call){ .name = UPLOAD_NAME,
						    .call_class = GPUTOP_CALL_UPLOAD,
						    .count = 2,
						    .total_ns = plan->upload_us * US,
						    .bytes = plan->upload_bytes,
						    .longest_begin_ns = scene->now_ns,
						    .longest_ns = plan->longest_upload_us * US };
	if (hitch->links)
		*gputop_frame_add_call(frame) =
			(struct gputop_frame_call){ .name = LINK_NAME,
						    .call_class = GPUTOP_CALL_SHADER,
						    .count = 1,
						    .total_ns = hitch->us * US,
						    .bytes = GPUTOP_UNKNOWN,
						    .longest_begin_ns = scene->now_ns + 5 * MS,
						    .longest_ns = hitch->us * US };
	for (const struct scene_pass *pass = plan->passes; pass->name; pass++) {
		int64_t gpu_at_ns = pass->gpu_at * US + pass->follows_shadows * scene->shadows_ns;

		*gputop_frame_add_pass(frame) = (struct gputop_frame_pass){
			.pass = (uint32_t)(pass - plan->passes),
			.cpu_begin_ns = scene->now_ns + pass->cpu_at * US,
			.cpu_ns = pass->cpu_us * US,
			.gpu_begin_ns =
				plan->gpu_lag_us ? frame->gpu_begin_ns + gpu_at_ns : GPUTOP_UNKNOWN,
			.gpu_ns = pass->gpu_us * US + pass->holds_shadows * scene->shadows_ns,
		};
	}
	for (; plan->counters[count].name; count++)
		values[count] = plan->counters[count].values[frame->number % 2];
	gputop_frame_set_counters(frame, (int32_t)plan->running_set, values, count);
	if (plan->device.every && frame->number % plan->device.every == 0)
		add_device_sample(scene, frame);
}

/* Returns an empty one for an ordinary frame. */
static const struct scene_hitch *
hitch_in(const struct scene *scene, int64_t number)
{
	const struct scene_hitch *hitch = scene->plan->hitches;

	while (hitch->frame &&
	       !(scene->details && (hitch->every ? number % hitch->every : number) == hitch->frame))
		hitch++;
	return hitch;
}

static int64_t
noisy_ns(struct scene *scene, int64_t us)
{
	return us * US + (scene->noise ? (int64_t)(next_random(&scene->noise) % MS) : 0);
}

struct gputop_frame *
scene_add_frame_to(struct scene *scene, struct gputop_stream *stream)
{
	const struct scene_plan *plan = scene->plan;
	int64_t number = (int64_t)(stream->frames.count + stream->forgotten) + 1;
	const struct scene_hitch *hitch = hitch_in(scene, number);
	int64_t saved_us =
		scene->experiments ? (plan->cpu_us + plan->wait_us + plan->swap_us) / 2 : 0;
	int64_t cpu_ns =
		noisy_ns(scene, plan->cpu_us + !hitch->sleeps * hitch->us) + scene->extra_cpu_ns;
	int64_t wait_ns = noisy_ns(scene, plan->wait_us + hitch->sleeps * hitch->us);
	int64_t swap_ns = noisy_ns(scene, plan->swap_us - saved_us) + scene->shadows_ns;
	struct gputop_frame *frame;

	scene->now_ns = scene->session->end_ns;
	frame = gputop_stream_add_frame(stream, number, scene->now_ns + cpu_ns + wait_ns + swap_ns);
	if (number > 1 || !plan->first_is_untimed) {
		frame->frame_ns = cpu_ns + wait_ns + swap_ns;
		frame->cpu_ns = cpu_ns;
		frame->wait_ns = wait_ns;
		frame->swap_ns = swap_ns;
	}
	if (plan->gpu_lag_us)
		frame->gpu_begin_ns = scene->now_ns + plan->gpu_lag_us * US;
	frame->gpu_ns =
		noisy_ns(scene, plan->gpu_us / (scene->experiments ? 10 : 1)) + scene->shadows_ns;
	frame->draws = plan->draws;
	frame->dispatches = plan->dispatches;
	frame->tid = (uint32_t)plan->pid;
	frame->width = plan->width;
	frame->height = plan->height;
	frame->swap_interval = plan->swap_interval;
	frame->experiments = scene->experiments;
	if (plan->cores > 0 && number % 25 == 0)
		frame->process_cores = frame->busiest_thread_cores = plan->cores;
	if (scene->details)
		add_details(scene, frame, hitch);
	if (scene->cpu)
		add_cpu(scene, frame, hitch);
	scene->frames += stream == scene->stream;
	scene->session->end_ns = scene->now_ns = frame->end_ns;
	return frame;
}

struct gputop_frame *
scene_add_frame(struct scene *scene)
{
	return scene_add_frame_to(scene, scene->stream);
}
