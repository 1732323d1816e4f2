#include "model/frames/wait_wording.h"

#include "util/memory.h"

#include <stdlib.h>

static const struct {
	const char *phrase; /* NULL: the call says it best */
	const char *advice;
} kinds[GPUTOP_WAIT_KIND_COUNT] = {
	[GPUTOP_WAIT_RUNNING] = { "running", "Start with the hottest functions." },
	[GPUTOP_WAIT_STARVED] = { "starved: other threads or processes had the cores",
				  "Stop what else is running, or give the program more cores." },
	[GPUTOP_WAIT_SLEEP] = { "asleep", "The program chose to sleep: see whether it has to." },
	[GPUTOP_WAIT_IO] = { NULL, "Read and write on another thread, or ahead of time." },
	[GPUTOP_WAIT_LOCK] = { "waiting for another thread", "See what the other thread was doing, "
							     "and hold its lock for less time." },
	[GPUTOP_WAIT_EVENTS] = { NULL, "Wait for slow sources on another thread, or not at all." },
	[GPUTOP_WAIT_DRIVER] = { "waiting for the driver",
				 "The driver needed earlier work to finish: avoid touching what is "
				 "in use." },
	[GPUTOP_WAIT_DISPLAY] = { "waiting for the display server",
				  "Keep requests that need an answer from the display server out "
				  "of frames." },
	[GPUTOP_WAIT_OTHER] = { NULL, "Keep calls that can block off the rendering thread." },
};

char *
gputop_wait_describe(const struct gputop_wait_place *place)
{
	const char *phrase = kinds[place->kind].phrase;
	char *what;

	if (place->api_function)
		what = gputop_format("waiting in %s", place->api_function);
	else if (phrase || !place->call)
		what = gputop_strdup(phrase ? phrase : "blocked or stopped");
	else if (place->target)
		what = gputop_format("in %s(%s)", place->call, place->target);
	else
		what = gputop_format("in %s", place->call);
	if (!place->caller)
		return what;

	char *text = gputop_format("%s, from %s", what, place->caller);
	free(what);
	return text;
}

const char *
gputop_wait_advice(enum gputop_wait_kind kind)
{
	return kinds[kind].advice;
}
