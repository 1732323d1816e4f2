/* `record --keep`, the flight recorder; and `gputop save`, which triggers it by hand. */
#pragma once

#include "launcher/command.h"
#include "launcher/live/live.h"

extern const struct gputop_option_group gputop_flight_options;
extern const struct gputop_command gputop_save_command;

/* Takes the place of the recorder's service, and writes into the folder that -o names. */
extern const struct gputop_service gputop_flight_service;

/* Was any of its options given? */
bool gputop_flight_requested(void);
