/* Sums over a stretch of time. The run's totals and a range's summary are made the same way. */
#pragma once

#include "model/cpu/summary.h"

/* A mean in which each value counts by how long it held. */
struct gputop_cpu_mean {
	double sum;
	double weight;
};

/* A zeroed struct is empty. */
struct gputop_cpu_totals {
	struct gputop_cpu_profile profile;
	struct gputop_cpu_times *threads; /* by thread, without wait_ns */
	size_t thread_count;
	struct gputop_cpu_task_summary *kinds; /* by task kind, without names and cpu_ns */
	size_t kind_count;
	int64_t *concurrency_ns; /* entry 0 is not kept */
	size_t concurrency_count;
	int64_t concurrency_end_ns; /* of the run's totals: later spans can still change the rest */
	bool counted;
	double instructions, cycles;
	struct gputop_cpu_mean system_busy_pct, frequency_mhz;
};

/* Adds all but the concurrency, from the fresh items or from all, as far as they are in range. */
void gputop_cpu_totals_add(struct gputop_cpu_totals *totals, const struct gputop_cpu *cpu,
			   struct gputop_range range, bool only_fresh);
void gputop_cpu_totals_add_concurrency(struct gputop_cpu_totals *totals,
				       const struct gputop_cpu *cpu, struct gputop_range range);
struct gputop_cpu_totals gputop_cpu_totals_copy(const struct gputop_cpu_totals *totals);
void gputop_cpu_totals_free(struct gputop_cpu_totals *totals);

/* The machine's CPUs, or 0 if that is not known. */
unsigned gputop_cpu_count(const struct gputop_cpu *cpu);

/* The part of `range` from `begin_ns` to `end_ns`; empty, and never reversed, if there is none. */
static inline struct gputop_range
gputop_cpu_clip(struct gputop_range range, int64_t begin_ns, int64_t end_ns)
{
	struct gputop_range part = { begin_ns > range.begin_ns ? begin_ns : range.begin_ns,
				     end_ns < range.end_ns ? end_ns : range.end_ns };

	if (part.end_ns < part.begin_ns)
		part.end_ns = part.begin_ns;
	return part;
}

static inline int64_t
gputop_cpu_overlap_ns(struct gputop_range range, int64_t begin_ns, int64_t end_ns)
{
	struct gputop_range part = gputop_cpu_clip(range, begin_ns, end_ns);

	return part.end_ns - part.begin_ns;
}

/* Stops at the largest value, so that absurd input gives an absurd sum and no overflow. */
static inline void
gputop_cpu_accumulate(int64_t *sum, int64_t amount)
{
	if (__builtin_add_overflow(*sum, amount, sum))
		*sum = INT64_MAX;
}

/* The indexes of the items that can touch a range. */
struct gputop_cpu_slice {
	size_t begin, end;
};

struct gputop_cpu_slice gputop_cpu_samples_in(const struct gputop_cpu *cpu,
					      struct gputop_range range);
struct gputop_cpu_slice gputop_cpu_spans_in(const struct gputop_cpu *cpu,
					    struct gputop_range range);
struct gputop_cpu_slice gputop_cpu_tasks_in(const struct gputop_cpu *cpu,
					    struct gputop_range range);
struct gputop_cpu_slice gputop_cpu_readings_in(const struct gputop_cpu *cpu,
					       struct gputop_range range);

/* For qsort(), to put the larger first. */
static inline int
gputop_cpu_descending(int64_t a, int64_t b)
{
	return (a < b) - (a > b);
}
