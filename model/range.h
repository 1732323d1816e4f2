/* A stretch of time: from `begin_ns` up to, and without, `end_ns`. A frame is in it if its end is.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct gputop_range {
	int64_t begin_ns;
	int64_t end_ns;
};

#define GPUTOP_ALL_TIME ((struct gputop_range){ INT64_MIN, INT64_MAX })

static inline bool
gputop_range_holds(struct gputop_range range, int64_t time_ns)
{
	return time_ns >= range.begin_ns && time_ns < range.end_ns;
}
