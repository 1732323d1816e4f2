/* The timed calls of the frame in progress. */
#pragma once

#include "wrapper/core/output.h"
#include "wrapper/core/stopwatch.h"

#define GPUTOP_MAX_TIMED_FUNCTIONS 256U
#define GPUTOP_MAX_CALL_OBJECTS 8U
#define GPUTOP_CALL_OBJECT_BYTES 160U

struct gputop_timed_function {
	const char *name;
	enum gputop_call_class call_class;
};

struct gputop_calls {
	const struct gputop_timed_function *functions; /* a function is an index into this */
	uint32_t used_count, object_count;
	uint8_t used[GPUTOP_MAX_TIMED_FUNCTIONS];
	bool is_named[GPUTOP_MAX_TIMED_FUNCTIONS];
	struct gputop_call_entry totals[GPUTOP_MAX_TIMED_FUNCTIONS];
	struct gputop_call_object {
		unsigned function;
		char text[GPUTOP_CALL_OBJECT_BYTES];
	} objects[GPUTOP_MAX_CALL_OBJECTS];
};

/*
 * Adds a call whose time stands for `weight` calls; 0 is one that others stand for. `bytes` is
 * negative when it is not known. Returns whether it is worth saying what the call worked on.
 */
bool gputop_calls_add(struct gputop_calls *calls, unsigned function, struct gputop_interval call,
		      uint32_t weight, int64_t bytes);
/* These add the count alone, or the time alone. */
void gputop_calls_count(struct gputop_calls *calls, unsigned function, uint32_t count,
			int64_t bytes);
bool gputop_calls_add_time(struct gputop_calls *calls, unsigned function,
			   struct gputop_interval call, uint32_t weight);

/* Says what the function's longest call worked on. */
void gputop_calls_set_object(struct gputop_calls *calls, unsigned function, const char *text);

/* Returns the number of the function's name. */
uint16_t gputop_calls_name(struct gputop_calls *calls, struct gputop_output *output,
			   unsigned function);

void gputop_calls_merge(struct gputop_calls *calls, const struct gputop_calls *more);
void gputop_calls_forget(struct gputop_calls *calls);

/* Publishes the totals as `frame`'s, unless that is 0, and starts again. */
void gputop_calls_publish(struct gputop_calls *calls, struct gputop_output *output, uint64_t frame);
