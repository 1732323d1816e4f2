/* gputop doctor [PROGRAM] */
#include "launcher/commands/commands.h"
#include "launcher/doctor/checks.h"
#include "launcher/doctor/diagnosis.h"
#include "launcher/doctor/verify.h"
#include "launcher/doctor/vulkan.h"
#include "launcher/program/interception.h"

#include <errno.h>
#include <stdlib.h>

static const char *
describe_kind(const struct gputop_executable *executable)
{
	if (executable->is_script)
		return "a script; name the program that it starts for a fuller answer";
	if (executable->names_gl || executable->names_vulkan)
		return "a dynamically linked program that can use OpenGL or Vulkan";
	return "it names no graphics library itself; one of its libraries may, and --cpu works "
	       "regardless";
}

static int
check_program(const char *name, struct gputop_error *error)
{
	struct gputop_executable executable = gputop_executable_examine(name);

	if (!executable.path)
		return gputop_fail(error, -ENOENT, "%s: no such program", name);

	char *obstacle = gputop_diagnose(&executable);
	int status = obstacle ? GPUTOP_EXIT_FAILED : 0;
	gputop_doctor_heading("Program");
	gputop_doctor_line(obstacle ? GPUTOP_CHECK_FAILED : GPUTOP_CHECK_OK, "%s: %s",
			   executable.path, obstacle ? obstacle : describe_kind(&executable));
	free(obstacle);
	free(executable.path);
	return status;
}

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	if (gputop_doctor_verifies && operands->count)
		return gputop_fail(error, -EINVAL,
				   "--verify runs loads of its own, and takes no program");
	if (gputop_doctor_verifies)
		return gputop_doctor_verify();
	if (gputop_common.json)
		return gputop_fail(error, -EINVAL, "--json goes with --verify");

	int status = operands->count ? check_program(operands->items[0], error) : 0;

	if (status < 0)
		return status;
	gputop_doctor_gl();
	gputop_doctor_vulkan();
	gputop_doctor_devices();
	gputop_doctor_permissions();
	return status;
}

const struct gputop_command gputop_doctor_command = {
	.name = "doctor",
	.usage = "[OPTIONS] [PROGRAM]",
	.summary = "say what works here, and how to fix the rest",
	.groups = (const struct gputop_option_group *const[]){ &gputop_verify_option,
							       &gputop_json_option,
							       &gputop_interception_options, NULL },
	.runs_program = true,
	.run = run,
};
