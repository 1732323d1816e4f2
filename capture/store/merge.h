/*
 * The rows of several timed tables, in time order. A thread reads and checks them ahead of the
 * caller, which then only has to load them: each is about half of the work.
 */
#pragma once

#include "capture/store/reader.h"

/* A commit's worth of rows. Those with the same time are never split. */
struct gputop_merged {
	struct gputop_batch rows; /* for gputop_reader_load_rows() */
	int64_t last_ns;          /* of the last row */
	bool is_last;
	int failure; /* if set, with `error`, the rest is void */
	struct gputop_error error;
};

/* The cursors and their reader are the merge's until it is freed. */
struct gputop_merge *gputop_merge_new(struct gputop_cursor *cursors, size_t count);

/* The result is good until the next call. Not to be called after the last, or after a failure. */
struct gputop_merged *gputop_merge_next(struct gputop_merge *merge);

void gputop_merge_free(struct gputop_merge *merge);
