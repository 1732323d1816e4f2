/* Names the numbers of a summary. Where the JSON report has the same number, so is the name. */
#include "model/compare/measure.h"

#include "model/compare/source.h"
#include "model/cpu/summary.h"
#include "model/device/devices.h"
#include "model/memory.h"

#include <stdlib.h>
#include <string.h>

#define LISTED_ROWS 30 /* of hotspots and tasks */

enum {
	LISTED = GPUTOP_MEASURE_LISTED,
	HIGHER_IS_BETTER = GPUTOP_MEASURE_HIGHER_IS_BETTER,
	NEUTRAL = GPUTOP_MEASURE_NEUTRAL,
	TOTAL = GPUTOP_MEASURE_TOTAL,
	ABSENT_IS_ZERO = GPUTOP_MEASURE_ABSENT_IS_ZERO,
};

const char *const gputop_group_names[GPUTOP_GROUP_COUNT] = {
	"frames", "passes", "counters", "hitches", "calls", "devices", "cpu", "hotspots", "tasks",
};

const char *const gputop_group_labels[GPUTOP_GROUP_COUNT] = {
	"Frames",  "Passes", "Counters", "Hitches", "GL calls",
	"Devices", "CPU",    "Hotspots", "Tasks",
};

/* What some measures are about: a key is "PREFIX.NAME.PART", and a label "NAME PART". */
struct subject {
	struct gputop_measures *measures;
	enum gputop_group group;
	const char *prefix; /* optional */
	const char *name;   /* optional */
	unsigned flags;
};

struct part {
	const char *key; /* each may be empty */
	const char *label;
	const char *unit;
	unsigned flags;
};

/* Joins those of three texts that are there. */
static char *
join(const char *separator, const char *first, const char *second, const char *third)
{
	bool has_first = first && *first, has_second = second && *second;

	return gputop_format("%s%s%s%s%s", has_first ? first : "",
			     has_first && has_second ? separator : "", has_second ? second : "",
			     (has_first || has_second) && *third ? separator : "", third);
}

/* Two things can share a key, as functions of one name in two libraries do: they add up. */
static void
add(const struct subject *subject, struct part part, double value)
{
	struct gputop_measures *measures = subject->measures;

	if (!isfinite(value))
		return;

	char *key = join(".", subject->prefix, subject->name, part.key);
	uint32_t index = gputop_index_add(&measures->keys, key, strlen(key));
	if (index < measures->count) {
		measures->items[index].value += value;
		free(key);
		return;
	}

	struct gputop_measure *measure = GPUTOP_APPEND(measures->items, measures->count);
	*measure = (struct gputop_measure){
		.key = key,
		.name = subject->name ? gputop_strdup(subject->name) : NULL,
		.label = join(" ", NULL, subject->name, part.label),
		.unit = gputop_strdup(part.unit),
		.group = subject->group,
		.flags = subject->flags | part.flags,
		.value = value,
	};
	for (size_t i = 0; i < GPUTOP_BLOCKS; i++)
		measure->blocks[i] = NAN;
}

static void
add_detail(const struct subject *subject, struct part part, const char *key, const char *label,
	   double value)
{
	char *full_key = join(".", NULL, part.key, key);
	char *full_label = join(" ", NULL, part.label, label);

	add(subject, (struct part){ full_key, full_label, part.unit, part.flags }, value);
	free(full_key);
	free(full_label);
}

/*
 * A listed statistic shows its mean, or with `list_all` its percentiles and maximum too. Names
 * are long, so their labels leave out "mean".
 */
static void
add_stat(const struct subject *subject, struct part part, const struct gputop_stat *stat,
	 bool list_all)
{
	const struct {
		const char *name;
		double value;
		bool listed;
	} fields[] = {
		{ "mean", stat->mean, true },   { "min", stat->min, false },
		{ "p50", stat->p50, list_all }, { "p95", stat->p95, list_all },
		{ "p99", stat->p99, list_all }, { "max", stat->max, list_all },
	};

	for (size_t i = 0; stat->count && i < GPUTOP_COUNT(fields); i++) {
		struct part field = part;

		if (!fields[i].listed)
			field.flags &= ~LISTED;
		add_detail(subject, field, fields[i].name,
			   i || !subject->name ? fields[i].name : "", fields[i].value);
	}
}

/* Runs differ in length, so where there are frames a total is listed per frame. */
static void
add_total(const struct subject *subject, struct part part, double value)
{
	int64_t frames = subject->measures->frames;

	if (frames) {
		add_detail(subject, part, "per_frame", "per frame", value / (double)frames);
		part.flags &= ~LISTED;
	}
	part.flags |= TOTAL;
	add(subject, part, value);
}

