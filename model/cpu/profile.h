/* Samples added up by thread, task and stack: what hotspots, trees and exports are made from. */
#pragma once

#include "model/cpu/cpu.h"

struct gputop_cpu_weight {
	uint32_t thread;
	uint32_t task_kind; /* or GPUTOP_NONE */
	uint32_t stack;
	int64_t samples;
	int64_t time_ns;
};

/* A zeroed struct is empty. */
struct gputop_cpu_profile {
	struct gputop_cpu_weight *weights; /* in order of first sample */
	size_t count;
	int64_t samples;
	int64_t time_ns;
	struct gputop_index index;
};

void gputop_cpu_profile_add(struct gputop_cpu_profile *profile, struct gputop_cpu_weight weight);
void gputop_cpu_profile_add_sample(struct gputop_cpu_profile *profile,
				   const struct gputop_cpu_sample *sample);
void gputop_cpu_profile_merge(struct gputop_cpu_profile *profile,
			      const struct gputop_cpu_profile *other);
void gputop_cpu_profile_free(struct gputop_cpu_profile *profile);

struct gputop_cpu_hotspot {
	const char *function;
	const char *module;
	const char *file; /* of its hottest line, or NULL */
	uint32_t line;
	int64_t self_ns;
	int64_t total_ns; /* with its callees; recursion counts once */
};

/* Returns every function in the profile, most self time first, to be freed. */
struct gputop_cpu_hotspot *gputop_cpu_hotspots(const struct gputop_cpu *cpu,
					       const struct gputop_cpu_profile *profile,
					       size_t *count);
