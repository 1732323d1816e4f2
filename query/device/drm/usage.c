/* The fdinfo back end: adds clients up, by process and by device. */
#include "query/device/drm/clients.h"
#include "query/device/drm/drm.h"
#include "query/device/files.h"
#include "query/device/quirks.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENGINES GPUTOP_FDINFO_ENGINES

/* The engine classes that a device's clients have shown so far. */
struct used_device {
	char key[GPUTOP_DEVICE_KEY_BYTES];
	struct gputop_fdinfo_engine engines[ENGINES];
	size_t engine_count;
};

struct usage {
	struct gputop_scan scan;
	struct gputop_clients clients;
	struct used_device devices[GPUTOP_MAX_DEVICES];
	size_t device_count;
};

/* The sum of some of a device's clients. Engines are in the device's order. */
struct sum {
	double busy_pct[ENGINES];
	bool listed[ENGINES];
	bool used[ENGINES];
	size_t holders;
	struct gputop_process_use use;
};

static struct used_device *
find_device(struct usage *usage, const char *key)
{
	for (size_t i = 0; i < usage->device_count; i++)
		if (strcmp(usage->devices[i].key, key) == 0)
			return &usage->devices[i];
	if (usage->device_count == GPUTOP_MAX_DEVICES)
		return NULL;
	GPUTOP_PRINT(usage->devices[usage->device_count].key, "%s", key);
	return &usage->devices[usage->device_count++];
}

/* Returns the engine's place in the device, or ENGINES. */
static size_t
note_engine(struct used_device *device, const struct gputop_fdinfo_engine *engine)
{
	size_t at = 0;

	while (at < device->engine_count && strcmp(device->engines[at].name, engine->name) != 0)
		at++;
	if (at < ENGINES)
		device->engines[at] = *engine;
	device->engine_count += at == device->engine_count && at < ENGINES;
	return at;
}

static void
add_known(double *sum, double value)
{
	if (!isnan(value))
		*sum = (isnan(*sum) ? 0 : *sum) + value;
}

static struct sum
empty_sum(int32_t pid)
{
	struct sum sum = { .use = { pid, NAN, NAN, NAN } };

	for (size_t i = 0; i < ENGINES; i++)
		sum.busy_pct[i] = NAN;
	return sum;
}

static void
add_client(struct sum *sum, struct used_device *device, const struct gputop_client *client)
{
	sum->use.shares_client |= client->shared;
	if (!client->counted)
		return;
	add_known(&sum->use.memory_bytes, client->info.resident_bytes);
	add_known(&sum->use.shared_bytes, client->info.shared_bytes);
	for (size_t i = 0; i < client->info.engine_count; i++) {
		const struct gputop_fdinfo_engine *engine = &client->info.engines[i];
		uint64_t work =
			engine->busy_ns != GPUTOP_FDINFO_ABSENT ? engine->busy_ns : engine->cycles;
		size_t at = work != GPUTOP_FDINFO_ABSENT ? note_engine(device, engine) : ENGINES;

		if (at == ENGINES)
			continue;
		add_known(&sum->busy_pct[at], client->busy_pct[i]);
		sum->listed[at] = true;
		sum->used[at] |= work > 0;
	}
}

static void
report_process(struct gputop_report *report, const struct used_device *device,
	       const struct sum *sum, bool counting)
{
	char engines[ENGINES * GPUTOP_FDINFO_NAME_BYTES] = "";
	struct gputop_process_use use = sum->use;

	for (size_t i = 0; i < device->engine_count; i++) {
		size_t length = strlen(engines);

		if (counting && !isnan(sum->busy_pct[i]))
			use.busy_pct = fmax(use.busy_pct, fmin(sum->busy_pct[i], 100));
		if (sum->used[i])
			gputop_print_into(engines + length, sizeof(engines) - length, "%s%s",
					  length ? "," : "", device->engines[i].name);
	}
	use.engines = engines;
	gputop_report_process(report, &use);
}

static int
compare_holders(const void *a, const void *b)
{
	const struct gputop_client *const *left = a, *const *right = b;

	return ((*left)->pid > (*right)->pid) - ((*left)->pid < (*right)->pid);
}

