/*
 * The flight recorder. It has the session hold the last seconds of a run, and writes them as an
 * ordinary capture after each trigger. Its clock is the session's `end_ns`.
 */
#pragma once

#include "launcher/flight/triggers.h"

/* How long a capture goes on after its last trigger. */
#define GPUTOP_FLIGHT_TAIL_NS (2 * GPUTOP_NS_PER_S)

struct gputop_flight_settings {
	const char *folder; /* it exists */
	int64_t keep_ns;
	struct gputop_trigger_rules rules;
	int64_t max_files;
	int64_t max_bytes; /* no file is begun once this much is written */
};

struct gputop_flight;

struct gputop_flight *gputop_flight_open(struct gputop_session *session,
					 const struct gputop_flight_settings *settings);

/* Call it after each commit. Returns whether a file is being written. */
bool gputop_flight_step(struct gputop_flight *flight);

/*
 * Returns the path of the capture that will hold the trigger, good until the next call; or NULL
 * past the limits. `is_last_word` allows one file past them, for a crash.
 */
const char *gputop_flight_trigger(struct gputop_flight *flight,
				  const struct gputop_trigger *trigger, bool is_last_word);

/* Writes what is still due, and frees the recorder. Returns how many files, or the last failure. */
int gputop_flight_close(struct gputop_flight *flight, struct gputop_error *error);
