#include "model/cpu/totals.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

/* A share of one CPU, in fixed point, so that adding and removing it leaves no residue. */
#define WHOLE_CPU (INT64_C(1) << 24)
#define MAX_CPUS 8192U

unsigned
gputop_cpu_count(const struct gputop_cpu *cpu)
{
	const char *text = gputop_properties_get(&cpu->session->run, GPUTOP_RUN_CPU_COUNT, "0");
	unsigned long count = strtoul(text, NULL, 10);

	return count <= MAX_CPUS ? (unsigned)count : 0;
}

static struct gputop_cpu_slice
slice_of(const struct gputop_series *series, size_t key_offset, struct gputop_range range,
	 int64_t longest_ns)
{
	int64_t limit_ns = range.end_ns;

	gputop_cpu_accumulate(&limit_ns, longest_ns);
	return (struct gputop_cpu_slice){ gputop_series_search(series, key_offset, range.begin_ns),
					  gputop_series_search(series, key_offset, limit_ns) };
}

struct gputop_cpu_slice
gputop_cpu_samples_in(const struct gputop_cpu *cpu, struct gputop_range range)
{
	return slice_of(&cpu->samples, offsetof(struct gputop_cpu_sample, time_ns), range, 0);
}

struct gputop_cpu_slice
gputop_cpu_spans_in(const struct gputop_cpu *cpu, struct gputop_range range)
{
	return slice_of(&cpu->spans, offsetof(struct gputop_cpu_span, end_ns), range,
			GPUTOP_CPU_MAX_SPAN_NS);
}

struct gputop_cpu_slice
gputop_cpu_tasks_in(const struct gputop_cpu *cpu, struct gputop_range range)
{
	return slice_of(&cpu->tasks, offsetof(struct gputop_cpu_task, end_ns), range,
			cpu->longest_task_ns);
}

struct gputop_cpu_slice
gputop_cpu_readings_in(const struct gputop_cpu *cpu, struct gputop_range range)
{
	struct gputop_cpu_slice slice =
		slice_of(&cpu->readings, offsetof(struct gputop_cpu_reading, end_ns), range, 0);

	/* Readings do not overlap, so just one can reach back into the range. */
	slice.end += slice.end < cpu->readings.count;
	return slice;
}

/* Returns the array with at least `needed` items, the new ones zeroed. */
static void *
extend(void *items, size_t *count, size_t needed, size_t size)
{
	while (*count < needed)
		items = gputop_grow(items, (*count)++, size);
	return items;
}

static double
share_in(struct gputop_range range, int64_t begin_ns, int64_t end_ns)
{
	if (begin_ns == end_ns)
		return gputop_range_holds(range, end_ns);
	return (double)gputop_cpu_overlap_ns(range, begin_ns, end_ns) / (double)(end_ns - begin_ns);
}

static void
add_sample(struct gputop_cpu_totals *totals, const void *item, struct gputop_range range)
{
	const struct gputop_cpu_sample *sample = item;

	if (gputop_range_holds(range, sample->time_ns))
		gputop_cpu_profile_add_sample(&totals->profile, sample);
}

static void
add_span(struct gputop_cpu_totals *totals, const void *item, struct gputop_range range)
{
	const struct gputop_cpu_span *span = item;
	struct gputop_cpu_times *times = &totals->threads[span->thread];
	double share = share_in(range, span->begin_ns, span->end_ns);

	times->running_ns += llround(share * span->running_ns);
	times->preempted_ns += llround(share * span->preempted_ns);
	times->waits += llround(share * span->waits);
	times->preemptions += llround(share * span->preemptions);
}

static void
add_task(struct gputop_cpu_totals *totals, const void *item, struct gputop_range range)
{
	const struct gputop_cpu_task *task = item;
	struct gputop_cpu_task_summary *kind = &totals->kinds[task->kind];

	if (share_in(range, task->begin_ns, task->end_ns) <= 0)
		return;
	kind->count++;
	gputop_cpu_accumulate(&kind->total_ns,
			      gputop_cpu_overlap_ns(range, task->begin_ns, task->end_ns));
	if (task->end_ns - task->begin_ns > kind->longest_ns)
		kind->longest_ns = task->end_ns - task->begin_ns;
}

static void
add_to_mean(struct gputop_cpu_mean *mean, double value, int64_t duration_ns)
{
	if (!isfinite(value))
		return;
	mean->sum += value * (double)duration_ns;
	mean->weight += (double)duration_ns;
}

static void
add_reading(struct gputop_cpu_totals *totals, const void *item, struct gputop_range range)
{
	const struct gputop_cpu_reading *reading = item;
	int64_t overlap_ns = gputop_cpu_overlap_ns(range, reading->begin_ns, reading->end_ns);
	double share = share_in(range, reading->begin_ns, reading->end_ns);

	add_to_mean(&totals->system_busy_pct, reading->system_busy_pct, overlap_ns);
	add_to_mean(&totals->frequency_mhz, reading->frequency_mhz, overlap_ns);
	if (share > 0 && reading->instructions >= 0 && reading->cycles >= 0) {
		totals->counted = true;
		totals->instructions += share * (double)reading->instructions;
		totals->cycles += share * (double)reading->cycles;
	}
}

