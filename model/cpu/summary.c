#include "model/cpu/summary.h"

#include "model/cpu/findings.h"
#include "model/cpu/hitches.h"
#include "model/cpu/totals.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

static int
compare_threads(const void *left, const void *right)
{
	const struct gputop_cpu_thread_summary *a = left, *b = right;

	if (a->times.running_ns != b->times.running_ns)
		return gputop_cpu_descending(a->times.running_ns, b->times.running_ns);
	return gputop_cpu_descending(b->thread, a->thread);
}

static void
summarize_threads(struct gputop_cpu_summary *summary, const struct gputop_cpu_totals *totals)
{
	struct gputop_cpu_times *all = &summary->times;

	for (uint32_t i = 0; i < totals->thread_count; i++) {
		const struct gputop_cpu_thread *thread = &summary->cpu->threads[i];
		struct gputop_cpu_times times = totals->threads[i];
		int64_t life_ns = gputop_cpu_overlap_ns(
			summary->range, thread->begin_ns,
			thread->end_ns == GPUTOP_UNKNOWN ? INT64_MAX : thread->end_ns);

		if (!life_ns && !times.running_ns)
			continue;
		if (life_ns > times.running_ns + times.preempted_ns)
			times.wait_ns = life_ns - times.running_ns - times.preempted_ns;
		*GPUTOP_APPEND(summary->threads, summary->thread_count) =
			(struct gputop_cpu_thread_summary){ i, times };
		all->running_ns += times.running_ns;
		all->preempted_ns += times.preempted_ns;
		gputop_cpu_accumulate(&all->wait_ns, times.wait_ns);
		all->waits += times.waits;
		all->preemptions += times.preemptions;
	}
	if (summary->threads)
		qsort(summary->threads, summary->thread_count, sizeof(*summary->threads),
		      compare_threads);
	summary->mean_busy_cpus = summary->elapsed_ns && summary->cpu->sampling.method
					  ? (double)all->running_ns / (double)summary->elapsed_ns
					  : NAN;
}

static int
compare_tasks(const void *left, const void *right)
{
	const struct gputop_cpu_task_summary *a = left, *b = right;

	if (a->total_ns != b->total_ns)
		return gputop_cpu_descending(a->total_ns, b->total_ns);
	return a->domain != b->domain ? strcmp(a->domain, b->domain) : strcmp(a->name, b->name);
}

static struct gputop_cpu_task_summary *
list_kinds(const struct gputop_cpu *cpu, const struct gputop_cpu_totals *totals, bool frames,
	   size_t *count)
{
	struct gputop_cpu_task_summary *list = NULL;

	for (uint32_t i = 0; i < totals->kind_count; i++) {
		const struct gputop_cpu_task_kind *kind = gputop_cpu_task_kind(cpu, i);

		if (kind->is_frame != frames || !totals->kinds[i].count)
			continue;

		struct gputop_cpu_task_summary *task = GPUTOP_APPEND(list, *count);
		*task = totals->kinds[i];
		task->domain = kind->domain;
		task->name = kind->name;
	}
	if (list)
		qsort(list, *count, sizeof(*list), compare_tasks);
	return list;
}

static void
summarize_tasks(struct gputop_cpu_summary *summary, struct gputop_cpu_totals *totals)
{
	for (size_t i = 0; i < totals->profile.count; i++) {
		const struct gputop_cpu_weight *weight = &totals->profile.weights[i];

		if (weight->task_kind != GPUTOP_NONE)
			totals->kinds[weight->task_kind].cpu_ns += weight->time_ns;
	}
	summary->tasks = list_kinds(summary->cpu, totals, false, &summary->task_count);
	summary->frames = list_kinds(summary->cpu, totals, true, &summary->frame_count);
}

