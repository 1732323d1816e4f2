/* The channels that a live run reads, each through the decoder for its kind. */
#pragma once

#include "launcher/live/live.h"

#define GPUTOP_MAX_FEEDS 4096

extern const struct gputop_service gputop_feeds_service;

/* Starts reading the channel behind `fd`, which stays the caller's. A repeat is ignored. */
void gputop_feeds_add(struct gputop_live *live, int fd, pid_t pid);

extern const struct gputop_decoder gputop_frame_feed_decoder;
