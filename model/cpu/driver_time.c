#include "model/cpu/driver_time.h"

#include "model/cpu/boundary.h"
#include "model/cpu/totals.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

struct sums {
	struct gputop_index index;
	struct gputop_cpu_driver_time *items;
	size_t count;
};

/* Texts are interned, so their addresses stand for them. */
static struct gputop_cpu_driver_time *
sum_of(struct sums *sums, const char *function, const char *caller)
{
	const char *key[] = { function, caller };
	uint32_t number = gputop_index_add(&sums->index, key, sizeof(key));

	if (number == sums->count)
		*GPUTOP_APPEND(sums->items, sums->count) =
			(struct gputop_cpu_driver_time){ function, caller };
	return &sums->items[number];
}

static const char *
name_of(const struct gputop_cpu *cpu, uint32_t stack)
{
	return stack == GPUTOP_NONE ? NULL
				    : gputop_cpu_function(cpu, gputop_cpu_leaf(cpu, stack))->name;
}

static const char *
called_function(const struct gputop_cpu *cpu, const struct gputop_cpu_boundary *boundary)
{
	static const char other_calls[] = GPUTOP_CPU_OTHER_CALLS,
			  threads[] = GPUTOP_CPU_DRIVER_THREADS;
	const char *above = name_of(cpu, gputop_cpu_stack(cpu, boundary->entry)->caller);

	if (boundary->api_function)
		return boundary->api_function;
	return boundary->caller != GPUTOP_NONE || (above && !strcmp(above, GPUTOP_CPU_TRUNCATED))
		       ? other_calls
		       : threads;
}

static int
compare_times(const void *left, const void *right)
{
	const struct gputop_cpu_driver_time *a = left, *b = right;

	return a->time_ns != b->time_ns ? gputop_cpu_descending(a->time_ns, b->time_ns)
					: strcmp(a->function, b->function);
}

static void
sort(struct sums *sums)
{
	gputop_index_free(&sums->index);
	if (sums->count)
		qsort(sums->items, sums->count, sizeof(*sums->items), compare_times);
}

struct gputop_cpu_driver_time *
gputop_cpu_driver_times(const struct gputop_cpu *cpu, const struct gputop_cpu_profile *profile,
			size_t *count)
{
	struct sums by_caller = { 0 }, by_function = { 0 };

	for (size_t i = 0; i < profile->count; i++) {
		struct gputop_cpu_boundary boundary =
			gputop_cpu_boundary(cpu, profile->weights[i].stack);

		if (boundary.entry != GPUTOP_NONE)
			sum_of(&by_caller, called_function(cpu, &boundary),
			       name_of(cpu, boundary.caller))
				->time_ns += profile->weights[i].time_ns;
	}
	sort(&by_caller);
	for (size_t i = 0; i < by_caller.count; i++) {
		struct gputop_cpu_driver_time *sum =
			sum_of(&by_function, by_caller.items[i].function, NULL);

		if (!sum->caller)
			sum->caller = by_caller.items[i].caller;
		sum->time_ns += by_caller.items[i].time_ns;
	}
	free(by_caller.items);
	sort(&by_function);
	*count = by_function.count;
	return by_function.items;
}
