/* The commands that run or watch programs. */
#pragma once

#include "launcher/command.h"
#include "launcher/live/live.h"

/* What gputop does when no command is named. */
extern const struct gputop_command gputop_watch_command;
extern const struct gputop_command gputop_record_command;
extern const struct gputop_command gputop_attach_command;
extern const struct gputop_command gputop_env_command;
extern const struct gputop_command gputop_doctor_command;
extern const struct gputop_command gputop_mark_command;

/* The side of `gputop mark` that is in a run. */
extern const struct gputop_service gputop_mark_service;

/* What every command that watches programs lists, in this order. */
#define GPUTOP_MEASURING_SERVICES                                                                  \
	&gputop_listener_service, &gputop_feeds_service, &gputop_mark_service,                     \
		&gputop_overlay_service, &gputop_device_service, &gputop_cpu_service,              \
		&gputop_waits_service
