/* What makes the flight recorder save: rules on frames, hitches, and hangs. */
#pragma once

#include "model/session.h"
#include "util/error.h"

#define GPUTOP_MAX_TRIGGER_RULES 16

struct gputop_trigger_rules {
	bool on_hitch;
	struct gputop_trigger_rule {
		enum gputop_metric metric;
		double limit; /* in the metric's unit */
	} items[GPUTOP_MAX_TRIGGER_RULES];
	size_t count;
};

/* Adds "hitch", or a rule such as "frame_ms>100". */
int gputop_trigger_rules_add(struct gputop_trigger_rules *rules, const char *text,
			     struct gputop_error *error);

struct gputop_trigger {
	const char *kind; /* one word, for the file's name */
	struct gputop_range time;
	char why[160];
};

/* Set `rules`, `fire` and `data`; the rest starts zeroed. */
struct gputop_trigger_watch {
	struct gputop_trigger_rules rules;
	void (*fire)(void *data, const struct gputop_trigger *trigger);
	void *data;

	int64_t checked_ns;
	/* The last hang that fired: its stream's id, and the frame that it holds up. */
	uint32_t hung_stream;
	int64_t hung_frame;
};

/* Fires for what happened between the last check and `until_ns`, and for a hang in progress. */
void gputop_trigger_watch_check(struct gputop_trigger_watch *watch,
				const struct gputop_session *session, int64_t until_ns);
