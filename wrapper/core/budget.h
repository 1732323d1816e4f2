/*
 * What the probe costs a frame, and how much detail fits in 1% of one (--detail). A few times a
 * second, a plan prices what the last frames did and sets each slice's stride.
 */
#pragma once

#include "wrapper/core/settings.h"
#include "wrapper/core/slice.h"

/* What the API's probe tells a plan. */
struct gputop_usage {
	uint64_t frames; /* these four are totals since it began */
	uint64_t stamps;
	uint64_t timed_calls;
	uint32_t timed_turns; /* of the shaders' slice; the others fell on runs with no draw */
	uint32_t draws;       /* these two are the last frame's */
	uint32_t binds;
};

/* The median of the last three, since any one measurement may have been interrupted. */
struct gputop_price {
	uint32_t count;
	float ns[3];
};

struct gputop_budget {
	enum gputop_detail detail;
	bool watches_draws; /* for stalls; otherwise they are only counted */
	bool is_metering;   /* in this frame, the probe measures the two prices */
	uint32_t stamp_limit, draw_limit;
	int64_t next_plan_ns;
	int64_t gpu_ns;        /* of a recent frame, or GPUTOP_UNKNOWN */
	uint32_t cost_ns;      /* of a frame; 0 until that is known */
	uint32_t exact_levels; /* of passes, which are timed whatever they cost */

	struct gputop_slice uploads, draws, shaders, passes[GPUTOP_MAX_PASS_DEPTH];

	struct gputop_price stamp;     /* issuing one timestamp */
	struct gputop_price frame_end; /* all that is done around a swap, results included */
	struct gputop_price step, clock, cpu_clock;
	int64_t next_calibration_ns;
	struct gputop_usage planned;
	int64_t planned_ns;
	double earlier_frame_ns;
	double turns, timed_turns; /* of the shaders' slice, the older ones fading */
};

/* `budget` starts zeroed, but for `exact_levels`. */
void gputop_budget_start(struct gputop_budget *budget, enum gputop_detail detail);

/* A frame with far more timestamps or draws than were planned for does not wait for the next plan.
 */
static inline bool
gputop_budget_is_due(const struct gputop_budget *budget, int64_t now_ns, uint32_t stamps,
		     uint32_t draws)
{
	return now_ns >= budget->next_plan_ns || stamps > budget->stamp_limit ||
	       draws > budget->draw_limit;
}

/* Call at the end of a frame. */
void gputop_budget_plan(struct gputop_budget *budget, int64_t now_ns, struct gputop_usage usage);

/* Notes how long something took, between two readings of the clock. */
void gputop_budget_meter(struct gputop_budget *budget, struct gputop_price *price, int64_t ns);
