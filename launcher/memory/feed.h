/* A process's channel of GPU objects, into the session. */
#pragma once

#include "launcher/live/live.h"

extern const struct gputop_decoder gputop_memory_feed_decoder;
