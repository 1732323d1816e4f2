/* The variables that gputop changes for the program. A zeroed struct changes none. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct gputop_environment {
	char **settings; /* "NAME=value" */
	size_t count;
	/* For `env $(gputop env) PROGRAM`, which keeps quotes: avoid values that need them. */
	bool prefers_plain_values;
	bool is_for_export; /* it prints as commands, for `eval` */
};

void gputop_environment_set(struct gputop_environment *environment, const char *name,
			    const char *value);

/* Puts `item` first in a colon-separated list, and keeps what the user had in it. */
void gputop_environment_prepend(struct gputop_environment *environment, const char *name,
				const char *item);

/* Returns the whole environment with the changes made. Free the array, not its items. */
char **gputop_environment_merge(const struct gputop_environment *environment);

/* Prints lines that a shell can evaluate. */
void gputop_environment_print(const struct gputop_environment *environment, FILE *out);

void gputop_environment_free(struct gputop_environment *environment);
