/* The terminal viewer: on a live run, and on a capture. */
#pragma once

#include "launcher/command.h"
#include "launcher/live/live.h"

/*
 * Returns NULL if standard input and output are a terminal that can show the viewer. Otherwise
 * returns why not, as a phrase such as "the output is not a terminal".
 */
const char *gputop_terminal_obstacle(void);

/* For a run with no obstacle. It gives the terminal back in finish(). */
extern const struct gputop_service gputop_terminal_service;

extern const struct gputop_command gputop_view_command;