static void
summarize_concurrency(struct gputop_cpu_summary *summary, const struct gputop_cpu_totals *totals)
{
	size_t count = gputop_cpu_count(summary->cpu) + 1;
	int64_t idle_ns = summary->elapsed_ns;

	if (count < totals->concurrency_count)
		count = totals->concurrency_count;
	summary->concurrency_ns = gputop_alloc(count, sizeof(int64_t));
	summary->concurrency_count = count;
	for (size_t i = 1; i < totals->concurrency_count; i++) {
		summary->concurrency_ns[i] = totals->concurrency_ns[i];
		idle_ns -= totals->concurrency_ns[i];
	}
	summary->concurrency_ns[0] = idle_ns > 0 ? idle_ns : 0;
}

static double
mean_of(struct gputop_cpu_mean mean)
{
	return mean.weight > 0 ? mean.sum / mean.weight : NAN;
}

static void
summarize_readings(struct gputop_cpu_summary *summary, const struct gputop_cpu_totals *totals)
{
	summary->instructions = totals->counted ? llround(totals->instructions) : GPUTOP_UNKNOWN;
	summary->cycles = totals->counted ? llround(totals->cycles) : GPUTOP_UNKNOWN;
	summary->cpi = totals->instructions > 0 ? totals->cycles / totals->instructions : NAN;
	summary->frequency_mhz = mean_of(totals->frequency_mhz);
	summary->system_busy_pct = mean_of(totals->system_busy_pct);
}

static struct gputop_cpu_totals
totals_of(const struct gputop_cpu *cpu, const struct gputop_range *range)
{
	struct gputop_cpu_totals totals = { 0 };

	if (range) {
		gputop_cpu_totals_add(&totals, cpu, *range, false);
		gputop_cpu_totals_add_concurrency(&totals, cpu, *range);
	} else {
		totals = gputop_cpu_totals_copy(cpu->totals);
		gputop_cpu_totals_add_concurrency(
			&totals, cpu,
			gputop_cpu_clip(cpu->session->range, totals.concurrency_end_ns, INT64_MAX));
	}
	return totals;
}

struct gputop_cpu_summary *
gputop_cpu_summarize(const struct gputop_cpu *cpu, const struct gputop_range *range)
{
	if (!gputop_cpu_has_data(cpu))
		return NULL;

	struct gputop_cpu_summary *summary = gputop_alloc(1, sizeof(*summary));
	summary->cpu = cpu;
	summary->range = range ? gputop_cpu_kept_part(cpu, *range)
			       : gputop_cpu_known_part(cpu, cpu->session->range);

	struct gputop_cpu_totals totals = totals_of(cpu, range ? &summary->range : NULL);
	summary->elapsed_ns = summary->range.end_ns - summary->range.begin_ns;
	summarize_threads(summary, &totals);
	summarize_tasks(summary, &totals);
	summarize_concurrency(summary, &totals);
	summarize_readings(summary, &totals);
	gputop_cpu_hitches_summarize(summary, range);

	summary->profile = totals.profile;
	totals.profile = (struct gputop_cpu_profile){ 0 };
	gputop_cpu_totals_free(&totals);

	summary->hotspots = gputop_cpu_hotspots(cpu, &summary->profile, &summary->hotspot_count);
	summary->slow_hotspots =
		gputop_cpu_hotspots(cpu, &summary->slow_profile, &summary->slow_hotspot_count);
	if (cpu->session->context_count)
		summary->driver_times = gputop_cpu_driver_times(cpu, &summary->profile,
								&summary->driver_time_count);
	gputop_cpu_find_faults(summary);
	return summary;
}

void
gputop_cpu_summary_free(struct gputop_cpu_summary *summary)
{
	if (!summary)
		return;
	gputop_cpu_profile_free(&summary->profile);
	gputop_cpu_profile_free(&summary->slow_profile);
	free(summary->concurrency_ns);
	free(summary->hotspots);
	free(summary->driver_times);
	free(summary->slow_hotspots);
	free(summary->threads);
	free(summary->tasks);
	free(summary->frames);
	free(summary->findings);
	free(summary);
}
