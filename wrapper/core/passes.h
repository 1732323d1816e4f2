/* Nested stretches of a frame, kept until the GPU has their times. */
#pragma once

#include "wrapper/core/output.h"

#define GPUTOP_MAX_WAITING_PASSES 8192U
#define GPUTOP_MAX_OPEN_PASSES 256U

struct gputop_gpu_time {
	int64_t begin_ns; /* either can be GPUTOP_UNKNOWN */
	int64_t total_ns;
};

/* Where the GPU's times come from. */
struct gputop_pass_clock {
	void *timer;
	/* Returns a place in the frame in progress. */
	uint16_t (*mark)(void *timer);
	/* The work between two places in the frame that was read last, which ended at `near_ns`. */
	struct gputop_gpu_time (*between)(const void *timer, uint16_t from, uint16_t to,
					  int64_t near_ns);
};

struct gputop_waiting_pass {
	int64_t cpu_begin_ns;
	int64_t cpu_ns;
	uint16_t name;
	uint16_t depth;
	uint16_t from, to; /* the clock's places */
};

struct gputop_passes {
	uint32_t depth;       /* of open passes, recorded or not */
	uint32_t frame_count; /* the last so many are in the frame in progress */
	uint32_t head, tail;
	bool left_some_out;
	struct gputop_pass_clock clock;
	struct gputop_output *output;
	struct gputop_open_pass {
		uint16_t name;
		struct gputop_waiting_pass *record; /* or NULL */
	} open[GPUTOP_MAX_OPEN_PASSES];
	struct gputop_waiting_pass waiting[GPUTOP_MAX_WAITING_PASSES];
};

void gputop_passes_push(struct gputop_passes *passes, uint32_t name);
/* Ends the innermost pass, if there is one. */
void gputop_passes_pop(struct gputop_passes *passes);
/* These two need a pass to be open. */
uint32_t gputop_passes_innermost(const struct gputop_passes *passes);
void gputop_passes_rename(struct gputop_passes *passes, uint32_t name);
/* Forgets the passes of the frame in progress. None may be open. */
void gputop_passes_forget_frame(struct gputop_passes *passes);

/* Passes that are still open end with the frame, and begin again with the next. */
uint32_t gputop_passes_end_frame(struct gputop_passes *passes);
void gputop_passes_begin_frame(struct gputop_passes *passes);

/*
 * Publishes the oldest `count` passes as `frame`'s, or drops them if that is 0. With `has_gpu`,
 * the timer has just read that frame, which ended at `end_ns`.
 */
void gputop_passes_publish(struct gputop_passes *passes, uint32_t count, uint64_t frame,
			   bool has_gpu, int64_t end_ns);
/* The same for the newest `count`, which get no GPU times. */
void gputop_passes_publish_newest(struct gputop_passes *passes, uint32_t count, uint64_t frame);
/* The same for the `count` after the oldest `earlier`, but they keep their places. */
void gputop_passes_publish_early(struct gputop_passes *passes, uint32_t earlier, uint32_t count,
				 uint64_t frame);
