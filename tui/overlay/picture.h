/* The overlay's picture: the frame rate, a graph, the verdict, the GPU and the last hitch. */
#pragma once

#include "model/summary.h"
#include "protocol/screen.h"

/* Sets the pixels and their size, to suit the summary's window. `hitch` may be NULL. */
void gputop_overlay_draw(struct gputop_overlay *overlay,
			 const struct gputop_stream_summary *summary, const char *hitch,
			 int64_t hitch_age_ns);

/* Returns its few words for a hitch, to be freed. */
char *gputop_overlay_describe_hitch(const struct gputop_context *context,
				    const struct gputop_hitch *hitch);