void
gputop_cpu_totals_add(struct gputop_cpu_totals *totals, const struct gputop_cpu *cpu,
		      struct gputop_range range, bool only_fresh)
{
	const struct {
		const struct gputop_series *series;
		struct gputop_cpu_slice slice;
		void (*add)(struct gputop_cpu_totals *, const void *, struct gputop_range);
	} parts[] = {
		{ &cpu->samples, gputop_cpu_samples_in(cpu, range), add_sample },
		{ &cpu->spans, gputop_cpu_spans_in(cpu, range), add_span },
		{ &cpu->tasks, gputop_cpu_tasks_in(cpu, range), add_task },
		{ &cpu->readings, gputop_cpu_readings_in(cpu, range), add_reading },
	};

	totals->threads = extend(totals->threads, &totals->thread_count, cpu->thread_count,
				 sizeof(*totals->threads));
	totals->kinds = extend(totals->kinds, &totals->kind_count, cpu->task_kinds.count,
			       sizeof(*totals->kinds));
	for (size_t part = 0; part < GPUTOP_COUNT(parts); part++) {
		const struct gputop_series *series = parts[part].series;
		size_t i = parts[part].slice.begin;

		if (only_fresh && i < series->fresh)
			i = series->fresh;
		for (; i < parts[part].slice.end; i++)
			parts[part].add(totals, gputop_series_at(series, i), range);
	}
}

struct edge {
	int64_t time_ns;
	int64_t change;
};

static int
compare_edges(const void *a, const void *b)
{
	return gputop_cpu_descending(((const struct edge *)b)->time_ns,
				     ((const struct edge *)a)->time_ns);
}

/* A load of 1.25 CPUs is three quarters of the time at 1 and a quarter at 2. */
static void
add_load(struct gputop_cpu_totals *totals, int64_t load, int64_t duration_ns)
{
	size_t whole = (size_t)(load / WHOLE_CPU);
	int64_t above_ns = load % WHOLE_CPU * duration_ns / WHOLE_CPU;

	totals->concurrency_ns = extend(totals->concurrency_ns, &totals->concurrency_count,
					whole + 1 + (above_ns > 0), sizeof(int64_t));
	if (whole)
		totals->concurrency_ns[whole] += duration_ns - above_ns;
	if (above_ns)
		totals->concurrency_ns[whole + 1] += above_ns;
}

void
gputop_cpu_totals_add_concurrency(struct gputop_cpu_totals *totals, const struct gputop_cpu *cpu,
				  struct gputop_range range)
{
	if (range.end_ns <= range.begin_ns)
		return;

	struct gputop_cpu_slice slice = gputop_cpu_spans_in(cpu, range);
	struct edge *edges = gputop_alloc((slice.end - slice.begin) * 2, sizeof(*edges));
	size_t count = 0;

	for (size_t i = slice.begin; i < slice.end; i++) {
		const struct gputop_cpu_span *span = gputop_series_at(&cpu->spans, i);
		struct gputop_range part = gputop_cpu_clip(range, span->begin_ns, span->end_ns);

		if (part.begin_ns == part.end_ns || !span->running_ns)
			continue;

		int64_t share = span->running_ns * WHOLE_CPU / (span->end_ns - span->begin_ns);
		edges[count++] = (struct edge){ part.begin_ns, share };
		edges[count++] = (struct edge){ part.end_ns, -share };
	}
	qsort(edges, count, sizeof(*edges), compare_edges);

	unsigned cpus = gputop_cpu_count(cpu);
	int64_t full_load = (cpus ? cpus : MAX_CPUS) * WHOLE_CPU, load = 0;
	for (size_t i = 0; i + 1 < count; i++) {
		int64_t duration_ns = edges[i + 1].time_ns - edges[i].time_ns;

		load += edges[i].change;
		if (load > 0 && duration_ns > 0)
			add_load(totals, load < full_load ? load : full_load, duration_ns);
	}
	free(edges);
}

static void *
duplicate(const void *items, size_t count, size_t size)
{
	size_t copied = 0;
	void *copy = extend(NULL, &copied, count, size);

	return copy ? memcpy(copy, items, count * size) : NULL;
}

struct gputop_cpu_totals
gputop_cpu_totals_copy(const struct gputop_cpu_totals *totals)
{
	struct gputop_cpu_totals copy = *totals;

	copy.profile = (struct gputop_cpu_profile){ 0 };
	gputop_cpu_profile_merge(&copy.profile, &totals->profile);
	copy.threads = duplicate(totals->threads, totals->thread_count, sizeof(*copy.threads));
	copy.kinds = duplicate(totals->kinds, totals->kind_count, sizeof(*copy.kinds));
	copy.concurrency_ns =
		duplicate(totals->concurrency_ns, totals->concurrency_count, sizeof(int64_t));
	return copy;
}

void
gputop_cpu_totals_free(struct gputop_cpu_totals *totals)
{
	gputop_cpu_profile_free(&totals->profile);
	free(totals->threads);
	free(totals->kinds);
	free(totals->concurrency_ns);
}
