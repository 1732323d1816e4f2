/* A run's times by the wall clock, to match them with a program's own log. */
#pragma once

#include "model/session.h"

/* A property of the run: what to add to a time for nanoseconds since 1970. */
#define GPUTOP_RUN_CLOCK_OFFSET_NS "clock_offset_ns"

struct gputop_wall_clock {
	/* In the reader's time zone. Both are empty if the run has no offset, as imports have none.
	 */
	char iso[48];  /* "2026-12-26T21:04:05.123+01:00" */
	char time[16]; /* "21:04:05.123" */
};

struct gputop_wall_clock gputop_wall_clock(const struct gputop_session *session, int64_t time_ns);

/* Returns nanoseconds since 1970, or GPUTOP_UNKNOWN. */
int64_t gputop_wall_clock_ns(const struct gputop_session *session, int64_t time_ns);
