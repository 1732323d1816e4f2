#include "launcher/flight/flight.h"

#include "launcher/flight/recorder.h"
#include "launcher/live/request.h"
#include "launcher/paths.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_KEEP_S 600
#define DEFAULT_MAX_FILES 100
#define DEFAULT_MAX_MB 1000
#define BYTES_PER_MB 1e6

static struct gputop_flight_settings options;
static double max_mb;

struct flight_run {
	struct gputop_flight *recorder;
	char *folder;
	size_t crashes; /* those that have triggered it */
};

static int
parse_keep(const char *text, void *target, struct gputop_error *error)
{
	int64_t *keep_ns = target;

	if (gputop_option_seconds(text, keep_ns, error) < 0 || *keep_ns == 0 ||
	    *keep_ns > MAX_KEEP_S * GPUTOP_NS_PER_S)
		return gputop_fail(error, -EINVAL, "expected over 0 and up to %d seconds, not '%s'",
				   MAX_KEEP_S, text);
	return 0;
}

static int
parse_size(const char *text, void *target, struct gputop_error *error)
{
	if (gputop_option_number(text, target, error) < 0 || *(double *)target == 0 ||
	    *(double *)target > 1e9)
		return gputop_fail(error, -EINVAL, "expected megabytes, as in 500, not '%s'", text);
	return 0;
}

static int
parse_trigger(const char *text, void *target, struct gputop_error *error)
{
	return gputop_trigger_rules_add(target, text, error);
}

const struct gputop_option_group gputop_flight_options = {
	"Flight recorder",
	(const struct gputop_option[]){
		{ "keep", 0, "S",
		  "hold the last S seconds in memory, and write them into the folder -o on a "
		  "trigger, a hang, a crash or `gputop save`",
		  parse_keep, &options.keep_ns },
		{ "trigger", 0, "RULE",
		  "hitch, or a frame's figure as in 'frame_ms>100'; repeatable", parse_trigger,
		  &options.rules },
		{ "max-files", 0, "N", "stop saving after N files (default 100)",
		  gputop_option_count, &options.max_files },
		{ "max-size", 0, "MB", "or after this many megabytes (default 1000)", parse_size,
		  &max_mb },
		{ 0 },
	},
};

bool
gputop_flight_requested(void)
{
	return options.keep_ns || options.rules.count || options.rules.on_hitch ||
	       options.max_files || max_mb > 0;
}

static int
open_flight(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct gputop_flight_settings settings = options;
	struct flight_run *run = state;
	struct stat status;

	if (!settings.keep_ns)
		return gputop_fail(error, -EINVAL,
				   "--trigger, --max-files and --max-size need --keep S");
	gputop_make_folders(gputop_common.output);
	if (stat(gputop_common.output, &status) == 0 && !S_ISDIR(status.st_mode))
		return gputop_fail(error, -ENOTDIR,
				   "with --keep, -o names a folder, and %s is a file",
				   gputop_common.output);
	/* `gputop save` prints the path, from a folder of its own. */
	if (access(gputop_common.output, W_OK | X_OK) < 0 ||
	    !(run->folder = realpath(gputop_common.output, NULL)))
		return gputop_fail(error, -errno, "cannot write into the folder %s: %s",
				   gputop_common.output, strerror(errno));

	settings.folder = run->folder;
	settings.max_files = settings.max_files ? settings.max_files : DEFAULT_MAX_FILES;
	settings.max_bytes = (int64_t)((max_mb > 0 ? max_mb : DEFAULT_MAX_MB) * BYTES_PER_MB);
	run->recorder = gputop_flight_open(live->session, &settings);
	return 0;
}

static void
check_crashes(struct flight_run *run, const struct gputop_live *live)
{
	int64_t now_ns = live->session->end_ns;
	struct gputop_trigger crash = { "crash", { now_ns - 1, now_ns }, "a crash" };

	if (live->crashes > run->crashes)
		gputop_flight_trigger(run->recorder, &crash, true);
	run->crashes = live->crashes;
}

static void
tick(void *state, struct gputop_live *live)
{
	struct flight_run *run = state;

	check_crashes(run, live);
	gputop_flight_step(run->recorder);
}

static int
take_save(void *state, struct gputop_live *live, const struct gputop_run_request *request,
	  struct gputop_error *reply)
{
	struct gputop_trigger trigger = { "save",
					  { request->time_ns, request->time_ns },
					  "gputop save" };

	(void)live;
	if (strcmp(request->verb, "save") != 0)
		return 0;

	const char *path =
		gputop_flight_trigger(((struct flight_run *)state)->recorder, &trigger, false);
	if (!path)
		return gputop_fail(reply, -ENOSPC,
				   "the flight recorder has reached its --max-files or --max-size");
	return gputop_fail(reply, 1, "%s", path);
}

static int
close_flight(void *state, struct gputop_live *live, struct gputop_error *error)
{
	struct flight_run *run = state;

	check_crashes(run, live);

	int files = gputop_flight_close(run->recorder, error);
	if (files == 0 && live->begun)
		gputop_log("nothing triggered the flight recorder, so it wrote nothing");
	free(run->folder);
	return files < 0 ? files : 0;
}

const struct gputop_service gputop_flight_service = {
	.state_bytes = sizeof(struct flight_run),
	.open = open_flight,
	.tick = tick,
	.request = take_save,
	.close = close_flight,
};

static int
run_save(const struct gputop_words *operands, struct gputop_error *error)
{
	if (operands->count)
		return gputop_fail(error, -EINVAL,
				   "save takes no argument: the recorder names its files");

	int result = gputop_request_send("save", "", error);
	if (result == 0)
		return gputop_fail(error, -ESRCH,
				   "no flight recorder is running; start one with: gputop record "
				   "--keep 30 -o DIR -- PROGRAM");
	return result < 0 ? result : 0;
}

const struct gputop_command gputop_save_command = {
	.name = "save",
	.usage = "",
	.summary = "have the flight recorder save its last seconds",
	.groups = (const struct gputop_option_group *const[]){ NULL },
	.run = run_save,
};
