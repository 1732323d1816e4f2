/*
 * What ends a frame. With "auto" it is the swap, unless the process does not swap: then it is the
 * first of glFinish, glReadPixels and glFlush to recur with work in between. Frames found in that
 * way are held back for a moment, since a program that is still loading looks much the same. If
 * the call that ends frames stops coming while another recurs, that one takes over.
 *
 * A context that only helps another with its frames publishes its work in pieces instead.
 */
#pragma once

#include "wrapper/core/calls.h"

#include <stdbool.h>
#include <stdint.h>

struct gputop_probe;

enum gputop_boundary_kind {
	GPUTOP_BOUNDARY_SWAP,
	GPUTOP_BOUNDARY_FINISH,
	GPUTOP_BOUNDARY_READPIXELS,
	GPUTOP_BOUNDARY_FLUSH,
	GPUTOP_BOUNDARY_GROUP,
};

#define GPUTOP_MAX_CANDIDATES 4096U

struct gputop_boundary {
	enum gputop_boundary_kind kind;
	bool is_auto;
	bool is_searching; /* for the process's first frame */
	bool is_holding;
	bool has_flushed;     /* in this frame */
	bool awaits_work;     /* the next work begins a piece */
	uint8_t has_work_for; /* by kind, a bit: there has been work since its last call */
	uint32_t group_name;
	int64_t hold_until_ns;
	int64_t call_begin_ns;
	int64_t piece_begin_ns, next_report_ns;
	int64_t seen_swap_ns; /* the process's last swap before the candidates */

	/* The calls that could have ended a frame since the last one, and in a usual frame. */
	uint32_t candidate_count, usual_count;
	uint32_t counts[GPUTOP_BOUNDARY_GROUP];

	/* What the held frames did, in case they turn out to be parts of one, and what came before.
	 */
	uint32_t held_counts[GPUTOP_COUNTED_COUNT];
	uint64_t last_number, frame_count;
	struct gputop_calls held_calls;

	struct gputop_candidate {
		enum gputop_boundary_kind kind;
		uint32_t draws, dispatches; /* since the last frame */
		struct gputop_interval call;
	} candidates[GPUTOP_MAX_CANDIDATES];
};

void gputop_boundary_start(struct gputop_probe *probe);

/* Around a call of that kind. The first says whether it ends the frame; give that to the second. */
bool gputop_boundary_before(struct gputop_probe *probe, enum gputop_boundary_kind kind);
void gputop_boundary_after(struct gputop_probe *probe, enum gputop_boundary_kind kind,
			   bool ends_frame);

bool gputop_boundary_before_swap(struct gputop_probe *probe);
void gputop_boundary_after_swap(struct gputop_probe *probe, bool ends_frame, uint64_t drawable,
				bool succeeded);

void gputop_boundary_group_ended(struct gputop_probe *probe, uint32_t name);

/* If the context only helps, these publish its work so far: all of it, or the timed calls. */
void gputop_boundary_report_work(struct gputop_probe *probe);
void gputop_boundary_report_calls(struct gputop_probe *probe, int64_t now_ns);
/* The first of those, for a context that is about to stop being current. */
void gputop_boundary_leave(struct gputop_probe *probe);

/* Checks in, if that is due, for a context that may be ending no frames. */
void gputop_boundary_check_in(struct gputop_probe *probe);

/* The context's life is over: decides on what is known, with no GL call. */
void gputop_boundary_conclude(struct gputop_probe *probe);
