#include "model/cpu/profile.h"

#include "model/cpu/totals.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

void
gputop_cpu_profile_add(struct gputop_cpu_profile *profile, struct gputop_cpu_weight weight)
{
	uint32_t key[] = { weight.thread, weight.task_kind, weight.stack };
	uint32_t number = gputop_index_add(&profile->index, key, sizeof(key));

	if (number == profile->count) {
		*GPUTOP_APPEND(profile->weights, profile->count) = weight;
	} else {
		profile->weights[number].samples += weight.samples;
		profile->weights[number].time_ns += weight.time_ns;
	}
	profile->samples += weight.samples;
	profile->time_ns += weight.time_ns;
}

void
gputop_cpu_profile_add_sample(struct gputop_cpu_profile *profile,
			      const struct gputop_cpu_sample *sample)
{
	gputop_cpu_profile_add(profile,
			       (struct gputop_cpu_weight){ sample->thread, sample->task_kind,
							   sample->stack, 1, sample->weight_ns });
}

void
gputop_cpu_profile_merge(struct gputop_cpu_profile *profile, const struct gputop_cpu_profile *other)
{
	for (size_t i = 0; i < other->count; i++)
		gputop_cpu_profile_add(profile, other->weights[i]);
}

void
gputop_cpu_profile_free(struct gputop_cpu_profile *profile)
{
	free(profile->weights);
	gputop_index_free(&profile->index);
	*profile = (struct gputop_cpu_profile){ 0 };
}

struct tally {
	struct gputop_cpu_hotspot hotspot;
	size_t counted_weight; /* the last one in total_ns, from 1 */
	int64_t hottest_line_ns;
};

static void
tally_stacks(const struct gputop_cpu *cpu, const struct gputop_cpu_profile *profile,
	     struct tally *tallies)
{
	for (size_t i = 0; i < profile->count; i++) {
		const struct gputop_cpu_weight *weight = &profile->weights[i];

		tallies[gputop_cpu_leaf(cpu, weight->stack)].hotspot.self_ns += weight->time_ns;
		for (uint32_t stack = weight->stack; stack != GPUTOP_NONE;
		     stack = gputop_cpu_stack(cpu, stack)->caller) {
			struct tally *tally = &tallies[gputop_cpu_leaf(cpu, stack)];

			if (tally->counted_weight != i + 1)
				tally->hotspot.total_ns += weight->time_ns;
			tally->counted_weight = i + 1;
		}
	}
}

static void
tally_lines(const struct gputop_cpu *cpu, const struct gputop_cpu_profile *profile,
	    struct tally *tallies)
{
	int64_t *line_ns = gputop_alloc(cpu->locations.count, sizeof(*line_ns));

	for (size_t i = 0; i < profile->count; i++) {
		const struct gputop_cpu_location *location = gputop_cpu_location(
			cpu, gputop_cpu_stack(cpu, profile->weights[i].stack)->location);
		uint32_t number = location->same_line;
		struct tally *tally = &tallies[location->function];

		line_ns[number] += profile->weights[i].time_ns;
		if (location->file != GPUTOP_NONE && line_ns[number] > tally->hottest_line_ns) {
			tally->hottest_line_ns = line_ns[number];
			tally->hotspot.file = gputop_cpu_file(cpu, location->file);
			tally->hotspot.line = location->line;
		}
	}
	free(line_ns);
}

static int
compare_hotspots(const void *left, const void *right)
{
	const struct gputop_cpu_hotspot *a = left, *b = right;

	if (a->self_ns != b->self_ns)
		return gputop_cpu_descending(a->self_ns, b->self_ns);
	if (a->total_ns != b->total_ns)
		return gputop_cpu_descending(a->total_ns, b->total_ns);
	return a->function != b->function ? strcmp(a->function, b->function)
					  : strcmp(a->module, b->module);
}

struct gputop_cpu_hotspot *
gputop_cpu_hotspots(const struct gputop_cpu *cpu, const struct gputop_cpu_profile *profile,
		    size_t *count)
{
	struct tally *tallies = gputop_alloc(cpu->functions.count, sizeof(*tallies));
	struct gputop_cpu_hotspot *hotspots = NULL;

	tally_stacks(cpu, profile, tallies);
	tally_lines(cpu, profile, tallies);
	*count = 0;
	for (uint32_t i = 0; i < cpu->functions.count; i++) {
		const struct gputop_cpu_function *function = gputop_cpu_function(cpu, i);

		if (!tallies[i].counted_weight)
			continue;
		tallies[i].hotspot.function = function->name;
		tallies[i].hotspot.module = gputop_cpu_module(cpu, function->module)->name;
		*GPUTOP_APPEND(hotspots, *count) = tallies[i].hotspot;
	}
	free(tallies);
	if (hotspots)
		qsort(hotspots, *count, sizeof(*hotspots), compare_hotspots);
	return hotspots;
}
