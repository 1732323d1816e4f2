#include "launcher/cpu/method.h"

#include "launcher/cpu/cpu.h"
#include "launcher/cpu/settings.h"
#include "launcher/paths.h"
#include "query/cpu/perf.h"
#include "util/files.h"
#include "util/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef HAVE_PLATFORMS
#define TIMER_FOLDER "cpu/$PLATFORM"
#else
#define TIMER_FOLDER "cpu"
#endif

/* Above this, Debian's and Ubuntu's kernels keep perf events from ordinary users. */
#define OPEN_PARANOIA 2

static int
paranoia(void)
{
	char text[16];

	gputop_read_text(text, sizeof(text), "/proc/sys/kernel/perf_event_paranoid");
	return (int)strtol(text, NULL, 10);
}

char *
gputop_cpu_explain_refusal(int code)
{
	if (code == -EACCES && paranoia() > OPEN_PARANOIA)
		return gputop_format(
			"kernel.perf_event_paranoid is %d; run as root, or allow it with "
			"`sudo sysctl kernel.perf_event_paranoid=2`",
			paranoia());
	if (code == -ENOBUFS)
		return gputop_strdup("this user may lock no more memory for perf events; raise "
				     "`ulimit -l`, or end other profilers");
	if (code == -EACCES || code == -EPERM || code == -ENOSYS)
		return gputop_format("perf_event_open is refused (%s); in a container, allow it in "
				     "the seccomp profile or add CAP_PERFMON",
				     strerror(-code));
	return gputop_format("perf_event_open fails (%s)", strerror(-code));
}

char *
gputop_cpu_perf_obstacle(void)
{
	int code = gputop_perf_check(false);

	return code < 0 ? gputop_cpu_explain_refusal(code) : NULL;
}

enum gputop_cpu_method
gputop_cpu_chosen_method(void)
{
	enum gputop_cpu_method *method = &gputop_cpu_settings.method;

	if (*method == GPUTOP_CPU_METHOD_NONE)
		*method = gputop_perf_check(false) == 0 ? GPUTOP_CPU_METHOD_PERF
							: GPUTOP_CPU_METHOD_TIMER;
	return *method;
}

static int
check_installed(const char *name, struct gputop_error *error)
{
	char *path = gputop_installed_path(GPUTOP_BIN_TO_WRAPPERS, name);
	int result = access(path, R_OK) < 0 ? -errno : 0;

	if (result < 0)
		gputop_fail(error, result, "--cpu needs %s: %s; run `make install`", path,
			    strerror(-result));
	free(path);
	return result;
}

static void
preload_timer(struct gputop_environment *environment)
{
	char *folder = gputop_installed_path(GPUTOP_BIN_TO_WRAPPERS, TIMER_FOLDER);
	char *path = gputop_format("%s/" GPUTOP_CPU_TIMER_LIBRARY, folder);
	char *interval =
		gputop_format("%" PRId64, gputop_cpu_settings.interval_ns / GPUTOP_NS_PER_US);

	/* LD_PRELOAD splits at spaces too, and has no escape: see ld.so(8). */
	if (strchr(folder, ' '))
		gputop_environment_prepend(environment, "LD_LIBRARY_PATH", folder);
	gputop_environment_prepend(environment, "LD_PRELOAD",
				   strchr(folder, ' ') ? GPUTOP_CPU_TIMER_LIBRARY : path);
	/* AddressSanitizer would refuse to start behind a preloaded library. */
	gputop_environment_prepend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
	gputop_environment_set(environment, GPUTOP_ENV_CPU_INTERVAL, interval);
	free(interval);
	free(path);
	free(folder);
}

int
gputop_cpu_environment(struct gputop_environment *environment, struct gputop_error *error)
{
	if (!gputop_cpu_requested())
		return 0;

	/* An ITT client that cannot load its collector frees domains that are still in use. */
	int result = check_installed("cpu/" GPUTOP_CPU_ITT_LIBRARY, error);
	if (result == 0)
		result = check_installed("cpu/" GPUTOP_CPU_TIMER_LIBRARY, error);
	if (result < 0)
		return result;

	char *collector =
		gputop_installed_path(GPUTOP_BIN_TO_WRAPPERS, "cpu/" GPUTOP_CPU_ITT_LIBRARY);
	gputop_environment_set(environment, "INTEL_LIBITTNOTIFY64", collector);
	free(collector);
	if (gputop_cpu_chosen_method() == GPUTOP_CPU_METHOD_TIMER)
		preload_timer(environment);
	return 0;
}
