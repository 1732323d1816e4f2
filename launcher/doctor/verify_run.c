#include "launcher/doctor/verify_run.h"

#include "launcher/device/device.h"
#include "launcher/device/settings.h"
#include "launcher/live/feeds.h"
#include "launcher/live/listener.h"
#include "launcher/paths.h"
#include "launcher/program/interception.h"
#include "protocol/variables.h"
#include "util/files.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PROGRAM "gputop-loads"
#define TIMEOUT_NS (30 * GPUTOP_NS_PER_S)
#define DEVICE_INTERVAL_MS 50

static int
ask_for_the_usual(struct gputop_environment *environment, struct gputop_error *error)
{
	(void)error;
	gputop_environment_set(environment, GPUTOP_ENV_MODE, "ncurses");
	gputop_environment_set(environment, GPUTOP_ENV_DETAIL, "auto");
	gputop_environment_set(environment, GPUTOP_ENV_COUNTERS, "");
	return 0;
}

static int
ask_for_everything(struct gputop_environment *environment, struct gputop_error *error)
{
	ask_for_the_usual(environment, error);
	gputop_environment_set(environment, GPUTOP_ENV_DETAIL, "full");
	gputop_environment_set(environment, GPUTOP_ENV_COUNTERS, "pipeline");
	return 0;
}

static const struct gputop_service usual = { .environment = ask_for_the_usual };
static const struct gputop_service everything = { .environment = ask_for_everything };

#define PROBED &gputop_interception_service, &gputop_listener_service, &gputop_feeds_service
static const struct gputop_service *const services[][6] = {
	[GPUTOP_LOAD_UNWATCHED] = { NULL },
	[GPUTOP_LOAD_AS_USUAL] = { &usual, PROBED },
	[GPUTOP_LOAD_IN_FULL] = { &everything, PROBED, &gputop_device_service },
};

double
gputop_load_figure(const struct gputop_load_run *run, const char *name)
{
	double value = NAN;
	char key[64];

	GPUTOP_PRINT(key, "\n%s ", name);
	for (const char *at = run->output; (at = strstr(at, key)); at++)
		value = strtod(at + strlen(key), NULL);
	return value;
}

struct gputop_summary *
gputop_load_summarize(const struct gputop_load_run *run, const char *begin, const char *end)
{
	return gputop_summarize_range(
		run->session, (struct gputop_range){ (int64_t)gputop_load_figure(run, begin),
						     (int64_t)gputop_load_figure(run, end) });
}

static void
explain_failure(struct gputop_load_run *run, const struct gputop_live *live)
{
	const char *said = strstr(run->output, "\n" PROGRAM ": ");

	if (said) {
		said += strlen("\n" PROGRAM ": ");
		gputop_fail(&run->failure, 0, "%.*s", (int)strcspn(said, "\n"), said);
	} else if (live->program_ended_itself) {
		gputop_fail(&run->failure, 0, "the load ended with status %d",
			    live->program_status);
	} else {
		gputop_fail(&run->failure, 0, "the load did not finish");
	}
}

static void
find_frames(struct gputop_load_run *run)
{
	run->summary = gputop_load_summarize(run, "begin_ns", "end_ns");
	for (size_t i = 0; i < run->summary->stream_count; i++)
		if (!run->frames || run->summary->streams[i].frames > run->frames->frames)
			run->frames = &run->summary->streams[i];
	if (!run->frames)
		gputop_fail(&run->failure, 0,
			    "gputop saw no frames; plain gputop doctor may say why");
}

void
gputop_load_run(struct gputop_load_run *run, const char *api, const char *load,
		enum gputop_load_watch watch)
{
	char *path = gputop_installed_path(GPUTOP_BIN_TO_LIBEXEC, PROGRAM);
	char *program[] = { path, (char *)api, (char *)load, NULL };
	int output = memfd_create("output", MFD_CLOEXEC), status;
	struct gputop_live live;

	*run = (struct gputop_load_run){ .output = "\n" };
	gputop_device_settings.interval_ms = DEVICE_INTERVAL_MS;
	gputop_live_init(&live, program);
	live.duration_ns = TIMEOUT_NS;
	live.has_screen = true; /* so that notices are not printed among the lines */
	live.program_streams[STDOUT_FILENO] = live.program_streams[STDERR_FILENO] = output;
	status = access(path, X_OK) == 0
			 ? gputop_live_run(&live, services[watch], &run->failure)
			 : gputop_fail(&run->failure, -ENOENT,
				       "this gputop was built without its test loads");
	run->session = live.session;
	if (status >= 0) {
		*run->failure.message = '\0';
		if (pread(output, run->output + 1, sizeof(run->output) - 2, 0) <= 0 ||
		    !live.program_ended_itself || live.program_failed ||
		    isnan(gputop_load_figure(run, "end_ns")))
			explain_failure(run, &live);
		else if (watch != GPUTOP_LOAD_UNWATCHED)
			find_frames(run);
	}
	close(output);
	free(path);
}

void
gputop_load_run_free(struct gputop_load_run *run)
{
	if (run->summary)
		gputop_summary_free(run->summary);
	gputop_session_free(run->session);
}
