/* Nested stretches of a frame, kept until the GPU has their times. */
#pragma once

#include "util/clock.h"
#include "wrapper/core/output.h"
#include "wrapper/core/slice.h"

#define GPUTOP_MAX_WAITING_PASSES 8192U
#define GPUTOP_MAX_OPEN_PASSES 256U
#define GPUTOP_NO_PLACE UINT16_MAX

struct gputop_gpu_time {
	int64_t begin_ns; /* either can be GPUTOP_UNKNOWN */
	int64_t total_ns;
};

/* Where the GPU's times come from. */
struct gputop_pass_clock {
	void *timer;
	/* Returns a place in the frame in progress, or GPUTOP_NO_PLACE. */
	uint16_t (*mark)(void *timer);
	/* The work between two places in the frame that was read last, which ended at `near_ns`. */
	struct gputop_gpu_time (*between)(const void *timer, uint16_t from, uint16_t to,
					  int64_t near_ns);
	/* The same, for its length alone. */
	int64_t (*busy)(const void *timer, uint16_t from, uint16_t to);
};

struct gputop_waiting_pass {
	int64_t cpu_begin_ns;
	int64_t cpu_ns;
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

void gputop_passes_push(struct gputop_passes *passes, uint32_t name);
/* Ends the innermost pass, if there is one. */
void gputop_passes_pop(struct gputop_passes *passes);
/* These two need a pass to be open. */
uint32_t gputop_passes_innermost(const struct gputop_passes *passes);
void gputop_passes_rename(struct gputop_passes *passes, uint32_t name);
/* The innermost pass's GPU time cannot be known. */
void gputop_passes_doubt(struct gputop_passes *passes);
/* Returns the place in `waiting` of the innermost that is not sampled, or GPUTOP_NO_PLACE. */
uint16_t gputop_passes_innermost_exact(const struct gputop_passes *passes);
/* Forgets the passes of the frame in progress. None may be open. */
void gputop_passes_forget_frame(struct gputop_passes *passes);

/*
 * Passes that are still open end with the frame, and begin again with the next. The first
 * is needed only if `needs_ending` or `skipped`.
 */
uint32_t gputop_passes_end_frame(struct gputop_passes *passes);
void gputop_passes_begin_frame(struct gputop_passes *passes);

/*
 * Publishes `count` passes from `first` on as `frame`'s. With `has_gpu`, the timer has just read
 * that frame, which ended at `end_ns`. Frames leave in order: the owner moves `tail` on.
 */
void gputop_passes_publish(const struct gputop_passes *passes, uint32_t first, uint32_t count,
			   uint64_t frame, bool has_gpu, int64_t end_ns);
