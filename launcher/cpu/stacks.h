/* Looks on their way into the session, in order, while a thread unwinds their stacks. */
#pragma once

#include "model/cpu/cpu.h"
#include "query/cpu/look.h"

/* Start with a zeroed struct that has `cpu` set. */
struct gputop_stacks {
	struct gputop_cpu *cpu;
	struct gputop_resolver *resolver; /* NULL until a stack has needed it */
	struct gputop_queued_look *queue;
	size_t count;
	uint64_t sent, answered; /* serial numbers of stacks */
	int64_t sent_ns;         /* of the latest event */
	uint32_t last_stack;     /* the answer to the latest */
};

/* The unwinder remembers a process's mappings until each of these is matched by a release. */
void gputop_stacks_hold_process(struct gputop_stacks *stacks, pid_t pid);
void gputop_stacks_release_process(struct gputop_stacks *stacks, pid_t pid);

/* Takes over the sight's target and snapshot. The look's place is filled in later. */
void gputop_stacks_add_look(struct gputop_stacks *stacks, struct gputop_look look,
			    struct gputop_sight sight, bool is_unusual);

/* Adds to the session the looks that are ready or, with `wait`, all. */
void gputop_stacks_collect(struct gputop_stacks *stacks, bool wait);

/* Takes over the snapshot, waits for its stack, and returns that or GPUTOP_NONE. */
uint32_t gputop_stacks_unwind(struct gputop_stacks *stacks, pid_t pid,
			      struct gputop_cpu_snapshot *snapshot);

void gputop_stacks_free(struct gputop_stacks *stacks);