/* Reports the device's processes, and returns their sum. */
static struct sum
report_processes(const struct usage *usage, struct used_device *device, bool counting,
		 struct gputop_report *report)
{
	const struct gputop_client **own = gputop_realloc(NULL, usage->clients.count, sizeof(*own));
	struct sum total = empty_sum(0);
	size_t count = 0;

	for (size_t i = 0; i < usage->clients.count; i++)
		if (strcmp(usage->clients.items[i].key, device->key) == 0)
			own[count++] = &usage->clients.items[i];
	qsort(own, count, sizeof(*own), compare_holders);
	for (size_t i = 0; i < count; total.holders++) {
		struct sum sum = empty_sum(own[i]->pid);

		for (; i < count && own[i]->pid == sum.use.pid; i++) {
			add_client(&sum, device, own[i]);
			add_client(&total, device, own[i]);
		}
		report_process(report, device, &sum, counting);
	}
	free(own);
	return total;
}

static bool
is_counting(const struct gputop_gpu *gpu, struct gputop_problem *problem)
{
	if (!gpu || !(gpu->quirks & GPUTOP_DRIVER_NEEDS_PROFILING) ||
	    gputop_read_number("%s/profiling", gpu->sysfs) != 0)
		return true;
	gputop_problem_set(problem, 0,
			   "The driver's profiling is off. As root: echo %d > %s/profiling",
			   strcmp(gpu->driver, "panthor") == 0 ? 3 : 1, gpu->sysfs);
	return false;
}

static void
explain_no_load(const struct usage *usage, const struct used_device *device,
		const struct sum *total, struct gputop_problem *problem)
{
	if (total->holders && device->engine_count)
		return;
	if (total->holders)
		gputop_problem_set(problem, 0,
				   "The driver shows no engine use in /proc/PID/fdinfo. A newer "
				   "kernel may.");
	else if (usage->scan.denied_count)
		gputop_problem_set(problem, 0,
				   "None of your processes uses this GPU, and other users' cannot "
				   "be read. " GPUTOP_PRIVILEGE_REMEDY);
	else
		gputop_problem_set(problem, 0,
				   "No process with usage statistics has this GPU open. The load "
				   "shows when one does.");
}

static void
report_engines(const struct usage *usage, const struct used_device *device, const struct sum *total,
	       struct gputop_report *report)
{
	const char *whose = usage->scan.denied_count ? "your own" : "all";
	/* With every process in sight, no client means no work. */
	bool idle = !total->holders && !usage->scan.denied_count;

	for (size_t i = 0; i < device->engine_count; i++) {
		const struct gputop_fdinfo_engine *engine = &device->engines[i];
		uint64_t capacity = engine->capacity == GPUTOP_FDINFO_ABSENT ? 1 : engine->capacity;
		double busy_pct = total->busy_pct[i];
		char text[96];

		/* amdgpu lists no engine for a client that has not used it. */
		if (isnan(busy_pct) && (idle || (total->holders && !total->listed[i])))
			busy_pct = 0;
		gputop_report_reading(
			report,
			&(struct gputop_reading){
				GPUTOP_READING_BUSY, engine->name, busy_pct > 100 ? 100 : busy_pct,
				.description = GPUTOP_PRINT(
					text, "Load from %s processes, on a class of %llu", whose,
					(unsigned long long)capacity) });
		if (capacity > 1)
			gputop_report_info(report,
					   GPUTOP_PRINT(text, "engine_count_%s", engine->name),
					   "%llu", (unsigned long long)capacity);
	}
}

static void
report_clock(const struct used_device *device, struct gputop_report *report)
{
	const struct gputop_fdinfo_engine *engine = device->engines;

	if (device->engine_count && engine->current_hz != GPUTOP_FDINFO_ABSENT)
		gputop_report_reading(report,
				      &(struct gputop_reading){
					      GPUTOP_READING_FREQUENCY,
					      .value = (double)engine->current_hz / 1e6,
					      .maximum = engine->max_hz == GPUTOP_FDINFO_ABSENT
								 ? 0
								 : (double)engine->max_hz / 1e6 });
}

