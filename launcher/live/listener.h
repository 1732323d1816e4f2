/* Accepts programs' channels on a Unix socket, and hands them to the feeds. */
#pragma once

#include "launcher/live/live.h"

/*
 * With a program the socket is private to the run, unless $GPUTOP_SOCKET names a free one.
 * Without, it is the user's default. List this before the feeds, so that it finishes first.
 */
extern const struct gputop_service gputop_listener_service;
