/* --help, printed from the commands' own tables. */
#pragma once

#include "launcher/command.h"

/* `commands` starts with the one that has no name, and ends with NULL. */
void gputop_help_overview(const struct gputop_command *const *commands);

void gputop_help_command(const struct gputop_command *command);
