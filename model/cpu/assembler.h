/* Turns a live run's events into threads, samples, spans and tasks. */
#pragma once

#include "model/cpu/cpu.h"

struct gputop_cpu_assembler *gputop_cpu_assembler_new(struct gputop_cpu *cpu);
void gputop_cpu_assembler_free(struct gputop_cpu_assembler *assembler);

/*
 * Takes unwound events in order of time, which are all that there is up to `until_ns`. One that
 * comes too late for its time counts as having happened at the last call's `until_ns`.
 */
void gputop_cpu_assemble(struct gputop_cpu_assembler *assembler,
			 const struct gputop_cpu_events *events, int64_t until_ns);

/* Ends the tasks and frames that are still open. */
void gputop_cpu_assembler_finish(struct gputop_cpu_assembler *assembler);

/* Finds or adds the stack of a trace. Returns GPUTOP_NONE if there is no room. */
uint32_t gputop_cpu_add_trace(struct gputop_cpu *cpu, const struct gputop_cpu_trace *trace);
