/*
 * The command line. Each feature declares its options as a group beside the code that uses them,
 * and each command lists the groups that it takes. --help is printed from the same tables.
 */
#pragma once

#include "util/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stores `text` in `target`, or fails with what was expected; the caller names the option. */
typedef int gputop_option_parser(const char *text, void *target, struct gputop_error *error);

struct gputop_option {
	const char *name;     /* without the dashes; NULL ends a table */
	char letter;          /* optional */
	const char *argument; /* as --help shows it; NULL for a switch, "[=X]" if optional */
	const char *help;     /* NULL hides the option */
	gputop_option_parser *parse;
	void *target;
};

struct gputop_option_group {
	const char *title;
	const struct gputop_option *options;
};

struct gputop_words {
	char **items; /* ends with NULL */
	size_t count;
};

/* Parsers, by their target's type. */
gputop_option_parser gputop_option_switch;  /* bool */
gputop_option_parser gputop_option_text;    /* const char * */
gputop_option_parser gputop_option_list;    /* struct gputop_words, for a repeatable option */
gputop_option_parser gputop_option_count;   /* int64_t, at least 1 */
gputop_option_parser gputop_option_number;  /* double, at least 0 */
gputop_option_parser gputop_option_seconds; /* int64_t nanoseconds, at least 0 */
/* size_t, for a switch: how many operands came before it. */
gputop_option_parser gputop_option_position;

/* Options that several commands share, one to a group. */
struct gputop_common_options {
	bool json;
	const char *output;
	int64_t warmup_ns; /* GPUTOP_UNKNOWN if not given */
};

extern struct gputop_common_options gputop_common;
extern const struct gputop_option_group gputop_json_option;
extern const struct gputop_option_group gputop_output_option;
extern const struct gputop_option_group gputop_warmup_option;

/*
 * Applies the options after the first of `arguments`, and collects the other words in `operands`.
 * With `stop_at_operand`, the first such word ends the options. `groups` ends with NULL.
 */
int gputop_options_parse(const struct gputop_option_group *const *groups, char **arguments,
			 bool stop_at_operand, struct gputop_words *operands,
			 struct gputop_error *error);
