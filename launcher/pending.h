#pragma once

#include "launcher/command.h"
#include "launcher/live.h"

extern const struct gputop_service gputop_cpu_service, gputop_device_service, gputop_recorder_service;
extern const struct gputop_option_group gputop_cpu_options, gputop_device_options, gputop_device_print_options;
extern const struct gputop_decoder gputop_cpu_decoder;
extern const struct gputop_command gputop_report_command, gputop_export_command, gputop_compare_command;
int gputop_device_survey(struct gputop_session *session, struct gputop_error *error);
bool gputop_cpu_requested(void);
bool gputop_device_prints(bool has_program, bool has_screen);
int gputop_device_print(bool has_program, struct gputop_error *error);