/* So that --device takes the node, even where sysfs does not show it. */
static void
report_render_node(const struct usage *usage, const struct used_device *device,
		   struct gputop_report *report)
{
	for (size_t i = 0; i < usage->clients.count; i++) {
		const struct gputop_client *client = &usage->clients.items[i];

		if (client->unlisted_render >= 0 && strcmp(client->key, device->key) == 0) {
			gputop_report_info(report, GPUTOP_DEVICE_RENDER_NODE, "/dev/dri/renderD%d",
					   client->unlisted_render);
			return;
		}
	}
}

static void
report_device(const struct usage *usage, struct used_device *device, const struct gputop_gpu *gpu,
	      struct gputop_report *report)
{
	struct gputop_problem problem = { "" };
	bool counting = is_counting(gpu, &problem);
	struct sum total;

	gputop_report_device(report, device->key, GPUTOP_DEVICE_ACTIVE);
	if (!gpu || gpu->render < 0)
		report_render_node(usage, device, report);
	total = report_processes(usage, device, counting, report);
	if (gpu && gpu->leave_alone && gpu->quirks & GPUTOP_DRIVER_FDINFO_WAKES)
		return;
	if (counting) {
		explain_no_load(usage, device, &total, &problem);
		report_engines(usage, device, &total, report);
	}
	gputop_report_reading(report, &(struct gputop_reading){ GPUTOP_READING_BUSY, .value = NAN,
								.problem = problem.text });
	if (total.holders)
		report_clock(device, report);
	if (!isnan(total.use.memory_bytes))
		gputop_report_reading(
			report,
			&(struct gputop_reading){
				GPUTOP_READING_MEMORY_USED, .value = total.use.memory_bytes,
				.description = "The sum over the processes that can be read" });
}

/* A container can have clients of a GPU that its /sys does not show. */
static void
add_unlisted_devices(struct usage *usage, struct gputop_report *report)
{
	for (size_t i = 0; i < usage->clients.count; i++) {
		const struct gputop_client *client = &usage->clients.items[i];
		size_t known = usage->device_count;

		if (!find_device(usage, client->key) || usage->device_count == known)
			continue;
		gputop_report_device(report, client->key, GPUTOP_DEVICE_ACTIVE);
		gputop_report_info(report, GPUTOP_DEVICE_NAME, "%s GPU", client->info.driver);
		gputop_report_info(report, GPUTOP_DEVICE_DRIVER, "%s", client->info.driver);
		gputop_report_info(report, GPUTOP_DEVICE_BDF, "%s", client->info.pdev);
	}
}

static void
sample_usage(void *state, const struct gputop_machine *machine, struct gputop_report *report)
{
	struct usage *usage = state;

	if (!machine->gpu_count && !*machine->sysroot && access("/dev/dri", F_OK) != 0)
		return;
	gputop_scan_update(&usage->scan);
	gputop_clients_update(&usage->clients, &usage->scan, machine);
	for (size_t i = 0; i < machine->gpu_count; i++)
		find_device(usage, machine->gpus[i].key);
	add_unlisted_devices(usage, report);
	for (size_t i = 0; i < usage->device_count; i++)
		report_device(usage, &usage->devices[i],
			      gputop_machine_find(machine, usage->devices[i].key), report);
	if (usage->scan.denied_count && usage->device_count)
		gputop_report_notice(report, "Other users' processes cannot be read, so their GPU "
					     "use may be missing. " GPUTOP_PRIVILEGE_REMEDY);
}

static int
open_usage(const struct gputop_machine *machine, void **state,
	   __attribute__((unused)) struct gputop_problem *problem)
{
	struct usage *usage = gputop_alloc(1, sizeof(*usage));

	usage->scan.sysroot = machine->sysroot;
	*state = usage;
	return 0;
}

static void
close_usage(void *state)
{
	struct usage *usage = state;

	gputop_scan_free(&usage->scan);
	free(usage->clients.items);
	free(usage);
}

const struct gputop_backend gputop_fdinfo_backend = {
	.name = "fdinfo",
	.rank = 20,
	.process_rank = 20,
	.reads_files = true,
	.open = open_usage,
	.sample = sample_usage,
	.close = close_usage,
};
