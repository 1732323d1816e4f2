#include "launcher/doctor/verify_checks.h"

#include "model/device/devices.h"

#include <math.h>
#include <string.h>

#define MIB (1 << 20)
/* The clock also sees a batch being recorded and submitted, and the thread waking. */
#define TIME_TOLERANCE 0.2
#define SHORTEST_BATCH_MS 4
#define SHARE_TOLERANCE_PCT 10
/* Drivers average load over periods of their own, and a desktop adds some. */
#define LOAD_TOLERANCE_PCT 20
#define MEMORY_TOLERANCE 0.25
/* AMD's boost passes the top level that its driver lists. */
#define BOOST 1.25
#define COST_TOLERANCE_PCT 1

static struct gputop_verify_figures
near(double reported, double expected, double tolerance)
{
	return (struct gputop_verify_figures){ reported, expected, expected - tolerance,
					       expected + tolerance };
}

static struct gputop_verify_figures
cannot(const char *obstacle)
{
	return (struct gputop_verify_figures){ NAN, NAN, NAN, NAN, obstacle };
}

static const struct gputop_context *
context_of(const struct gputop_load_run *run)
{
	return run->frames->stream->context;
}

/* A figure that is missing fails, unless gputop told the user why it would be. */
static struct gputop_verify_figures
unless_explained(const struct gputop_load_run *run, enum gputop_topic topic,
		 struct gputop_verify_figures figures)
{
	for (size_t i = 0; isnan(figures.reported) && i < run->session->notice_count; i++)
		if (run->session->notices[i].topic == topic)
			return cannot(run->session->notices[i].text);
	return figures;
}

static struct gputop_verify_figures
if_timed(const struct gputop_load_run *run, struct gputop_verify_figures figures)
{
	const char *doubt = gputop_context_gpu_time_doubt(context_of(run));

	return doubt ? cannot(doubt) : unless_explained(run, GPUTOP_TOPIC_GPU_TIME, figures);
}

static struct gputop_verify_figures
compare_time(const struct gputop_load_run *run)
{
	const struct gputop_stat *gpu_ms = &run->frames->metrics[GPUTOP_METRIC_GPU];
	double clock_ms = gputop_load_figure(run, "batch_ns") / GPUTOP_NS_PER_MS;

	if (clock_ms < SHORTEST_BATCH_MS && gputop_context_trusts_gpu_time(context_of(run)))
		return cannot("no batch could be made long enough to time by the clock");
	return if_timed(
		run, near(gpu_ms->count ? gpu_ms->p50 : NAN, clock_ms, TIME_TOLERANCE * clock_ms));
}

static struct gputop_verify_figures
compare_share(const struct gputop_load_run *run, double light_ms, double heavy_ms)
{
	return if_timed(run, near(100 * heavy_ms / (light_ms + heavy_ms),
				  gputop_load_figure(run, "heavy_pct"), SHARE_TOLERANCE_PCT));
}

static double
pass_ms(const struct gputop_load_run *run, const char *name)
{
	const struct gputop_context *context = context_of(run);

	for (size_t i = 0; i < run->frames->pass_count; i++) {
		const struct gputop_pass_summary *pass = &run->frames->passes[i];

		if (strcmp(gputop_context_name(context, context->passes[pass->pass].name), name) ==
		    0)
			return pass->gpu_ms_per_frame;
	}
	return NAN;
}

static struct gputop_verify_figures
compare_passes(const struct gputop_load_run *run)
{
	return compare_share(run, pass_ms(run, "light"), pass_ms(run, "heavy"));
}

static struct gputop_verify_figures
compare_shaders(const struct gputop_load_run *run)
{
	const struct gputop_shader_summary *shaders = run->frames->shaders;

	if (run->frames->shader_count < 2)
		return compare_share(run, NAN, NAN);

	int heavy = shaders[1].draws > shaders[0].draws;
	return compare_share(run, shaders[!heavy].gpu_ms, shaders[heavy].gpu_ms);
}

static struct gputop_verify_figures
compare_vertices(const struct gputop_load_run *run)
{
	double vertices = NAN;

	for (size_t i = 0; i < run->frames->counter_count; i++) {
		const struct gputop_counter_summary *counter = &run->frames->counters[i];

		if (strcmp(context_of(run)->counters[counter->counter].name,
			   "vertices_submitted") == 0)
			vertices = counter->stat.p50;
	}
	return unless_explained(run, GPUTOP_TOPIC_COUNTERS,
				near(vertices, gputop_load_figure(run, "vertices"), 0));
}

static const struct gputop_device_summary *
device_in(const struct gputop_load_run *run, const struct gputop_summary *summary)
{
	const struct gputop_device *device =
		gputop_devices_match(run->session->devices, context_of(run));

	for (size_t i = 0; i < summary->devices->count; i++)
		if (summary->devices->items[i].device == device)
			return &summary->devices->items[i];
	return NULL;
}

