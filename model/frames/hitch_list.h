/* A stream's hitches: the worst of them, their counts, and the patterns in which they recur. */
#pragma once

#include "model/summary.h"

/* The spikes that have one cause. */
struct gputop_recurrence {
	int64_t last_frame, last_ns;
	struct gputop_distribution frames_apart, ns_apart, frame_ns;
};

/* Set `range` in a zeroed struct to start. */
struct gputop_hitch_list {
	struct gputop_range range;
	struct gputop_cpu
		*cpu; /* if set, it keeps each hitch's samples before they are forgotten */
	struct gputop_hitch *items;
	size_t count;
	int64_t by_cause[GPUTOP_CAUSE_COUNT];
	int64_t loading_count;
	struct gputop_recurrence recurrences[GPUTOP_CAUSE_COUNT];
};

/*
 * Adds the hitches that begin from the frame at `begin` on, as far as the frames before `end`
 * settle them. Returns where to go on from.
 */
size_t gputop_hitch_list_search(struct gputop_hitch_list *list, const struct gputop_stream *stream,
				size_t begin, size_t end);

/* Fills in the summary's hitches from the list, and from the frames from `begin` up to `end`. */
void gputop_hitch_list_summarize(const struct gputop_hitch_list *list, size_t begin, size_t end,
				 struct gputop_stream_summary *summary);

void gputop_hitch_list_free(struct gputop_hitch_list *list);
