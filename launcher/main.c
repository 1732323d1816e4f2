#include "launcher/commands/commands.h"
#include "launcher/cpu/cpu.h"
#include "launcher/files/files.h"
#include "launcher/flight/flight.h"
#include "launcher/help.h"
#include "launcher/screen/overlay.h"
#include "launcher/terminal/terminal.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct gputop_command *const commands[] = {
	&gputop_watch_command,     &gputop_record_command,
	&gputop_view_command,      &gputop_report_command,
	&gputop_export_command,    &gputop_compare_command,
	&gputop_symbolize_command, &gputop_attach_command,
	&gputop_mark_command,      &gputop_save_command,
	&gputop_overlay_command,   &gputop_env_command,
	&gputop_doctor_command,    NULL,
};

static bool wants_help, wants_version;

static const struct gputop_option_group standard_options = {
	.options =
		(const struct gputop_option[]){
			{ "help", 'h', NULL, NULL, gputop_option_switch, &wants_help },
			{ "version", 0, NULL, NULL, gputop_option_switch, &wants_version },
			{ 0 },
		},
};

static const struct gputop_command *
find_command(const char *word)
{
	for (size_t i = 1; word && commands[i]; i++) {
		if (!strcmp(word, commands[i]->name))
			return commands[i];
	}
	return commands[0];
}

static int
parse(const struct gputop_command *command, char **arguments, struct gputop_words *operands,
      struct gputop_error *error)
{
	const struct gputop_option_group **groups = NULL;
	size_t count = 0;

	for (size_t i = 0; command->groups[i]; i++)
		*GPUTOP_APPEND(groups, count) = command->groups[i];
	*GPUTOP_APPEND(groups, count) = &standard_options;
	*GPUTOP_APPEND(groups, count) = NULL;

	int result =
		gputop_options_parse(groups, arguments, command->runs_program, operands, error);
	free(groups);
	if (result == -ENOENT)
		gputop_fail(error, result, "%s; see '%s%s%s --help'", error->message,
			    program_invocation_short_name, command->name ? " " : "",
			    command->name ? command->name : "");
	return result;
}

static int
run(const struct gputop_command *command, const struct gputop_words *operands,
    struct gputop_error *error)
{
	if (wants_version)
		puts(PACKAGE_STRING);
	else if (wants_help && command->name)
		gputop_help_command(command);
	else if (wants_help)
		gputop_help_overview(commands);
	else
		return command->run(operands, error);
	return 0;
}

/*
 * Keeps our own files off the standard descriptors when those are closed. The program still
 * finds them closed.
 */
static void
reserve_standard_streams(void)
{
	int fd;

	while ((fd = open("/dev/null", O_RDWR | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		continue;
	if (fd >= 0)
		close(fd);
}

int
main(int argc, char **argv)
{
	const struct gputop_command *command = find_command(argc > 1 ? argv[1] : NULL);
	struct gputop_words operands = { 0 };
	struct gputop_error error = { "" };

	reserve_standard_streams();
	int status = parse(command, command->name ? argv + 1 : argv, &operands, &error);
	if (status == 0)
		status = run(command, &operands, &error);
	free(operands.items);

	/* A reader that has gone, or a terminal that hung up, is no failure of ours. */
	if (status >= 0 && fflush(stdout) != 0 && errno != EPIPE && errno != EIO)
		status = gputop_fail(&error, -EIO, "cannot write the output: %s", strerror(errno));
	if (status < 0 || (status >= GPUTOP_EXIT_NOT_EXECUTABLE && *error.message))
		gputop_log("%s", error.message);
	return status < 0 ? GPUTOP_EXIT_USAGE : status;
}
