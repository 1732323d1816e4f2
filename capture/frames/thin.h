/* Bounds the memory of a long run that is loaded whole, by keeping a sample of its passes. */
#pragma once

#include "model/session.h"

struct gputop_thinning {
	uint16_t every; /* one ordinary frame in so many keeps its passes */
	bool dropped;   /* some frame lost its passes */
	size_t *done;   /* by the stream's id: how many of its frames have been seen to */
	size_t done_count;
};

/*
 * A consumer, whose data is a struct gputop_thinning; free its `done` afterwards. It changes only
 * frames that are already in the run's totals, and leaves slow frames and their neighbours whole.
 */
void gputop_thin_passes(const struct gputop_session *session, void *data);
