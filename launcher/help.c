#include "launcher/help.h"

#include "model/text.h"
#include "protocol/variables.h"
#include "util/clock.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDTH 79
#define TEXT_COLUMN 30

static const struct {
	const char *name, *help;
} variables[] = {
	{ GPUTOP_ENV_MODE, "ncurses, or remote to start a web server if no viewer listens; the "
			   "probe does nothing without it" },
	{ GPUTOP_ENV_SOCKET, "where the viewer listens (default: $XDG_RUNTIME_DIR/gputop/socket)" },
	{ GPUTOP_ENV_GL_LIBRARY, "the real libGL, as --libgl" },
	{ GPUTOP_ENV_EGL_LIBRARY, "the real libEGL, as --libegl" },
	{ GPUTOP_ENV_DETAIL, "as --detail" },
	{ GPUTOP_ENV_COUNTERS, "as --counters" },
	{ GPUTOP_ENV_FRAME, "as --frame" },
	{ GPUTOP_ENV_SHADER_SOURCE, "1, as --shader-source" },
	{ GPUTOP_ENV_DEBUG_CONTEXT, "1, as --debug-context" },
	{ GPUTOP_ENV_SCISSOR_TEST, "1, as --enable-gl-scissor-test" },
	{ GPUTOP_ENV_NO_AUDIT, "1, as --no-audit" },
	{ "GPUTOP_OVERLAY", "1, set by --overlay" },
	{ "GPUTOP_VULKAN", "1 switches the Vulkan layer on; GPUTOP_NO_VULKAN overrides it" },
	{ GPUTOP_ENV_PORT, "as --port" },
	{ "GPUTOP_CPU_INTERVAL_US", "set by --cpu, for the timers inside the program" },
	{ "LD_LIBRARY_PATH, LD_AUDIT, XDG_DATA_DIRS",
	  "gputop puts its libraries first, and keeps the rest" },
	{ "NO_COLOR", "draw without colour" },
};

void
gputop_print_wrapped(const char *text, int column, int indent)
{
	char *printable = gputop_text_printable(text);

	for (const char *word = printable; *word;) {
		int length = (int)strcspn(word, " ");

		if (column > indent && column + 1 + length > WIDTH) {
			putchar('\n');
			column = 0;
		}
		column +=
			printf("%*s%.*s", column > indent ? 1 : indent - column, "", length, word);
		word += length + (word[length] == ' ');
	}
	putchar('\n');
	free(printable);
}

static void
print_entry(const char *term, const char *text)
{
	int column = printf("  %s", term);

	if (column > TEXT_COLUMN - 2) {
		putchar('\n');
		column = 0;
	}
	gputop_print_wrapped(text, column, TEXT_COLUMN);
}

static void
print_group(const struct gputop_option_group *group)
{
	for (const struct gputop_option *option = group->options; option->name; option++) {
		char letter[8] = "", term[128];

		if (!option->help)
			continue;
		if (option->letter)
			snprintf(letter, sizeof(letter), "-%c, ", option->letter);
		snprintf(term, sizeof(term), "%s--%s%s%s", letter, option->name,
			 option->argument && *option->argument != '[' ? " " : "",
			 option->argument ? option->argument : "");
		print_entry(term, option->help);
	}
}

static void
print_options(const struct gputop_command *command)
{
	for (const struct gputop_option_group *const *group = command->groups; *group; group++) {
		if ((*group)->title) {
			printf("\n%s:\n", (*group)->title);
			print_group(*group);
		}
	}
	printf("\nGeneral:\n");
	for (const struct gputop_option_group *const *group = command->groups; *group; group++) {
		if (!(*group)->title)
			print_group(*group);
	}
	print_entry("-h, --help", "show this help");
	print_entry("--version", "show the version");
}

void
gputop_help_overview(const struct gputop_command *const *commands)
{
	const char *self = program_invocation_short_name;

	printf("Usage: %s %s\n  or:  %s COMMAND [OPTIONS] ...\n\n%s\n\nCommands (each has "
	       "--help):\n",
	       self, commands[0]->usage, self, commands[0]->summary);
	for (size_t i = 1; commands[i]; i++)
		print_entry(commands[i]->name, commands[i]->summary);
	print_options(commands[0]);

	printf("\nEnvironment:\n");
	for (size_t i = 0; i < GPUTOP_COUNT(variables); i++)
		print_entry(variables[i].name, variables[i].help);

	printf("\nExit status:\n");
	print_entry("the program's own", "128 + N for signal N; 126 and 127 as in a shell");
	print_entry("0", "success, also when gputop stopped the program");
	print_entry("1", "a failed budget, or a regression");
	print_entry("2", "wrong usage or input");
}

void
gputop_help_command(const struct gputop_command *command)
{
	printf("Usage: %s %s%s%s\n\n%s\n", program_invocation_short_name, command->name,
	       *command->usage ? " " : "", command->usage, command->summary);
	print_options(command);
}
