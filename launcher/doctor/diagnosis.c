#include "launcher/doctor/diagnosis.h"

#include "launcher/command.h"
#include "launcher/program/vulkan.h"
#include "model/text.h"
#include "protocol/libraries.h"
#include "util/memory.h"

#include <stdlib.h>

static bool
lacks_probe_for(const struct gputop_executable *executable)
{
#ifdef HAVE_PROBE32
	(void)executable;
	return false;
#else
	return executable->is_32_bit && sizeof(void *) > 4;
#endif
}

char *
gputop_diagnose(const struct gputop_executable *executable)
{
	if (executable->sandbox)
		return gputop_format(
			"It runs in a sandbox (%s), which hides gputop's libraries and "
			"socket. Run gputop inside it, or share its install folder and "
			"a GPUTOP_SOCKET with it.",
			executable->sandbox);
	if (executable->is_static)
		return gputop_strdup(
			"It is statically linked, so no library can be put under it. Link "
			"it dynamically.");
	if (executable->is_privileged)
		return gputop_strdup(
			"It is setuid or setgid, or has file capabilities, so the loader "
			"ignores gputop's variables. Profile a plain copy of it.");
	if (lacks_probe_for(executable))
		return gputop_strdup("It is a 32-bit program, and this gputop has no 32-bit probe. "
				     "Configure gputop with --enable-probe32.");
	if (executable->names_vulkan && !executable->names_gl && gputop_vulkan_obstacle())
		return gputop_format("It uses Vulkan, and %s.", gputop_vulkan_obstacle());
	if (executable->resets_libraries)
		return gputop_strdup(
			"It is a script that clears the loader's variables. Run the real "
			"program under gputop, or put gputop before it in the script.");
	return NULL;
}

static const char *
describe_sighting(enum gputop_sighting_kind kind)
{
	switch (kind) {
	case GPUTOP_SIGHTING_SANDBOXED:
		return "loaded OpenGL or Vulkan in a sandbox that hides gputop's socket. Share the "
		       "socket's folder and gputop's libraries with it: see gputop(1).";
	case GPUTOP_SIGHTING_NO_VARIABLES:
		return "loaded OpenGL or Vulkan, but something had cleared gputop's variables. Put "
		       "gputop after that point.";
	case GPUTOP_SIGHTING_OTHER_WORD_SIZE:
		return "is a 32-bit program, and got no 32-bit probe. Configure gputop with "
		       "--enable-probe32.";
	case GPUTOP_SIGHTING_UNPROBED:
		return "loaded OpenGL or Vulkan, but not the probe. `gputop doctor` checks this "
		       "machine.";
	case GPUTOP_SIGHTING_PROBED:
		return "loaded the probe, but made no context or device.";
	case GPUTOP_SIGHTING_CLOSED:
		return "ran as another user or with privileges, for which the loader ignores "
		       "gputop's variables.";
	default:
		return NULL;
	}
}

/* The program's file explains a run only if that run was seen to be nothing but this file. */
static char *
diagnose_only_process(const struct gputop_live *live)
{
	struct gputop_executable executable = gputop_executable_examine(live->program[0]);
	char *reason = NULL;

	if (!live->saw_offspring && (executable.is_static || executable.is_privileged))
		reason = gputop_diagnose(&executable);
	free(executable.path);
	return reason;
}

static char *
diagnose_failure(const struct gputop_live *live)
{
	/* The dynamic linker gives this status when it cannot load a library. */
	if (live->program_status == GPUTOP_EXIT_NOT_FOUND && !gputop_audit_is_off())
		return gputop_strdup("If a library failed to load that loads without gputop, try "
				     "--no-audit.");
	return gputop_format("Check that it runs without gputop.%s",
			     getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")
				     ? ""
				     : " No display is set; xvfb-run gives one.");
}

char *
gputop_diagnose_silence(const struct gputop_live *live)
{
	const struct gputop_sighting *sighting = &live->sighting;
	const char *seen = describe_sighting(sighting->kind);
	char *reason = NULL;

	if (live->program_failed && sighting->kind <= GPUTOP_SIGHTING_PROBED)
		return diagnose_failure(live);
	if (sighting->kind < GPUTOP_SIGHTING_PROBED && (reason = diagnose_only_process(live)))
		return reason;
	if (!seen)
		return gputop_strdup(
			sighting->kind == GPUTOP_SIGHTING_NONE
				? "It ended before gputop could look into it."
				: "None of its processes was seen to load OpenGL or Vulkan. If it "
				  "handed over to a process that was running already, end that "
				  "first. --cpu profiles any program.");

	char *name = gputop_text_printable(sighting->process.name);
	const char *obstacle = sighting->has_vulkan ? gputop_vulkan_obstacle() : NULL;
	reason = obstacle ? gputop_format("Its process %s (%d) loaded Vulkan, but %s.", name,
					  sighting->process.pid, obstacle)
			  : gputop_format("Its process %s (%d) %s", name, sighting->process.pid,
					  seen);
	free(name);
	return reason;
}
