#include "model/format.h"
#include "tui/cpu/tables.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

GPUTOP_PRINTF(3, 4)
static void
state(struct gputop_cpu_fact *fact, const char *label, const char *format, ...)
{
	fact->label = label;
	GPUTOP_FORMAT_ARGUMENTS(fact->text, format);
}

static void
state_platform(struct gputop_cpu_fact *fact, const struct gputop_properties *run)
{
	const char *memory = gputop_properties_get(run, GPUTOP_RUN_MEMORY_BYTES, "nan");

	state(fact, "Platform", "%s, %s CPUs, %s; %s, kernel %s",
	      gputop_properties_get(run, GPUTOP_RUN_CPU, "unknown processor"),
	      gputop_properties_get(run, GPUTOP_RUN_CPU_COUNT, "?"),
	      gputop_format_bytes(strtod(memory, NULL)).text,
	      gputop_properties_get(run, GPUTOP_RUN_OS, "Linux"),
	      gputop_properties_get(run, GPUTOP_RUN_KERNEL, "unknown"));
}

static void
state_sampling(struct gputop_cpu_fact *fact, const struct gputop_cpu_summary *summary)
{
	const struct gputop_cpu_profile *profile = &summary->profile;
	const struct gputop_cpu_sampling *sampling = &summary->cpu->sampling;

	if (!sampling->method)
		state(fact, "Samples", "none: only ITT marks were collected");
	else
		state(fact, "Samples", "%" PRId64 " by %s, one for each %s of CPU time",
		      profile->samples,
		      sampling->method == GPUTOP_CPU_METHOD_PERF ? "perf events" : "timers",
		      gputop_format_ns(profile->samples ? profile->time_ns / profile->samples
							: sampling->interval_ns)
			      .text);
}

size_t
gputop_cpu_facts(const struct gputop_cpu_summary *summary,
		 struct gputop_cpu_fact facts[GPUTOP_CPU_FACT_COUNT])
{
	const struct gputop_cpu_times *times = &summary->times;
	struct gputop_cpu_fact *fact = facts;

	if (summary->cpu->sampling.method) {
		state(fact++, "CPU time", "%s in %s elapsed, on %zu thread%s: %s CPUs busy",
		      gputop_format_ns(times->running_ns).text,
		      gputop_format_ns(summary->elapsed_ns).text, summary->thread_count,
		      summary->thread_count == 1 ? "" : "s",
		      gputop_format_number(summary->mean_busy_cpus).text);
		state(fact++, "Waiting", "%s blocked and %s preempted, over all threads",
		      gputop_format_ns(times->wait_ns).text,
		      gputop_format_ns(times->preempted_ns).text);
		state(fact++, "Switches", "%" PRId64 ", of which %" PRId64 " voluntary",
		      times->waits + times->preemptions, times->waits);
	}
	if (summary->instructions == GPUTOP_UNKNOWN)
		state(fact++, "CPI", "n/a: instructions and cycles were not counted");
	else
		state(fact++, "CPI", "%s, over %s instructions",
		      gputop_format_number(summary->cpi).text,
		      gputop_format_number((double)summary->instructions).text);
	state(fact++, "Machine", "%s busy, at %s",
	      gputop_format_value(summary->system_busy_pct, "%").text,
	      isnan(summary->frequency_mhz)
		      ? "a frequency that it does not report"
		      : gputop_format_value(summary->frequency_mhz, "MHz").text);
	state_sampling(fact++, summary);
	state_platform(fact++, &summary->cpu->session->run);
	return (size_t)(fact - facts);
}
