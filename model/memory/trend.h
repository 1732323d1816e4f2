/* Whether a count of objects leaks or churns, from its history. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* At the end of a frame. Each point of a history is at a later frame than the one before. */
struct gputop_trend_point {
	int64_t time_ns, frames;
	int64_t count, bytes;
	uint32_t freed, freeing_frames; /* ever; they wrap around */
};

struct gputop_trend {
	int64_t since_ns; /* where the evidence begins */
	double per_frame;
	double bytes_per_frame; /* of a leak; for churn, that of the objects' shape is not known */
	int64_t count, bytes;   /* leaked so far, or freed since `since_ns` */
};

/* `first_frame` is where the history would begin if it were complete. */

/* Is it long and close enough to show a leak? */
bool gputop_trend_can_tell(const struct gputop_trend_point *points, size_t count,
			   int64_t first_frame);

bool gputop_trend_leaks(const struct gputop_trend_point *points, size_t count, int64_t first_frame,
			struct gputop_trend *leak);

bool gputop_trend_churns(const struct gputop_trend_point *points, size_t count, int64_t first_frame,
			 struct gputop_trend *churn);
