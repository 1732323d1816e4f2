/* What a channel's writer and reader share. */
#pragma once

#include "protocol/channel.h"

size_t gputop_channel_size(const struct gputop_channel_layout *layout);

/* Maps `fd` by a layout that is known to be sound. Returns 0 or a negative errno. */
int gputop_channel_map(struct gputop_channel *channel, int fd,
		       const struct gputop_channel_layout *layout);

/* The program can close our descriptor, and reuse its number. */
bool gputop_channel_has_descriptor(const struct gputop_channel *channel);
