/* The streams' summaries as a closed capture stores them, to spare a report reading the frames. */
#pragma once

#include "capture/frames/section.h"
#include "capture/store/reader.h"

/* Below this many frames a scan is quick, and its percentiles are exact. */
#define GPUTOP_STORED_SUMMARY_FRAMES 200000

struct gputop_summaries;

/* Ends with NULL. */
extern const struct gputop_stored_table *const gputop_summary_tables[];

void gputop_summaries_write(struct gputop_batch *batch, const struct gputop_session *session);

/*
 * Call with the GL section's state, once the contexts have loaded and the session has its range.
 * Leaves `*usable` NULL unless they can stand in for the frames.
 */
int gputop_summaries_read(struct gputop_reader *reader, struct gputop_loading loading,
			  struct gputop_summaries **usable, struct gputop_error *error);

/* Returns the run's summary, which takes over the streams' stored parts. */
struct gputop_summary *gputop_summaries_apply(struct gputop_summaries *summaries,
					      const struct gputop_session *session);

/* Takes NULL too. */
void gputop_summaries_free(struct gputop_summaries *summaries);
