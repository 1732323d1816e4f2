/* A summary's leaks and churn. */
#pragma once

#include "model/memory/summary.h"

/* Adds what these censuses show. They are at frames' ends, from about `first_frame`. */
void gputop_memory_find(struct gputop_process_memory *summary, const struct gputop_cpu *cpu,
			const struct gputop_census *censuses, size_t count, int64_t first_frame);

/* "4096x2048 RGBA8 'terrain'", to be freed. */
char *gputop_object_group_describe(const struct gputop_object_group *group);

void gputop_memory_findings_free(struct gputop_memory_finding *findings, size_t count);