/* Returns why the load's GPU has no such reading, or NULL if it has. */
static const char *
reading_obstacle(const struct gputop_load_run *run, enum gputop_reading_kind kind)
{
	const struct gputop_device_summary *device = device_in(run, run->summary);

	if (!device)
		return gputop_context_is_software(context_of(run))
			       ? "it draws in software, on no GPU"
			       : "gputop cannot tell which GPU it draws on";
	if (!isnan(device->readings[kind].mean))
		return NULL;
	return *device->device->readings[kind].problem ? device->device->readings[kind].problem
						       : "the driver gave no such reading";
}

static struct gputop_verify_figures
compare_load(const struct gputop_load_run *run)
{
	const char *obstacle = reading_obstacle(run, GPUTOP_READING_BUSY);
	double elapsed_ns = gputop_load_figure(run, "end_ns") - gputop_load_figure(run, "begin_ns");

	if (obstacle)
		return cannot(obstacle);
	return near(device_in(run, run->summary)->readings[GPUTOP_READING_BUSY].mean,
		    100 * gputop_load_figure(run, "busy_ns") / elapsed_ns, LOAD_TOLERANCE_PCT);
}

/* No load has a known clock, so this finds only one that stands still or passes its limit. */
static struct gputop_verify_figures
compare_clock(const struct gputop_load_run *run)
{
	const char *obstacle = reading_obstacle(run, GPUTOP_READING_FREQUENCY);

	if (obstacle)
		return cannot(obstacle);

	const struct gputop_device_summary *device = device_in(run, run->summary);
	double top_mhz = device->device->readings[GPUTOP_READING_FREQUENCY].counter.maximum;
	if (!(top_mhz > 0))
		return cannot("the driver gives no top clock to compare with");
	return (struct gputop_verify_figures){ device->readings[GPUTOP_READING_FREQUENCY].max,
					       top_mhz, 1, BOOST * top_mhz };
}

/* The process's own figure, which nothing else disturbs; or else the GPU's. */
static double
memory_mib(const struct gputop_load_run *run, const struct gputop_summary *summary)
{
	const struct gputop_device_summary *device = device_in(run, summary);

	for (size_t i = 0; i < device->process_count; i++)
		if (device->processes[i].process->pid == context_of(run)->pid &&
		    !isnan(device->processes[i].memory_bytes))
			return device->processes[i].memory_bytes / MIB;
	return device->readings[GPUTOP_READING_MEMORY_USED].mean / MIB;
}

static struct gputop_verify_figures
compare_memory(const struct gputop_load_run *run)
{
	const char *obstacle = reading_obstacle(run, GPUTOP_READING_MEMORY_USED);
	double allocated_mib = gputop_load_figure(run, "allocated_bytes") / MIB;

	if (obstacle)
		return cannot(obstacle);

	struct gputop_summary *after = gputop_load_summarize(run, "allocated_ns", "held_ns");
	double growth_mib = memory_mib(run, after) - memory_mib(run, run->summary);
	gputop_summary_free(after);
	return near(growth_mib, allocated_mib, MEMORY_TOLERANCE * allocated_mib);
}

static struct gputop_verify_figures
compare_cost(const struct gputop_load_run *run)
{
	const struct gputop_load_run *plain =
		run + (GPUTOP_VERIFY_COST_UNWATCHED - GPUTOP_VERIFY_COST);
	double pct_per_ns = 100 / gputop_load_figure(run, "frame_ns");
	double added_ns = gputop_load_figure(run, "cpu_ns") - gputop_load_figure(plain, "cpu_ns");
	double spread_ns = fmax(gputop_load_figure(run, "cpu_spread_ns"),
				gputop_load_figure(plain, "cpu_spread_ns"));

	if (*plain->failure.message)
		return cannot(plain->failure.message);
	if (isnan(run->frames->probe_cost_pct))
		return cannot("gputop reports no cost of its own for this API");
	if (spread_ns * pct_per_ns > 2 * COST_TOLERANCE_PCT)
		return cannot("the frames' CPU time varies too much; try on a quieter machine");
	return near(run->frames->probe_cost_pct, added_ns * pct_per_ns,
		    COST_TOLERANCE_PCT + spread_ns * pct_per_ns);
}

const struct gputop_verify_check gputop_verify_checks[] = {
	{ "gpu_time", "GPU time", "ms", "the clock", GPUTOP_VERIFY_DRAWS, compare_time },
	{ "pass_share", "a pass's share", "%", "drawn", GPUTOP_VERIFY_DRAWS, compare_passes },
	{ "shader_share", "a shader's share", "%", "drawn", GPUTOP_VERIFY_DRAWS, compare_shaders },
	{ "compute_time", "compute time", "ms", "the clock", GPUTOP_VERIFY_COMPUTE, compare_time },
	{ "vertices", "vertices", "", "drawn", GPUTOP_VERIFY_DRAWS, compare_vertices },
	{ "device_load", "device load", "%", "the clock", GPUTOP_VERIFY_DRAWS, compare_load },
	{ "device_clock", "device clock", "MHz", "its top", GPUTOP_VERIFY_DRAWS, compare_clock },
	{ "device_memory", "memory taken", "MiB", "allocated", GPUTOP_VERIFY_DRAWS,
	  compare_memory },
	{ "probe_cost", "gputop's own cost", "%", "the clock", GPUTOP_VERIFY_COST, compare_cost },
	{ NULL },
};
