/* Recording to a file, and the commands that read one. */
#pragma once

#include "capture/load.h"
#include "launcher/command.h"
#include "launcher/live/live.h"

/* Writes the session to gputop_common.output. Without one it does nothing. */
extern const struct gputop_service gputop_recorder_service;

extern const struct gputop_command gputop_report_command;
extern const struct gputop_command gputop_export_command;
extern const struct gputop_command gputop_compare_command;

/* --from and --to. */
extern const struct gputop_option_group gputop_range_options;

/* What --warmup, --from and --to ask for, with progress shown if standard error is a terminal. */
int gputop_file_options(struct gputop_load_options *options, struct gputop_error *error);
