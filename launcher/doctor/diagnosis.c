#include "launcher/doctor/diagnosis.h"

#include "util/memory.h"

#include <errno.h>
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
	if (executable->names_vulkan && !executable->names_gl)
		return gputop_strdup(
			"It uses Vulkan and not OpenGL, so gputop has no frames to see. "
			"Device readings and --cpu still work.");
	if (executable->resets_libraries)
		return gputop_strdup(
			"It is a script that clears the loader's variables. Run the real "
			"program under gputop, or put gputop before it in the script.");
	return NULL;
}

char *
gputop_diagnose_silence(const char *name, bool program_failed)
{
	struct gputop_executable executable = gputop_executable_examine(name);
	char *reason = gputop_diagnose(&executable);

	free(executable.path);
	if (reason)
		return reason;
	if (program_failed && executable.names_gl && !getenv("DISPLAY") &&
	    !getenv("WAYLAND_DISPLAY"))
		return gputop_strdup("No display is set; on a machine without one, use xvfb-run.");
	if (program_failed)
		return gputop_strdup("Check that it runs without gputop.");
	if (executable.is_elf && !executable.names_gl)
		return gputop_strdup("It does not seem to use OpenGL; --cpu profiles any program.");
	return gputop_format(
		"It may not have used OpenGL, or handed its work to a process that was "
		"running already. `%s doctor` checks this machine.",
		program_invocation_short_name);
}
