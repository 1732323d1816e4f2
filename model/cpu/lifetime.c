/* Makes, commits and frees the CPU data. It knows all the parts, and none of them calls it. */
#include "model/cpu/hitches.h"
#include "model/cpu/totals.h"
#include "util/memory.h"

#include <stdlib.h>
#include <sys/param.h>

/* However few frames are kept, hitches are explained from the last seconds of samples. */
#define MIN_KEPT_ITEMS (1U << 17)
#define ITEMS_PER_KEPT_FRAME 4U

struct gputop_cpu *
gputop_cpu_new(struct gputop_session *session)
{
	struct gputop_cpu *cpu = gputop_alloc(1, sizeof(*cpu));

	*cpu = (struct gputop_cpu){
		.session = session,
		.modules = GPUTOP_SERIES_OF(struct gputop_cpu_module),
		.files = GPUTOP_SERIES_OF(const char *),
		.builds = GPUTOP_SERIES_OF(const char *),
		.functions = GPUTOP_SERIES_OF(struct gputop_cpu_function),
		.locations = GPUTOP_SERIES_OF(struct gputop_cpu_location),
		.stacks = GPUTOP_SERIES_OF(struct gputop_cpu_stack),
		.task_kinds = GPUTOP_SERIES_OF(struct gputop_cpu_task_kind),
		.samples = GPUTOP_SERIES_OF(struct gputop_cpu_sample),
		.spans = GPUTOP_SERIES_OF(struct gputop_cpu_span),
		.tasks = GPUTOP_SERIES_OF(struct gputop_cpu_task),
		.readings = GPUTOP_SERIES_OF(struct gputop_cpu_reading),
		.indexes = gputop_alloc(1, sizeof(*cpu->indexes)),
		.totals = gputop_alloc(1, sizeof(*cpu->totals)),
		.hitches = gputop_cpu_hitches_new(),
	};
	cpu->totals->concurrency_end_ns = INT64_MIN;
	gputop_waits_init(&cpu->waits);
	return cpu;
}

#define ALL_SERIES(cpu)                                                                            \
	{                                                                                          \
		&(cpu)->modules, &(cpu)->files, &(cpu)->builds, &(cpu)->functions,                 \
			&(cpu)->locations, &(cpu)->stacks, &(cpu)->task_kinds, &(cpu)->samples,    \
			&(cpu)->spans, &(cpu)->tasks, &(cpu)->readings                             \
	}

void
gputop_cpu_free(struct gputop_cpu *cpu)
{
	if (!cpu)
		return;

	struct gputop_cpu_indexes *known = cpu->indexes;
	struct gputop_series *series[] = ALL_SERIES(cpu);
	struct gputop_index *indexes[] = { &known->texts,      &known->modules,   &known->files,
					   &known->functions,  &known->locations, &known->stacks,
					   &known->task_kinds, &known->builds,    &known->lines };

	for (size_t i = 0; i < GPUTOP_COUNT(series); i++)
		gputop_series_free(series[i], NULL);
	for (size_t i = 0; i < GPUTOP_COUNT(indexes); i++)
		gputop_index_free(indexes[i]);
	for (uint32_t i = 0; i < cpu->thread_count; i++)
		free(cpu->threads[i].name);
	gputop_waits_free(&cpu->waits);
	gputop_cpu_totals_free(cpu->totals);
	gputop_cpu_hitches_free(cpu->hitches);
	free(cpu->threads);
	free(cpu->totals);
	free(cpu->indexes);
	free(cpu);
}

/* No span still to come can begin before the latest one's end less the longest length. */
static void
settle_concurrency(struct gputop_cpu *cpu)
{
	struct gputop_cpu_totals *totals = cpu->totals;

	if (!cpu->spans.count)
		return;

	const struct gputop_cpu_span *last = gputop_series_at(&cpu->spans, cpu->spans.count - 1);
	int64_t settled_ns = last->end_ns - GPUTOP_CPU_MAX_SPAN_NS;
	gputop_cpu_totals_add_concurrency(
		totals, cpu,
		gputop_cpu_clip(cpu->session->range, totals->concurrency_end_ns, settled_ns));
	totals->concurrency_end_ns = settled_ns;
}

static void
forget_oldest(struct gputop_cpu *cpu, size_t keep)
{
	struct gputop_range unsettled = { cpu->totals->concurrency_end_ns, INT64_MAX };
	size_t needed_spans = cpu->spans.count - gputop_cpu_spans_in(cpu, unsettled).begin;

	if (gputop_series_trim(&cpu->samples, keep, NULL)) {
		const struct gputop_cpu_sample *first = cpu->samples.items;

		cpu->forgotten_ns = MAX(cpu->forgotten_ns, first->time_ns);
	}
	if (gputop_series_trim(&cpu->spans, MAX(keep, needed_spans), NULL)) {
		const struct gputop_cpu_span *first = cpu->spans.items;

		cpu->forgotten_ns = MAX(cpu->forgotten_ns, first->end_ns);
	}
	gputop_series_trim(&cpu->tasks, keep, NULL);
	gputop_series_trim(&cpu->readings, keep / 16, NULL);
}

void
gputop_cpu_commit(struct gputop_cpu *cpu)
{
	struct gputop_series *series[] = ALL_SERIES(cpu);
	size_t frames = MIN(cpu->session->retention.frames, SIZE_MAX / ITEMS_PER_KEPT_FRAME);
	size_t keep = MAX(frames * ITEMS_PER_KEPT_FRAME, MIN_KEPT_ITEMS);

	gputop_waits_commit(&cpu->waits, cpu->session->range, keep / 4);
	gputop_cpu_totals_add(cpu->totals, cpu, cpu->session->range, true);
	settle_concurrency(cpu);
	gputop_cpu_hitches_settle(cpu);

	for (size_t i = 0; i < GPUTOP_COUNT(series); i++)
		series[i]->fresh = series[i]->count;
	for (uint32_t i = 0; i < cpu->thread_count; i++)
		cpu->threads[i].changed = false;
	cpu->changed = false;
	forget_oldest(cpu, keep);
}
