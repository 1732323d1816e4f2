/* A counter describes itself, so views need no change for a new one. */
#pragma once

#include "protocol/counter.h"

struct gputop_counter {
	char *name;
	char *unit; /* "%", "ns", "B", "Hz", "MHz", "W", ... or "" for a plain count */
	char *description;
	char *source;
	enum gputop_aggregate aggregate;
	double maximum; /* NAN: none */
};

/* Copies the texts as valid UTF-8. */
struct gputop_counter gputop_counter_make(const char *name, const char *unit,
					  const char *description, const char *source,
					  enum gputop_aggregate aggregate, double maximum);

void gputop_counter_free(struct gputop_counter *counter);
