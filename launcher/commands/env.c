/* gputop env [OPTIONS] */
#include "launcher/commands/commands.h"
#include "launcher/commands/run_options.h"
#include "launcher/cpu/cpu.h"
#include "launcher/live/listener.h"
#include "launcher/live/outcome.h"
#include "launcher/program/interception.h"

#include <errno.h>

static bool exports;

static const struct gputop_option_group export_option = {
	.options =
		(const struct gputop_option[]){
			{ "export", 0, NULL,
			  "print commands for the shell, as in: eval \"$(gputop env --export)\"",
			  gputop_option_switch, &exports },
			{ 0 },
		},
};

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	static const struct gputop_service *const services[] = {
		&gputop_run_options_service,
		&gputop_interception_service,
		&gputop_listener_service,
		&gputop_cpu_service,
		NULL,
	};

	if (operands->count)
		return gputop_fail(error, -EINVAL,
				   "env takes no program; use it as in: env $(gputop env) %s",
				   operands->items[0]);
	return gputop_outcome_environment(
		services,
		(struct gputop_environment){ .prefers_plain_values = !exports,
					     .is_for_export = exports },
		error);
}

const struct gputop_command gputop_env_command = {
	.name = "env",
	.usage = "[OPTIONS]",
	.summary = "print the variables that probe a program by hand",
	.groups =
		(const struct gputop_option_group *const[]){
			&gputop_probe_options,
			&gputop_cpu_options,
			&gputop_interception_options,
			&export_option,
			NULL,
		},
	.run = run,
};
