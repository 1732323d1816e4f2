/* Device readings in a live run, and the modes that only print them. */
#pragma once

#include "launcher/live/live.h"

extern const struct gputop_service gputop_device_service;

/* For every command with the service: --device, --interval, --sysroot, -m and -c. */
extern const struct gputop_option_group gputop_device_options;
/* For the main command: --list, --info and --one-shot. */
extern const struct gputop_option_group gputop_device_print_options;

/*
 * Do the options ask for printing, in place of a live run? `has_screen` says that a live run would
 * have somewhere to show: a usable terminal, or a web page.
 */
bool gputop_device_prints(bool has_program, bool has_screen);

/* Does that printing. Returns as a command's run() does. */
int gputop_device_print(bool has_program, struct gputop_error *error);

/* Adds the machine's devices and sources to a session, with one short sample of each. */
int gputop_device_survey(struct gputop_session *session, struct gputop_error *error);
