/* What gputop asks perf_event_open for, and how it reads the answers. */
#pragma once

#include "protocol/cpu_events.h"

#include <linux/perf_event.h>

/* Samples with stacks, switches, threads, names and mappings; inherited by threads and children. */
struct perf_event_attr gputop_perf_sampling_attributes(int64_t interval_ns, bool with_kernel);

/* Adds the events of one whole record of such an event. */
void gputop_perf_decode(const struct perf_event_header *record, uint32_t interval_ns,
			struct gputop_cpu_events *events);
