/*
 * Turns a context's swaps into frames, each in its drawable's stream, and keeps them unsettled
 * until their CPU reading and GPU results have arrived.
 */
#pragma once

#include "model/frames/context.h"
#include "model/frames/thread_time.h"
#include "model/range.h"

/* Which of a context's frames enter the session. */
struct gputop_frame_window {
	struct gputop_range range;
	int64_t last_frame; /* when joined late, this counts from the first to arrive */
	bool joined_late;   /* frames before the first to arrive do not count as lost */
};

/* Sums over a context's swaps. A stream's frame is the difference between two of them. */
struct gputop_swap_totals {
	int64_t gaps; /* times that frames were lost */
	int64_t end_ns, swap_ns;
	int64_t cpu_gaps; /* frames without a CPU time */
	int64_t cpu_ns;
};

/* Set the first two in a zeroed struct to start. */
struct gputop_assembler {
	struct gputop_context *context;
	struct gputop_frame_window window;

	uint64_t
		last_frame; /* as the probe numbers them: all of the context's drawables together */
	int64_t last_number;      /* of the last frame that entered a stream, as that numbers it */
	int64_t lost_before_work; /* frames that the next one has to account for */
	uint32_t last_tid;
	struct gputop_thread_time thread_time;
	struct gputop_swap_totals totals;
	struct gputop_stream_mark *marks; /* one for each stream */
	size_t mark_count;
	struct gputop_series open; /* the unsettled frames; `fresh` is the first of them */
	size_t cpu_open;           /* how many at its end await a CPU reading */
	uint64_t gpu_settled_frame;
};

/*
 * Adds a sound record for a frame after the last. Returns the new frame, or NULL if it is outside
 * the window or the limits. Frames stay in place until the next call or commit.
 */
struct gputop_frame *gputop_assembler_add(struct gputop_assembler *assembler,
					  const struct gputop_frame_record *record);

/* Takes the number of a record that is work and no frame. Returns whether it is in the window. */
bool gputop_assembler_pass_over(struct gputop_assembler *assembler,
				const struct gputop_frame_record *record);

/* Returns the frame of that number if it is still unsettled, else NULL. */
struct gputop_frame *gputop_assembler_find(const struct gputop_assembler *assembler,
					   uint64_t frame);

/* No more GPU results will come for frames up to this one. */
void gputop_assembler_settle_gpu(struct gputop_assembler *assembler, uint64_t frame);

/* Have the window's frames all arrived and settled? */
bool gputop_assembler_is_complete(const struct gputop_assembler *assembler);

/* Settles what is left as it stands, and frees the assembler's memory. */
void gputop_assembler_finish(struct gputop_assembler *assembler);