static double
amount(int64_t value, double per_unit)
{
	return value == GPUTOP_UNKNOWN ? NAN : (double)value / per_unit;
}

static void
measure_frames(struct gputop_measures *measures, const struct gputop_stream_summary *summary,
	       unsigned gpu_flags)
{
	const struct subject subject = { measures, GPUTOP_GROUP_FRAMES };

	add(&subject, (struct part){ "fps", "Frame rate", "fps", LISTED | HIGHER_IS_BETTER },
	    summary->fps);
	add(&subject, (struct part){ "low_1pct_fps", "1% low", "fps", LISTED | HIGHER_IS_BETTER },
	    summary->low_1pct_fps);
	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++) {
		const struct gputop_metric_info *metric = &gputop_metrics[i];
		bool is_cost = i == GPUTOP_METRIC_FRAME || i == GPUTOP_METRIC_CPU ||
			       i == GPUTOP_METRIC_GPU;
		unsigned flags =
			LISTED | (is_cost ? 0 : NEUTRAL) | (i == GPUTOP_METRIC_GPU ? gpu_flags : 0);

		add_stat(&subject, (struct part){ metric->key, metric->label, metric->unit, flags },
			 &summary->metrics[i], i == GPUTOP_METRIC_FRAME);
	}
	add(&subject, (struct part){ "frames", "Frames", "", NEUTRAL | TOTAL },
	    (double)summary->frames);
	add(&subject, (struct part){ "lost", "Lost frames", "", TOTAL }, (double)summary->lost);
	add(&subject, (struct part){ "duration_s", "Duration", "s", TOTAL }, summary->duration_s);
}

/* A pass need not run in every frame, so its mean alone does not say what it costs. */
static void
add_pass_time(const struct subject *subject, struct part part, const struct gputop_stat *stat,
	      uint64_t frames)
{
	add_stat(subject, part, stat, false);
	part.flags &= ~LISTED;
	add_detail(subject, part, "per_frame", "per frame",
		   stat->mean * (double)stat->count / (double)frames);
}

static void
measure_passes(struct gputop_measures *measures, const struct gputop_stream_summary *summary,
	       unsigned gpu_flags)
{
	measures->measured[GPUTOP_GROUP_PASSES] = summary->pass_count > 0;
	for (size_t i = 0; i < summary->pass_count; i++) {
		const struct gputop_pass_summary *pass = &summary->passes[i];
		char *path = gputop_context_pass_path(summary->stream->context, pass->pass);
		const struct subject subject = { measures, GPUTOP_GROUP_PASSES, "passes", path,
						 ABSENT_IS_ZERO };

		add_pass_time(&subject, (struct part){ "gpu_ms", "GPU", "ms", LISTED | gpu_flags },
			      &pass->gpu_ms, summary->metrics[GPUTOP_METRIC_GPU].count);
		add_pass_time(&subject, (struct part){ "cpu_ms", "CPU", "ms", LISTED },
			      &pass->cpu_ms, summary->frames - summary->lost);
		free(path);
	}
}

static void
measure_counters(struct gputop_measures *measures, const struct gputop_stream_summary *summary)
{
	for (size_t i = 0; i < summary->counter_count; i++) {
		const struct gputop_counter *counter =
			&summary->stream->context->counters[summary->counters[i].counter];

		add_stat(&(struct subject){ measures, GPUTOP_GROUP_COUNTERS, "counters",
					    counter->name },
			 (struct part){ "", "", counter->unit, LISTED | NEUTRAL },
			 &summary->counters[i].stat, false);
	}
}

static void
add_hitches(const struct subject *subject, const char *key, const char *label, int64_t count)
{
	add(subject, (struct part){ key, label, "", TOTAL }, (double)count);
	add_detail(subject, (struct part){ key, label, "", LISTED }, "per_1000_frames",
		   "per 1000 frames", 1000 * (double)count / (double)subject->measures->frames);
}

static void
measure_hitches(struct gputop_measures *measures, const struct gputop_stream_summary *summary)
{
	struct subject subject = { measures, GPUTOP_GROUP_HITCHES };
	int64_t count = 0;

	for (int i = 0; i < GPUTOP_CAUSE_COUNT; i++)
		count += summary->hitches_by_cause[i];
	add_hitches(&subject, "hitch_count", "Hitches", count);
	add(&subject, (struct part){ "hitches", "Hitches", "", TOTAL }, (double)count);
	subject.prefix = "hitches_by_cause";
	for (int i = 0; i < GPUTOP_CAUSE_COUNT; i++) {
		subject.name = gputop_cause_names[i];
		add_hitches(&subject, "", "", summary->hitches_by_cause[i]);
	}
}

