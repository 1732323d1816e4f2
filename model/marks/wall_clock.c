#include "model/marks/wall_clock.h"

#include <stdio.h>
#include <stdlib.h>

int64_t
gputop_wall_clock_ns(const struct gputop_session *session, int64_t time_ns)
{
	const char *offset = gputop_properties_get(&session->run, GPUTOP_RUN_CLOCK_OFFSET_NS, NULL);
	int64_t wall_ns;

	if (!offset || __builtin_add_overflow(strtoll(offset, NULL, 10), time_ns, &wall_ns) ||
	    wall_ns < 0)
		return GPUTOP_UNKNOWN;
	return wall_ns;
}

struct gputop_wall_clock
gputop_wall_clock(const struct gputop_session *session, int64_t time_ns)
{
	int64_t wall_ns = gputop_wall_clock_ns(session, time_ns);
	time_t seconds = (time_t)(wall_ns / GPUTOP_NS_PER_S);
	struct gputop_wall_clock clock = { "", "" };
	char date[16], zone[8];
	struct tm local;

	if (wall_ns == GPUTOP_UNKNOWN || !localtime_r(&seconds, &local))
		return clock;

	size_t length = strftime(clock.time, sizeof(clock.time), "%T", &local);
	snprintf(clock.time + length, sizeof(clock.time) - length, ".%03d",
		 (int)(wall_ns % GPUTOP_NS_PER_S / GPUTOP_NS_PER_MS));
	strftime(date, sizeof(date), "%F", &local);
	strftime(zone, sizeof(zone), "%z", &local);
	snprintf(clock.iso, sizeof(clock.iso), "%sT%s%.3s:%s", date, clock.time, zone, zone + 3);
	return clock;
}
