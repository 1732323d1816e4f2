/* --overlay and `gputop overlay`: whether it shows, and keeping each context's picture fresh. */
#pragma once

#include "launcher/command.h"
#include "launcher/live/live.h"

extern const struct gputop_option_group gputop_overlay_options;
extern const struct gputop_service gputop_overlay_service;
extern const struct gputop_command gputop_overlay_command;

/* One context's. A zeroed struct has drawn nothing. */
struct gputop_overlay_feed {
	int64_t drawn_ns;
	char *last_hitch;
	int64_t last_hitch_ns;
};

/* Call after each read of the channel. */
void gputop_overlay_update(struct gputop_overlay_feed *feed, const struct gputop_live *live,
			   const struct gputop_context *context,
			   const struct gputop_channel *channel);

/* Hides it. */
void gputop_overlay_close(struct gputop_overlay_feed *feed, const struct gputop_channel *channel);
