/* Nested stretches of a frame, kept until the GPU has their times. */
#pragma once

#include "util/clock.h"
#include "wrapper/core/output.h"
#include "wrapper/core/slice.h"
#include "wrapper/core/ticks.h"

#define GPUTOP_MAX_WAITING_PASSES 8192U
#define GPUTOP_MAX_OPEN_PASSES 256U
#define GPUTOP_NO_PLACE UINT16_MAX

struct gputop_gpu_time {
	int64_t begin_ns; /* either can be GPUTOP_UNKNOWN */
	int64_t total_ns;
};

/* Where the GPU's times come from. */
struct gputop_pass_clock {
	const void *timer;
	/* The work between two places in the frame that was read last, which ended at `near_ns`. */
	struct gputop_gpu_time (*between)(const void *timer, uint16_t from, uint16_t to,
					  int64_t near_ns);
	/* The same, for its length alone. */
	int64_t (*busy)(const void *timer, uint16_t from, uint16_t to);
};

struct gputop_waiting_pass {
	int64_t cpu_begin, cpu_end; /* in ticks, until its frame has ended */
	uint16_t name;
	uint16_t depth;
	uint16_t weight;   /* how many runs it stands for */
	uint16_t from, to; /* the clock's places */
};

struct gputop_passes {
	uint32_t depth;   /* of open passes that their slice took, recorded or not */
	uint32_t skipped; /* how many more are open inside those */
	struct gputop_slice *slices, *slice; /* one for each depth, and the next pass's */
	uint32_t frame_count;                /* the last so many are in the frame in progress */
	uint32_t head, tail;
	bool left_some_out, needs_ending;
	bool ticks_are_cycles;
	struct gputop_ticks_reading before_first; /* of the frame's passes */
	struct gputop_pass_clock clock;
	struct gputop_output *output;
	struct gputop_open_pass {
		uint16_t name;
		struct gputop_waiting_pass *record; /* or NULL */
	} open[GPUTOP_MAX_OPEN_PASSES];
	struct gputop_waiting_pass waiting[GPUTOP_MAX_WAITING_PASSES];
};

/* How many of a frame's places a pass this deep leaves for the outer ones still to come. */
static inline uint32_t
gputop_passes_kept_from(uint32_t depth)
{
	return (depth < 2 ? depth : 2) * (GPUTOP_MAX_FRAME_PASSES / 8);
}

/* `passes` starts zeroed. There are GPUTOP_MAX_PASS_DEPTH `slices`. */
void gputop_passes_start(struct gputop_passes *passes, struct gputop_output *output,
			 struct gputop_pass_clock clock, struct gputop_slice *slices);

/* Begins a pass that is not timed in this frame. After a no, call gputop_passes_push(). */
static inline bool
gputop_passes_skip(struct gputop_passes *passes)
{
	if (!GPUTOP_RARELY(passes->skipped) && GPUTOP_RARELY(!gputop_slice_skips(passes->slice)))
		return false;
	passes->skipped++;
	return true;
}

/* Ends the innermost pass, if it was skipped. After a no, call gputop_passes_pop(). */
static inline bool
gputop_passes_end_skipped(struct gputop_passes *passes)
{
	if (GPUTOP_RARELY(passes->skipped == 0))
		return false;
	passes->skipped--;
	return true;
}

static inline void
gputop_passes_set_depth(struct gputop_passes *passes, uint32_t depth)
{
	passes->depth = depth;
	passes->slice =
		&passes->slices[depth < GPUTOP_MAX_PASS_DEPTH ? depth : GPUTOP_MAX_PASS_DEPTH - 1];
}

static inline bool
gputop_passes_have_room(const struct gputop_passes *passes, uint32_t depth)
{
	uint32_t kept = gputop_passes_kept_from(depth);

	return depth < GPUTOP_MAX_PASS_DEPTH &&
	       passes->frame_count + kept < GPUTOP_MAX_FRAME_PASSES &&
	       passes->head - passes->tail + kept < GPUTOP_MAX_WAITING_PASSES &&
	       (depth == 0 || passes->open[depth - 1].record);
}

void gputop_passes_begin_first(struct gputop_passes *passes);

/* Gives an open pass a record in this frame, or NULL past the limits. */
static inline struct gputop_waiting_pass *
gputop_passes_record(struct gputop_passes *passes, uint32_t depth, uint32_t weight)
{
	struct gputop_open_pass *open = &passes->open[depth];

	if (GPUTOP_RARELY(!passes->needs_ending))
		gputop_passes_begin_first(passes);
	if (GPUTOP_RARELY(!gputop_passes_have_room(passes, depth))) {
		passes->left_some_out = true;
		return open->record = NULL;
	}
	if (depth > 0)
		weight *= open[-1].record->weight;
	passes->frame_count++;

	struct gputop_waiting_pass *record =
		&passes->waiting[passes->head++ % GPUTOP_MAX_WAITING_PASSES];
	record->name = open->name;
	record->depth = (uint16_t)depth;
	record->weight = weight < UINT16_MAX ? (uint16_t)weight : UINT16_MAX;
	return open->record = record;
}

/*
 * These two return the pass's record, if it has one, and the caller fills in that end's place and
 * ticks. `depth` is the number of passes around it; the code is far shorter for a constant.
 */
static inline struct gputop_waiting_pass *
gputop_passes_push(struct gputop_passes *passes, uint32_t depth, uint32_t name)
{
	uint32_t weight = gputop_slice_take(passes->slice);

	if (depth == GPUTOP_MAX_OPEN_PASSES) {
		passes->skipped++;
		return NULL;
	}
	passes->open[depth].name = (uint16_t)name;
	gputop_passes_set_depth(passes, depth + 1);
	return gputop_passes_record(passes, depth, weight);
}

static inline struct gputop_waiting_pass *
gputop_passes_pop(struct gputop_passes *passes, uint32_t depth)
{
	gputop_passes_set_depth(passes, depth);
	return passes->open[depth].record;
}

/* The innermost pass's GPU time cannot be known. */
void gputop_passes_doubt(struct gputop_passes *passes);
/* Returns the place in `waiting` of the innermost that is not sampled, or GPUTOP_NO_PLACE. */
uint16_t gputop_passes_innermost_exact(const struct gputop_passes *passes);
/* Forgets the passes of the frame in progress. None may be open. */
void gputop_passes_forget_frame(struct gputop_passes *passes);

/*
 * Passes that are still open end with the frame, at `place`, and begin again with the next. The
 * first returns how many the frame had, and is needed only if `needs_ending` or `skipped`.
 */
uint32_t gputop_passes_end_frame(struct gputop_passes *passes, uint16_t place);
void gputop_passes_begin_frame(struct gputop_passes *passes);

/*
 * Publishes `count` passes from `first` on as `frame`'s. With `has_gpu`, the timer has just read
 * that frame, which ended at `end_ns`. Frames leave in order: the owner moves `tail` on.
 */
void gputop_passes_publish(const struct gputop_passes *passes, uint32_t first, uint32_t count,
			   uint64_t frame, bool has_gpu, int64_t end_ns);
