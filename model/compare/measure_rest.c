/* The measures of what a run has besides its streams: devices, GPU memory and CPU data. */
#include "model/compare/naming.h"
#include "model/compare/source.h"
#include "model/cpu/summary.h"
#include "model/device/devices.h"
#include "model/memory/summary.h"
#include "util/memory.h"

#include <stdlib.h>

#define LISTED_ROWS 30 /* of hotspots and tasks */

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
	const struct gputop_subject subject = { measures, GPUTOP_GROUP_DEVICES, prefix, NULL,
						NEUTRAL };

	for (uint32_t i = 0; i < summary->reading_count; i++) {
		const struct gputop_counter *counter = &device->readings[i].counter;
		const struct gputop_reading_summary *reading = &summary->readings[i];
		char *label = gputop_format("GPU %u %s", device->number, counter->name);
		struct gputop_part part = { i < GPUTOP_MAIN_READINGS ? main_keys[i] : counter->name,
					    label, counter->unit };

		gputop_measure_add_detail(&subject, part, "min", "min", reading->min);
		gputop_measure_add_detail(&subject, part, "max", "max", reading->max);
		part.flags = i == GPUTOP_READING_MEMORY_TOTAL ? 0 : LISTED;
		gputop_measure_add(&subject, part, reading->mean);
		free(label);
	}
	free(prefix);
}

/* Of several processes, the largest amounts count, and all the leaks. */
static void
measure_memory(struct gputop_measures *measures, const struct gputop_process_memory *memory,
	       const char *process)
{
	const struct gputop_subject subject = { measures, GPUTOP_GROUP_MEMORY, "gpu_memory", NULL,
						LISTED | WHOLE };

	if (!gputop_process_is(memory->process->pid, memory->command, process))
		return;
	gputop_measure_add(&subject, (struct gputop_part){ "bytes", "At the end", "B", PEAK },
			   gputop_measure_amount(memory->bytes, 1));
	gputop_measure_add(&subject, (struct gputop_part){ "peak_bytes", "Peak", "B", PEAK },
			   gputop_measure_amount(memory->peak_bytes, 1));
	if (memory->leaked_bytes == GPUTOP_UNKNOWN)
		return;
	gputop_measure_add(&subject, (struct gputop_part){ "leaked_bytes", "Leaked", "B" },
			   (double)memory->leaked_bytes);
	gputop_measure_add(&subject, (struct gputop_part){ "leaks", "Leaks", "" },
			   (double)memory->leak_count);
}

static void
measure_cpu(struct gputop_measures *measures, const struct gputop_cpu_summary *cpu)
{
	const struct gputop_subject subject = { measures, GPUTOP_GROUP_CPU, "cpu" };
	const struct gputop_cpu_times *times = &cpu->times;

	gputop_measure_add(&subject,
			   (struct gputop_part){ "elapsed_s", "Elapsed time", "s",
						 TOTAL | (measures->frames ? 0 : LISTED) },
			   gputop_measure_amount(cpu->elapsed_ns, 1e9));
	gputop_measure_add_total(&subject, (struct gputop_part){ "cpu_s", "CPU time", "s", LISTED },
				 gputop_measure_amount(times->running_ns, 1e9));
	gputop_measure_add_total(
		&subject, (struct gputop_part){ "wait_s", "Wait time", "s", LISTED | NEUTRAL },
		gputop_measure_amount(times->wait_ns, 1e9));
	gputop_measure_add_total(
		&subject, (struct gputop_part){ "preempted_s", "Preempted time", "s", LISTED },
		gputop_measure_amount(times->preempted_ns, 1e9));
	gputop_measure_add_total(&subject, (struct gputop_part){ "waits", "Waits", "", LISTED },
				 gputop_measure_amount(times->waits, 1));
	gputop_measure_add_total(&subject, (struct gputop_part){ "preemptions", "Preemptions", "" },
				 gputop_measure_amount(times->preemptions, 1));
	gputop_measure_add_total(
		&subject,
		(struct gputop_part){ "context_switches", "Context switches", "", LISTED },
		gputop_measure_amount(times->waits, 1) +
			gputop_measure_amount(times->preemptions, 1));
	gputop_measure_add_total(&subject,
				 (struct gputop_part){ "instructions", "Instructions", "", LISTED },
				 gputop_measure_amount(cpu->instructions, 1));
	gputop_measure_add(&subject, (struct gputop_part){ "cpi", "CPI", "", LISTED }, cpu->cpi);
	gputop_measure_add(
		&subject,
		(struct gputop_part){ "mean_busy_cpus", "Busy CPUs", "", LISTED | NEUTRAL },
		cpu->mean_busy_cpus);
}

static void
measure_hotspots_and_tasks(struct gputop_measures *measures, const struct gputop_cpu_summary *cpu)
{
	struct gputop_subject subject = { measures, GPUTOP_GROUP_HOTSPOTS, "hotspots", NULL,
					  ABSENT_IS_ZERO };

	measures->measured[GPUTOP_GROUP_HOTSPOTS] = measures->measured[GPUTOP_GROUP_TASKS] = true;
	for (size_t i = 0; i < cpu->hotspot_count; i++) {
		subject.name = cpu->hotspots[i].function;
		gputop_measure_add_total(
			&subject,
			(struct gputop_part){ "self_s", "", "s", i < LISTED_ROWS ? LISTED : 0 },
			gputop_measure_amount(cpu->hotspots[i].self_ns, 1e9));
		gputop_measure_add_total(&subject,
					 (struct gputop_part){ "total_s", "with callees", "s" },
					 gputop_measure_amount(cpu->hotspots[i].total_ns, 1e9));
	}
	subject.group = GPUTOP_GROUP_TASKS;
	subject.prefix = "tasks";
	for (size_t i = 0; i < cpu->task_count; i++) {
		subject.name = cpu->tasks[i].name;
		gputop_measure_add_total(
			&subject,
			(struct gputop_part){ "total_s", "", "s", i < LISTED_ROWS ? LISTED : 0 },
			gputop_measure_amount(cpu->tasks[i].total_ns, 1e9));
		gputop_measure_add_total(&subject, (struct gputop_part){ "count", "runs", "" },
					 gputop_measure_amount(cpu->tasks[i].count, 1));
	}
}

struct gputop_measures
gputop_measure_rest(const struct gputop_summary *summary, int64_t frames, const char *process)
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
	gputop_measures_set(
		&measures, "kind of file",
		gputop_format("%s%s",
			      gputop_properties_get(run, GPUTOP_RUN_SAMPLED, NULL) ? "sampled "
										   : "",
			      gputop_properties_get(run, GPUTOP_RUN_SOURCE, "capture")));
	for (size_t i = 0; i < summary->devices->count; i++)
		measure_device(&measures, &summary->devices->items[i],
			       summary->devices->count == 1);
	for (size_t i = 0; i < summary->memory->count; i++)
		measure_memory(&measures, &summary->memory->items[i], process);
	if (summary->cpu) {
		measure_cpu(&measures, summary->cpu);
		measure_hotspots_and_tasks(&measures, summary->cpu);
	}
	return measures;
}
