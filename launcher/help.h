/* --help, printed from the commands' own tables. */
#pragma once

#include "launcher/command.h"

/* `commands` starts with the one that has no name, and ends with NULL. */
void gputop_help_overview(const struct gputop_command *const *commands);

void gputop_help_command(const struct gputop_command *command);

/* Prints a paragraph from `column` on, wrapped to the terminal's usual width at `indent`. */
void gputop_print_wrapped(const char *text, int column, int indent);