static void
add_call(const struct subject *subject, const struct gputop_call_summary *call, unsigned flags)
{
	add_total(subject, (struct part){ "total_ms", "", "ms", flags },
		  amount(call->total_ns, 1e6));
	add_total(subject, (struct part){ "count", "calls", "" }, amount(call->count, 1));
	add_total(subject, (struct part){ "bytes", "bytes", "B" }, amount(call->bytes, 1));
	add(subject, (struct part){ "longest_ms", "longest", "ms" }, amount(call->longest_ns, 1e6));
}

static void
measure_calls(struct gputop_measures *measures, const struct gputop_stream_summary *summary)
{
	struct subject subject = { measures, GPUTOP_GROUP_CALLS, "calls", NULL, ABSENT_IS_ZERO };

	/* Whatever counted the draws timed the calls too. */
	if (!summary->metrics[GPUTOP_METRIC_DRAWS].count)
		return;
	measures->measured[GPUTOP_GROUP_CALLS] = true;
	for (size_t i = 0; i < summary->call_count; i++) {
		subject.name =
			gputop_context_name(summary->stream->context, summary->calls[i].name);
		add_call(&subject, &summary->calls[i], LISTED);
	}
	subject.prefix = "call_classes";
	for (int i = 0; i < GPUTOP_CALL_CLASS_COUNT; i++) {
		subject.name = gputop_call_class_names[i];
		add_call(&subject, &summary->call_classes[i], 0);
	}
}

/* Takes over `value`. */
static void
set_setting(struct gputop_measures *measures, const char *name, char *value)
{
	gputop_properties_set(&measures->settings, name, value);
	free(value);
}

static void
describe_stream(struct gputop_measures *measures, const struct gputop_stream_summary *summary)
{
	const struct gputop_context *context = summary->stream->context;
	const char *command = gputop_context_info(context, GPUTOP_INFO_COMMAND, NULL);
	static const struct {
		const char *name;
		enum gputop_gl_info key;
	} infos[] = {
		{ "renderer", GPUTOP_INFO_RENDERER },
		{ "driver version", GPUTOP_INFO_VERSION },
		{ "frame boundary", GPUTOP_INFO_BOUNDARY },
	};

	measures->title = gputop_format("%s%scontext %u", command ? command : "",
					command ? ", " : "", context->number);
	for (size_t i = 0; i < GPUTOP_COUNT(infos); i++)
		gputop_properties_set(&measures->settings, infos[i].name,
				      gputop_context_info(context, infos[i].key, ""));
	if (summary->width)
		set_setting(measures, "resolution",
			    gputop_format("%ux%u", summary->width, summary->height));
	if (summary->swap_interval != GPUTOP_SWAP_INTERVAL_UNKNOWN)
		set_setting(measures, "swap interval", gputop_format("%d", summary->swap_interval));

	unsigned experiments = 0;
	for (unsigned i = 0; i < GPUTOP_EXPERIMENT_COMBINATIONS; i++)
		experiments |= summary->experiments[i].frames ? i : 0;
	gputop_properties_set(&measures->settings, "experiment",
			      (const char *[]){ "none", "scissor", "no vsync",
						"scissor, no vsync" }[experiments]);
}

struct gputop_measures
gputop_measure_stream(const struct gputop_stream_summary *summary)
{
	struct gputop_measures measures = { .frames = summary->frames - summary->lost };
	unsigned gpu_flags = gputop_context_is_software(summary->stream->context)
				     ? GPUTOP_MEASURE_UNRELIABLE
				     : 0;

	describe_stream(&measures, summary);
	measure_frames(&measures, summary, gpu_flags);
	measure_passes(&measures, summary, gpu_flags);
	measure_counters(&measures, summary);
	measure_hitches(&measures, summary);
	measure_calls(&measures, summary);
	return measures;
}

static void
measure_device(struct gputop_measures *measures, const struct gputop_device_summary *summary,
	       bool is_alone)
{
	static const char *const main_keys[GPUTOP_MAIN_READINGS] = {
		"busy_pct", "frequency_mhz",      "temperature_c",
		"power_w",  "memory_total_bytes", "memory_used_bytes",
	};
	const struct gputop_device *device = summary->device;
	char *prefix =
		is_alone ? gputop_strdup("devices") : gputop_format("devices.%u", device->number);
	const struct subject subject = { measures, GPUTOP_GROUP_DEVICES, prefix, NULL, NEUTRAL };

	for (uint32_t i = 0; i < summary->reading_count; i++) {
		const struct gputop_counter *counter = &device->readings[i].counter;
		const struct gputop_reading_summary *reading = &summary->readings[i];
		char *label = gputop_format("GPU %u %s", device->number, counter->name);
		struct part part = { i < GPUTOP_MAIN_READINGS ? main_keys[i] : counter->name, label,
				     counter->unit };

		add_detail(&subject, part, "min", "min", reading->min);
		add_detail(&subject, part, "max", "max", reading->max);
		part.flags = i == GPUTOP_READING_MEMORY_TOTAL ? 0 : LISTED;
		add(&subject, part, reading->mean);
		free(label);
	}
	free(prefix);
}

