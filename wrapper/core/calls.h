/* The timed calls of the frame in progress. */
#pragma once

#include "util/clock.h"
#include "wrapper/core/output.h"

#define GPUTOP_MAX_TIMED_FUNCTIONS 256U

struct gputop_timed_function {
	const char *name;
	enum gputop_call_class call_class;
};

struct gputop_calls {
	const struct gputop_timed_function *functions; /* a function is an index into this */
	uint32_t used_count;
	uint8_t used[GPUTOP_MAX_TIMED_FUNCTIONS];
	bool is_named[GPUTOP_MAX_TIMED_FUNCTIONS];
	struct gputop_call_entry totals[GPUTOP_MAX_TIMED_FUNCTIONS];
};

/* Adds `more`, which is at least one call, to a function's totals. */
static inline void
gputop_calls_add_total(struct gputop_calls *calls, unsigned function, struct gputop_call_entry more)
{
	struct gputop_call_entry *total = &calls->totals[function];

	if (total->count == 0)
		calls->used[calls->used_count++] = (uint8_t)function;
	if (__builtin_add_overflow(total->count, more.count, &total->count))
		total->count = UINT32_MAX;
	total->total_ns += more.total_ns;
	if (more.bytes < 0 || total->bytes < 0 ||
	    __builtin_add_overflow(total->bytes, more.bytes, &total->bytes))
		total->bytes = GPUTOP_UNKNOWN;
	if (more.longest_ns >= total->longest_ns) {
		total->longest_begin_ns = more.longest_begin_ns;
		total->longest_ns = more.longest_ns;
	}
}

/* `bytes` is negative when it is not known. */
static inline void
gputop_calls_add(struct gputop_calls *calls, unsigned function, int64_t begin_ns, int64_t end_ns,
		 int64_t bytes)
{
	gputop_calls_add_total(calls, function,
			       (struct gputop_call_entry){ .count = 1,
							   .total_ns = end_ns - begin_ns,
							   .bytes = bytes,
							   .longest_begin_ns = begin_ns,
							   .longest_ns = end_ns - begin_ns });
}

void gputop_calls_merge(struct gputop_calls *calls, const struct gputop_calls *more);

/* Publishes the totals as `frame`'s, unless that is 0, and starts again. */
void gputop_calls_publish(struct gputop_calls *calls, struct gputop_output *output, uint64_t frame);
