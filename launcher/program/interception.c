#include "launcher/program/interception.h"

#include "launcher/paths.h"
#include "launcher/program/aliases.h"
#include "launcher/program/vulkan.h"
#include "protocol/libraries.h"
#include "protocol/variables.h"
#include "util/memory.h"

#include <errno.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AUDIT_MODULE "libgputop-audit.so"
#ifdef HAVE_PLATFORMS
#define AUDIT_MODULE_BY_WORD_SIZE "platform/$PLATFORM/" AUDIT_MODULE
#else
#define AUDIT_MODULE_BY_WORD_SIZE AUDIT_MODULE
#endif

/* In the order of gputop_libraries. */
static const char *chosen[GPUTOP_LIBRARY_COUNT];
static bool no_audit;

static const struct gputop_option options[] = {
	{ "libgl", 0, "FILE", "the real libGL to run the program on", gputop_option_text,
	  &chosen[GPUTOP_LIBRARY_GL] },
	{ "libegl", 0, "FILE", "the real libEGL to run the program on", gputop_option_text,
	  &chosen[GPUTOP_LIBRARY_EGL] },
	{ "no-audit", 0, NULL, "do not set LD_AUDIT; misses programs that open GL by path",
	  gputop_option_switch, &no_audit },
	{ 0 },
};

const struct gputop_option_group gputop_interception_options = { "Interception", options };

static int
check_real_library(const struct gputop_library *library, const char *path,
		   struct gputop_error *error)
{
	const char *problem = NULL;

	switch (gputop_library_examine(path)) {
	case GPUTOP_LIBRARY_UNREADABLE:
		problem = strerror(errno);
		break;
	case GPUTOP_LIBRARY_NOT_ELF:
		problem = "it is not a shared library";
		break;
	case GPUTOP_LIBRARY_FOREIGN:
#ifndef HAVE_PROBE32
		problem = "it is for another processor or word size (see --enable-probe32)";
#endif
		break;
	case GPUTOP_LIBRARY_STAND_IN:
		problem = "it leads back to gputop's own wrapper";
		break;
	case GPUTOP_LIBRARY_REAL:
		break;
	}
	return problem ? gputop_fail(error, -EINVAL, "cannot use %s as the real %s: %s", path,
				     library->soname, problem)
		       : 0;
}

/* The program may change folder before it loads GL. Links stay, since they decide $ORIGIN. */
static char *
absolute(const char *path)
{
	char *here = path[0] == '/' ? NULL : get_current_dir_name();
	char *result = here ? gputop_format("%s/%s", here, path) : gputop_strdup(path);

	free(here);
	return result;
}

/* Sets the libraries' variables, and gives their values in `overrides`. */
static int
choose_libraries(struct gputop_environment *environment, char *overrides[GPUTOP_LIBRARY_COUNT],
		 struct gputop_error *error)
{
	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++) {
		const struct gputop_library *library = &gputop_libraries[i];
		const char *path = chosen[i] ? chosen[i] : gputop_library_override(library);

		/* A variable can also hold a name for the dynamic linker to look for. */
		if (!path || (!chosen[i] && !strchr(path, '/')))
			continue;
		int result = check_real_library(library, path, error);
		if (result < 0)
			return result;
		overrides[i] = absolute(path);
		gputop_environment_set(environment, library->variable, overrides[i]);
	}
	return 0;
}

/*
 * Before glibc 2.35, any audit module slows every lazily bound call in the program:
 * https://sourceware.org/bugzilla/show_bug.cgi?id=15533
 */
static bool
use_audit(void)
{
	return !no_audit && !gputop_audit_is_off() &&
	       strverscmp(gnu_get_libc_version(), "2.35") >= 0;
}

static void
prepend_installed(struct gputop_environment *environment, const char *variable, const char *folder,
		  const char *name)
{
	char *path = gputop_format("%s/%s", folder, name);

	gputop_environment_prepend(environment, variable, path);
	free(path);
}

static void
add_audit(struct gputop_environment *environment, const char *folder)
{
	prepend_installed(environment, "LD_AUDIT", folder,
			  environment->prefers_plain_values ? AUDIT_MODULE
							    : AUDIT_MODULE_BY_WORD_SIZE);
	/*
	 * With any audit module, the clean-up that valgrind asks of glibc frees invalid blocks. The
	 * remedy is from https://valgrind.org/docs/manual/faq.html#faq.exit_errors
	 */
	if (!getenv("VALGRIND_OPTS"))
		gputop_environment_set(environment, "VALGRIND_OPTS", "--run-libc-freeres=no");
}

static int
add_wrappers(struct gputop_environment *environment, const char *folder, struct gputop_error *error)
{
	if (access(folder, X_OK) < 0)
		return gputop_fail(error, -errno,
				   "cannot find the wrapper libraries in %s: %s; gputop runs from "
				   "its install (make install)",
				   folder, strerror(errno));
	if (strpbrk(folder, ":;$"))
		return gputop_fail(
			error, -EINVAL,
			"LD_LIBRARY_PATH cannot name %s: install gputop in a folder with "
			"no ':', ';' or '$' in its path",
			folder);

#ifdef HAVE_PROBE32
	/* The dynamic linker passes over a library of the other word size in silence. */
	prepend_installed(environment, "LD_LIBRARY_PATH", folder, "32");
#endif
	gputop_environment_prepend(environment, "LD_LIBRARY_PATH", folder);
	if (use_audit())
		add_audit(environment, folder);
	else
		gputop_environment_set(environment, GPUTOP_ENV_NO_AUDIT, "1");
	return 0;
}

static int
set_environment(struct gputop_environment *environment, struct gputop_error *error)
{
	char *overrides[GPUTOP_LIBRARY_COUNT] = { 0 };

#ifndef HAVE_INTERCEPT
	gputop_log(
		"this build has no GL Intercept (see configure's summary): no frames will appear");
	return 0;
#endif
	char *folder = gputop_installed_path(GPUTOP_BIN_TO_WRAPPERS, NULL);
	int result = choose_libraries(environment, overrides, error);

	if (result == 0 && !use_audit())
		result = gputop_aliases_provide(environment, overrides, error);
	if (result == 0)
		result = add_wrappers(environment, folder, error);
	gputop_vulkan_enable(environment, folder);

	for (int i = 0; i < GPUTOP_LIBRARY_COUNT; i++)
		free(overrides[i]);
	free(folder);
	return result;
}

const struct gputop_service gputop_interception_service = {
	.environment = set_environment,
};