static void
measure_cpu(struct gputop_measures *measures, const struct gputop_cpu_summary *cpu)
{
	const struct subject subject = { measures, GPUTOP_GROUP_CPU, "cpu" };
	const struct gputop_cpu_times *times = &cpu->times;

	add(&subject,
	    (struct part){ "elapsed_s", "Elapsed time", "s",
			   TOTAL | (measures->frames ? 0 : LISTED) },
	    amount(cpu->elapsed_ns, 1e9));
	add_total(&subject, (struct part){ "cpu_s", "CPU time", "s", LISTED },
		  amount(times->running_ns, 1e9));
	add_total(&subject, (struct part){ "wait_s", "Wait time", "s", LISTED | NEUTRAL },
		  amount(times->wait_ns, 1e9));
	add_total(&subject, (struct part){ "preempted_s", "Preempted time", "s", LISTED },
		  amount(times->preempted_ns, 1e9));
	add_total(&subject, (struct part){ "waits", "Waits", "", LISTED }, amount(times->waits, 1));
	add_total(&subject, (struct part){ "preemptions", "Preemptions", "" },
		  amount(times->preemptions, 1));
	add_total(&subject, (struct part){ "context_switches", "Context switches", "", LISTED },
		  amount(times->waits, 1) + amount(times->preemptions, 1));
	add_total(&subject, (struct part){ "instructions", "Instructions", "", LISTED },
		  amount(cpu->instructions, 1));
	add(&subject, (struct part){ "cpi", "CPI", "", LISTED }, cpu->cpi);
	add(&subject, (struct part){ "mean_busy_cpus", "Busy CPUs", "", LISTED | NEUTRAL },
	    cpu->mean_busy_cpus);
}

static void
measure_hotspots_and_tasks(struct gputop_measures *measures, const struct gputop_cpu_summary *cpu)
{
	struct subject subject = { measures, GPUTOP_GROUP_HOTSPOTS, "hotspots", NULL,
				   ABSENT_IS_ZERO };

	measures->measured[GPUTOP_GROUP_HOTSPOTS] = measures->measured[GPUTOP_GROUP_TASKS] = true;
	for (size_t i = 0; i < cpu->hotspot_count; i++) {
		subject.name = cpu->hotspots[i].function;
		add_total(&subject,
			  (struct part){ "self_s", "", "s", i < LISTED_ROWS ? LISTED : 0 },
			  amount(cpu->hotspots[i].self_ns, 1e9));
		add_total(&subject, (struct part){ "total_s", "with callees", "s" },
			  amount(cpu->hotspots[i].total_ns, 1e9));
	}
	subject.group = GPUTOP_GROUP_TASKS;
	subject.prefix = "tasks";
	for (size_t i = 0; i < cpu->task_count; i++) {
		subject.name = cpu->tasks[i].name;
		add_total(&subject,
			  (struct part){ "total_s", "", "s", i < LISTED_ROWS ? LISTED : 0 },
			  amount(cpu->tasks[i].total_ns, 1e9));
		add_total(&subject, (struct part){ "count", "runs", "" },
			  amount(cpu->tasks[i].count, 1));
	}
}

struct gputop_measures
gputop_measure_rest(const struct gputop_summary *summary, int64_t frames)
{
	const struct gputop_properties *run = &summary->session->run;
	struct gputop_measures measures = { .frames = frames };

	gputop_properties_set(&measures.settings, "CPU",
			      gputop_properties_get(run, GPUTOP_RUN_CPU, ""));
	if (gputop_properties_get(run, GPUTOP_RUN_VERSION, NULL)) {
		const char *options = gputop_properties_get(run, GPUTOP_RUN_OPTIONS, "");

		gputop_properties_set(&measures.settings, "set of gputop options",
				      *options ? options : "none");
	}
	set_setting(&measures, "kind of file",
		    gputop_format("%s%s",
				  gputop_properties_get(run, GPUTOP_RUN_SAMPLED, NULL) ? "sampled "
										       : "",
				  gputop_properties_get(run, GPUTOP_RUN_SOURCE, "capture")));
	for (size_t i = 0; i < summary->devices->count; i++)
		measure_device(&measures, &summary->devices->items[i],
			       summary->devices->count == 1);
	if (summary->cpu) {
		measure_cpu(&measures, summary->cpu);
		measure_hotspots_and_tasks(&measures, summary->cpu);
	}
	return measures;
}
