/* A command is one constant table, and one line in main.c. */
#pragma once

#include "launcher/options.h"

#define GPUTOP_EXIT_FAILED 1 /* a budget, or a regression */
#define GPUTOP_EXIT_USAGE 2  /* wrong usage or input */
/* As in a shell. With these two, a message in `error` is printed. */
#define GPUTOP_EXIT_NOT_EXECUTABLE 126
#define GPUTOP_EXIT_NOT_FOUND 127

struct gputop_command {
	const char *name;
	const char *usage; /* what follows the name: "[--json] FILE" */
	const char *summary;
	const struct gputop_option_group *const *groups; /* ends with NULL */
	bool runs_program;                               /* its first operand ends the options */
	/* Returns the exit status, or a negative errno for status 2 with `error` as the message. */
	int (*run)(const struct gputop_words *operands, struct gputop_error *error);
};
