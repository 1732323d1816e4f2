/* The end of one frame and the beginning of the next. */
#pragma once

#include "wrapper/gl/probe.h"

/* Starts the first frame. */
void gputop_frame_start(struct gputop_probe *probe);

/* Call just before the call that ends the frame, and then one of the next two. */
void gputop_frame_close(struct gputop_probe *probe);
/* `drawable` can be NULL. With `may_flush`, results are collected. */
void gputop_frame_finish(struct gputop_probe *probe, int64_t end_ns,
			 const struct gputop_drawable *drawable, bool may_flush);
/* It was no frame after all. */
void gputop_frame_cancel(struct gputop_probe *probe);

/* Publishes a frame of which only these are known. */
void gputop_frame_publish_bare(struct gputop_probe *probe, struct gputop_interval call,
			       uint32_t draws, uint32_t dispatches);

/* Publishes a piece of work that is no frame, and collects results. Asking for them can flush. */
void gputop_frame_publish_work(struct gputop_probe *probe, struct gputop_interval time);
/* The same for the timed calls alone, with no GL call. */
void gputop_frame_publish_calls(struct gputop_probe *probe, struct gputop_interval time);

void gputop_frame_poll_now(struct gputop_probe *probe);

/* Call after the program has had an answer from the driver, which has then caught up. */
static inline void
gputop_frame_poll_if_due(struct gputop_probe *probe)
{
	if (probe->results.is_poll_due)
		gputop_frame_poll_now(probe);
}
