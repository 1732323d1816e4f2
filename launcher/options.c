#include "launcher/options.h"

#include "util/clock.h"
#include "util/memory.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long() returns for the option of index 0: clear of any letter. */
#define FIRST_OPTION 256
#define MAX_SECONDS 1e9

static const struct gputop_words *operands_so_far;

struct gputop_common_options gputop_common = { .warmup_ns = GPUTOP_UNKNOWN };

const struct gputop_option_group gputop_json_option = {
	.options =
		(const struct gputop_option[]){
			{ "json", 0, NULL, "print JSON instead of text", gputop_option_switch,
			  &gputop_common.json },
			{ 0 },
		},
};

const struct gputop_option_group gputop_output_option = {
	.options =
		(const struct gputop_option[]){
			{ "output", 'o', "FILE", "the file to write", gputop_option_text,
			  &gputop_common.output },
			{ 0 },
		},
};

const struct gputop_option_group gputop_warmup_option = {
	.options =
		(const struct gputop_option[]){
			{ "warmup", 0, "S", "leave the first S seconds out of the results",
			  gputop_option_seconds, &gputop_common.warmup_ns },
			{ 0 },
		},
};

int
gputop_option_switch(const char *text, void *target, struct gputop_error *error)
{
	(void)text, (void)error;
	*(bool *)target = true;
	return 0;
}

int
gputop_option_text(const char *text, void *target, struct gputop_error *error)
{
	*(const char **)target = text;
	return *text ? 0 : gputop_fail(error, -EINVAL, "the value is empty");
}

int
gputop_option_list(const char *text, void *target, struct gputop_error *error)
{
	struct gputop_words *words = target;

	(void)error;
	words->items = gputop_realloc(words->items, words->count + 2, sizeof(*words->items));
	words->items[words->count++] = (char *)text;
	words->items[words->count] = NULL;
	return 0;
}

int
gputop_option_count(const char *text, void *target, struct gputop_error *error)
{
	char *end;

	errno = 0;
	*(int64_t *)target = strtoll(text, &end, 10);
	if (errno || *end || *(int64_t *)target < 1)
		return gputop_fail(error, -EINVAL, "expected a whole number from 1 up, not '%s'",
				   text);
	return 0;
}

int
gputop_option_number(const char *text, void *target, struct gputop_error *error)
{
	char *end;
	double value = *(double *)target = strtod(text, &end);

	if (end == text || *end || !isfinite(value) || value < 0)
		return gputop_fail(error, -EINVAL, "expected a number from 0 up, not '%s'", text);
	return 0;
}

int
gputop_option_seconds(const char *text, void *target, struct gputop_error *error)
{
	double seconds;

	if (gputop_option_number(text, &seconds, error) < 0 || seconds > MAX_SECONDS)
		return gputop_fail(error, -EINVAL, "expected seconds, as in 2.5, not '%s'", text);
	*(int64_t *)target = llround(seconds * 1e9);
	return 0;
}

int
gputop_option_position(const char *text, void *target, struct gputop_error *error)
{
	(void)text, (void)error;
	*(size_t *)target = operands_so_far->count;
	return 0;
}

/* The groups' options in getopt_long()'s terms. */
struct tables {
	const struct gputop_option **options;
	struct option *long_options;
	size_t count;
	char letters[128];
};

static void
fill_tables(struct tables *tables, const struct gputop_option_group *const *groups,
	    bool stop_at_operand)
{
	/* '-' hands over each operand in its place; ':' reports a missing value as such. */
	char *letter = stpcpy(tables->letters, stop_at_operand ? "+:" : "-:");

	for (; *groups; groups++) {
		for (const struct gputop_option *option = (*groups)->options; option->name;
		     option++) {
			*GPUTOP_APPEND(tables->options, tables->count) = option;
			if (option->letter)
				letter += sprintf(letter, "%c%s", option->letter,
						  option->argument ? ":" : "");
		}
	}
	tables->long_options = gputop_alloc(tables->count + 1, sizeof(*tables->long_options));
	for (size_t i = 0; i < tables->count; i++)
		tables->long_options[i] = (struct option){
			tables->options[i]->name,
			!tables->options[i]->argument          ? no_argument
			: *tables->options[i]->argument == '[' ? optional_argument
							       : required_argument,
			NULL,
			FIRST_OPTION + (int)i,
		};
}

static int
apply(const struct tables *tables, int code, const char *word, struct gputop_error *error)
{
	if (code == ':')
		return gputop_fail(error, -EINVAL, "%s needs a value", word);
	if (code == '?' && optopt >= FIRST_OPTION)
		return gputop_fail(error, -EINVAL, "%s: this option takes no value", word);

	for (size_t i = 0; i < tables->count; i++) {
		const struct gputop_option *option = tables->options[i];

		if (code != option->letter && code != FIRST_OPTION + (int)i)
			continue;
		/* An abbreviation would stop working when a later release adds an option. */
		if (code >= FIRST_OPTION && strcspn(word + 2, "=") != strlen(option->name))
			break;
		if (option->parse(optarg, option->target, error) < 0)
			return gputop_fail(error, -EINVAL, "--%s: %s", option->name,
					   error->message);
		return 0;
	}
	return gputop_fail(error, -ENOENT, "unknown option '%s'", word);
}

int
gputop_options_parse(const struct gputop_option_group *const *groups, char **arguments,
		     bool stop_at_operand, struct gputop_words *operands,
		     struct gputop_error *error)
{
	struct tables tables = { 0 };
	int count = 0, result = 0;

	while (arguments[count])
		count++;
	fill_tables(&tables, groups, stop_at_operand);
	operands_so_far = operands;
	operands->items = gputop_alloc(1, sizeof(*operands->items));

	while (result == 0) {
		const char *word = arguments[optind];
		int code = getopt_long(count, arguments, tables.letters, tables.long_options, NULL);

		if (code == -1)
			break;
		result = code == 1 ? gputop_option_list(optarg, operands, error)
				   : apply(&tables, code, word, error);
	}
	for (; result == 0 && optind < count; optind++)
		gputop_option_list(arguments[optind], operands, error);
	free(tables.options);
	free(tables.long_options);
	return result;
}
