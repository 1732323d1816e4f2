/*
 * GPU time from timestamps. A span opens at the first work and closes before anything that sends
 * the work off, so the time in which the GPU waits for more is left out. Within a span, a mark
 * shows where a pass begins or ends.
 */
#pragma once

#include "query/gl/query_pool.h"
#include "wrapper/core/gpu_clock.h"
#include "wrapper/core/passes.h"

#define GPUTOP_MAX_STAMPS 32768U /* in flight */
#define GPUTOP_MAX_FRAME_STAMPS 13312U
#define GPUTOP_MAX_FRAME_SPANS 512U

/* A frame's stamps. Frames are read in the order in which they ended. */
struct gputop_timer_frame {
	uint16_t stamp_count;
	bool spoiled;
};

struct gputop_timer {
	bool works;
	bool open;   /* the last stamp is inside a span */
	bool worked; /* since the last stamp */
	bool has_unsplit_spans;
	uint8_t metered_stamps;          /* how many more are to be timed for the budget */
	int64_t quickest_stamp_ns;       /* of those, or 0 */
	struct gputop_timer_frame frame; /* the one in progress */
	uint32_t span_count;
	uint64_t head, tail;   /* stamps ever issued, and ever read */
	uint64_t trusted_from; /* stamps before this one were in flight at a disjoint event */
	bool owes_disjoint;    /* we have cleared the flag, and the program has yet to see it */
	uint32_t spare_count;
	GLuint64 last_result; /* of the frame that was found ready, or 0 if it is yet to be fetched
			       */
	int64_t next_calibration_ns;
	struct gputop_gpu_clock clock;
	struct gputop_gl *gl;
	struct gputop_query_pool *pool;
	struct gputop_output *output;

	struct gputop_stamp {
		uint16_t object;
		bool ends_work; /* the GPU was busy from the stamp before to this one */
	} stamps[GPUTOP_MAX_STAMPS];
	uint16_t spares[GPUTOP_MAX_STAMPS];
	/* The frame that was read last. */
	struct gputop_stamp_result {
		uint64_t gpu;
		int64_t busy_before_ns; /* in the frame, up to the stamp before this one */
	} results[GPUTOP_MAX_FRAME_STAMPS + 1];
};

/* `timer` starts zeroed. Without timer queries it says so, and all else here does nothing. */
void gputop_timer_start(struct gputop_timer *timer, struct gputop_query_pool *pool,
			struct gputop_output *output);

void gputop_timer_stamp(struct gputop_timer *timer, bool ends_work);

/* Call before the first work that follows a mark, a split or the end of a frame. */
static inline void
gputop_timer_work(struct gputop_timer *timer)
{
	timer->worked = timer->works;
	if (GPUTOP_RARELY(!timer->open) && timer->works) {
		timer->open = true;
		timer->span_count++;
		gputop_timer_stamp(timer, false);
	}
}

static inline void
gputop_timer_end_work(struct gputop_timer *timer)
{
	if (timer->worked) {
		timer->worked = false;
		gputop_timer_stamp(timer, true);
	}
}

/* Returns a place in the frame, for gputop_timer_between(). */
static inline uint16_t
gputop_timer_mark(struct gputop_timer *timer)
{
	/* A group in a display list that is being compiled has no bearing on the frame's total. */
	if (timer->worked && !timer->gl->blocked)
		gputop_timer_end_work(timer);
	return timer->frame.stamp_count;
}

void gputop_timer_split(struct gputop_timer *timer);
struct gputop_timer_frame gputop_timer_end_frame(struct gputop_timer *timer);

/* For GPUTOP_QUIRK_POLL_WAITS. The first may give NULL; the second clears one that has passed. */
GLsync gputop_timer_fence(struct gputop_timer *timer);
bool gputop_timer_has_passed(struct gputop_timer *timer, GLsync *fence);

/* These two, in turn, take the oldest frame not yet read. GL_QUERY_BUFFER must be unbound. */
bool gputop_timer_is_ready(struct gputop_timer *timer, struct gputop_timer_frame frame);
/* Returns false if the frame's times are not to be trusted. */
bool gputop_timer_read(struct gputop_timer *timer, struct gputop_timer_frame frame);

/* The GPU's work between two places in the frame that was read last, which ended at `near_ns`. */
struct gputop_gpu_time gputop_timer_between(const struct gputop_timer *timer, uint16_t from,
					    uint16_t to, int64_t near_ns);

struct gputop_pass_clock gputop_timer_as_pass_clock(const struct gputop_timer *timer);

/* Asks the driver something that it knows at once, unless it has a thread to wait for first. */
bool gputop_timer_answers_slowly(struct gputop_timer *timer);

/* Compares the clocks, if that is due. It can make the driver synchronise, so it is rare. */
void gputop_timer_calibrate(struct gputop_timer *timer, int64_t now_ns);

/* Takes the disjoint flag as the program has just read it, and returns what it should see. */
bool gputop_timer_share_disjoint(struct gputop_timer *timer, bool flag);
