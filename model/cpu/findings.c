#include "model/cpu/findings.h"

#include "model/cpu/boundary.h"
#include "model/cpu/totals.h"
#include "model/format.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* With less, the shares that the rules test mean little. */
#define ENOUGH_SAMPLES 100
#define ENOUGH_TIME_NS (200 * GPUTOP_NS_PER_MS)

struct rule {
	const char *key;
	bool (*applies)(const struct gputop_cpu_summary *summary,
			struct gputop_cpu_finding *finding);
	const char *advice; /* unless `applies` gives other advice */
};

/* Words the evidence, and returns `applies`. */
GPUTOP_PRINTF(3, 4)
static bool
claim(bool applies, struct gputop_cpu_finding *finding, const char *format, ...)
{
	GPUTOP_FORMAT_ARGUMENTS(finding->evidence, format);
	return applies;
}

/* A percentage; NAN, which fails every test, if the whole is too short to judge by. */
static double
percent(int64_t part_ns, int64_t whole_ns)
{
	return whole_ns >= ENOUGH_TIME_NS ? 100 * (double)part_ns / (double)whole_ns : NAN;
}

static double
percent_under(const struct gputop_cpu_summary *summary, const char *function)
{
	for (size_t i = 0; i < summary->hotspot_count; i++) {
		if (!strcmp(summary->hotspots[i].function, function))
			return percent(summary->hotspots[i].total_ns, summary->profile.time_ns);
	}
	return 0;
}

static bool
is_serial(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	unsigned cpus = gputop_cpu_count(summary->cpu);

	if (!summary->thread_count || cpus < 2)
		return false;

	double busiest = percent(summary->threads[0].times.running_ns, summary->elapsed_ns);
	return claim(busiest > 80 && summary->mean_busy_cpus < 1.25, finding,
		     "One thread ran %.0f%% of the time, and %.2f of %u CPUs were in use.", busiest,
		     summary->mean_busy_cpus, cpus);
}

static bool
is_waiting(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	const struct gputop_cpu_times *times = &summary->times;
	double wanted = percent(times->running_ns + times->preempted_ns, summary->elapsed_ns);

	return claim(times->running_ns > 0 && wanted < 25, finding,
		     "The program wanted a CPU for only %.0f%% of the time.", wanted);
}

static bool
is_oversubscribed(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	const struct gputop_cpu_times *times = &summary->times;
	double share = percent(times->preempted_ns, times->running_ns + times->preempted_ns);

	return claim(share > 20, finding,
		     "Threads that were ready to run had no CPU for %.0f%% of that time.", share);
}

static bool
switches_often(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	const struct gputop_cpu_times *times = &summary->times;

	if (times->running_ns < ENOUGH_TIME_NS || !times->waits)
		return false;

	int64_t run_ns = times->running_ns / times->waits;
	return claim(run_ns < 100 * GPUTOP_NS_PER_US, finding,
		     "Threads blocked after running for %s on average.",
		     gputop_format_ns(run_ns).text);
}

static bool
stalls(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	return claim(summary->cpi > 1.5, finding, "Each instruction took %.2f cycles.",
		     summary->cpi);
}

static bool
is_in_kernel(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	double share = percent_under(summary, GPUTOP_CPU_KERNEL);

	return claim(share > 25, finding, "%.0f%% of the CPU time was in the kernel.", share);
}

static bool
is_unsampled(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	int64_t running_ns = summary->times.running_ns;
	double share = percent(running_ns - summary->profile.time_ns, running_ns);

	if (summary->cpu->sampling.method == GPUTOP_CPU_METHOD_TIMER ||
	    percent_under(summary, GPUTOP_CPU_KERNEL) != 0)
		finding->advice = "Threads ended before their next sample, or ITT had paused: "
				  "try perf events at a lower --cpu-interval.";
	return claim(share > 15, finding, "%.0f%% of the CPU time has no samples.", share);
}

static bool
is_unnamed(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	const struct gputop_cpu *cpu = summary->cpu;
	int64_t unnamed_ns = 0;

	/* A driver's time is known by the call that it ran for. */
	for (size_t i = 0; i < summary->profile.count; i++) {
		const struct gputop_cpu_weight *weight = &summary->profile.weights[i];
		const char *name =
			gputop_cpu_function(cpu, gputop_cpu_leaf(cpu, weight->stack))->name;

		if (gputop_cpu_is_unnamed(name) && strcmp(name, GPUTOP_CPU_KERNEL) != 0 &&
		    (!summary->driver_time_count ||
		     gputop_cpu_boundary(cpu, weight->stack).entry == GPUTOP_NONE))
			unnamed_ns += weight->time_ns;
	}

	double share = percent(unnamed_ns, summary->profile.time_ns);
	return claim(share > 30, finding, "%.0f%% of the samples are in code with no symbols.",
		     share);
}

static bool
is_truncated(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	double share = percent_under(summary, GPUTOP_CPU_TRUNCATED);

	return claim(share > 25, finding, "%.0f%% of the stacks stop short of their first caller.",
		     share);
}

static bool
has_few_samples(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	int64_t samples = summary->profile.samples;

	if (summary->cpu->sampling.method == GPUTOP_CPU_METHOD_TIMER)
		finding->advice = "Look at a longer time, or use perf events.";
	return claim(samples > 0 && samples < ENOUGH_SAMPLES, finding,
		     "The hotspots rest on only %" PRId64 " sample%s.", samples,
		     samples == 1 ? "" : "s");
}

static bool
lost_records(const struct gputop_cpu_summary *summary, struct gputop_cpu_finding *finding)
{
	int64_t lost = summary->cpu->sampling.lost_records;

	return claim(lost > 0, finding,
		     "About %" PRId64 " samples, switches or task marks of the run were lost.",
		     lost);
}

static const struct rule rules[] = {
	{ "serial", is_serial, "Speed up that thread's hotspots, or spread them over threads." },
	{ "waiting", is_waiting,
	  "Faster code will gain little: see on the timeline what the threads wait for." },
	{ "oversubscribed", is_oversubscribed,
	  "Use no more busy threads than CPUs, and stop other work on the machine." },
	{ "switching", switches_often,
	  "Hand work over in larger batches, and look for a contended lock." },
	{ "stalled", stalls, "Look for cache misses and mispredicted branches in the hotspots." },
	{ "kernel", is_in_kernel,
	  "See the callers of [kernel], and make fewer system calls or page faults." },
	{ "unsampled", is_unsampled,
	  "It is kernel time, which root or --cpu-method timer can sample, or ITT had paused." },
	{ "unnamed", is_unnamed,
	  "`gputop symbolize` names stripped code; JIT code needs a /tmp/perf-PID.map." },
	{ "truncated", is_truncated,
	  "Trust self times over callers: the stacks are too deep, or lack unwind tables." },
	{ "few_samples", has_few_samples, "Look at a longer time, or lower --cpu-interval." },
	{ "lost", lost_records, "Raise --cpu-interval, or mark fewer and longer tasks." },
};

void
gputop_cpu_find_faults(struct gputop_cpu_summary *summary)
{
	for (size_t i = 0; i < GPUTOP_COUNT(rules); i++) {
		struct gputop_cpu_finding finding = { .key = rules[i].key,
						      .advice = rules[i].advice };

		if (rules[i].applies(summary, &finding))
			*GPUTOP_APPEND(summary->findings, summary->finding_count) = finding;
	}
}
