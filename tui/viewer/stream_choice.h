/* Which of a session's streams to show. */
#pragma once

#include "model/session.h"

/*
 * Keeps `current`, which may be NULL, while it draws. Programs make short-lived contexts as they
 * start, so otherwise this prefers a stream that is drawing, and then the one with most frames.
 */
const struct gputop_stream *gputop_main_stream(const struct gputop_session *session,
					       const struct gputop_stream *current);

/* The next stream or the one before, going round at the ends. */
const struct gputop_stream *gputop_stream_beside(const struct gputop_stream *current, bool forward);

/* Did any frame in memory run with an experiment? */
bool gputop_streams_have_experiments(const struct gputop_session *session);
