#include "launcher/cpu/cpu.h"
#include "launcher/cpu/settings.h"
#include "model/cpu/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MIN_INTERVAL_MS 0.05
#define MAX_INTERVAL_MS 100.0

struct gputop_cpu_settings gputop_cpu_settings = { .interval_ns = GPUTOP_NS_PER_MS };

bool
gputop_cpu_requested(void)
{
	return gputop_cpu_settings.enabled;
}

int
gputop_cpu_check_servers(struct gputop_error *error)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	if (gputop_cpu_settings.debuginfod && !(servers && *servers))
		return gputop_fail(error, -EINVAL,
				   "--debuginfod needs the servers' addresses in DEBUGINFOD_URLS");
	return 0;
}

void
gputop_cpu_limit_servers(void)
{
	/* libdw has no other switch for it: see debuginfod-client-config(7). */
	if (!gputop_cpu_settings.debuginfod)
		unsetenv("DEBUGINFOD_URLS");
}

static int
parse_interval(const char *text, void *target, struct gputop_error *error)
{
	struct gputop_cpu_settings *settings = target;
	double milliseconds;

	if (gputop_option_number(text, &milliseconds, error) < 0 ||
	    milliseconds < MIN_INTERVAL_MS || milliseconds > MAX_INTERVAL_MS)
		return gputop_fail(error, -EINVAL, "'%s' is not from %g to %g milliseconds", text,
				   MIN_INTERVAL_MS, MAX_INTERVAL_MS);
	settings->interval_ns = llround(milliseconds * 1000) * GPUTOP_NS_PER_US;
	settings->enabled = true;
	return 0;
}

static int
parse_method(const char *text, void *target, struct gputop_error *error)
{
	struct gputop_cpu_settings *settings = target;

	for (enum gputop_cpu_method method = 0; method < GPUTOP_CPU_METHOD_COUNT; method++) {
		if (!strcmp(text, method ? gputop_cpu_method_names[method] : "auto")) {
			settings->method = method;
			settings->enabled = true;
			return 0;
		}
	}
	return gputop_fail(error, -EINVAL, "'%s' is not auto, perf or timer", text);
}

const struct gputop_option_group gputop_cpu_options = {
	"CPU profiling",
	(const struct gputop_option[]){
		{ "cpu", 0, NULL, "sample CPU stacks and collect ITT tasks", gputop_option_switch,
		  &gputop_cpu_settings.enabled },
		{ "cpu-interval", 0, "MS",
		  "the CPU time between samples (default 1); implies --cpu", parse_interval,
		  &gputop_cpu_settings },
		{ "cpu-method", 0, "auto|perf|timer",
		  "perf events, or timers inside the program; implies --cpu", parse_method,
		  &gputop_cpu_settings },
		{ "debuginfod", 0, NULL, "fetch missing symbols from $DEBUGINFOD_URLS",
		  gputop_option_switch, &gputop_cpu_settings.debuginfod },
		{ NULL },
	},
};

static int
parse_grouping(const char *text, void *target, struct gputop_error *error)
{
	struct gputop_cpu_request *request = target;

	for (enum gputop_cpu_grouping i = 0; i < GPUTOP_CPU_GROUPING_COUNT; i++) {
		if (!strcmp(text, gputop_cpu_grouping_names[i])) {
			request->options.grouping = i;
			request->tree = true;
			return 0;
		}
	}
	return gputop_fail(error, -EINVAL, "'%s' is not function, module, thread, task or line",
			   text);
}

static int
parse_direction(const char *text, void *target, struct gputop_error *error)
{
	struct gputop_cpu_request *request = target;

	request->options.top_down = !strcmp(text, "top-down");
	request->tree = true;
	if (!request->options.top_down && strcmp(text, "bottom-up") != 0)
		return gputop_fail(error, -EINVAL, "'%s' is not bottom-up or top-down", text);
	return 0;
}

const struct gputop_option_group gputop_cpu_report_options = {
	"CPU hotspots",
	(const struct gputop_option[]){
		{ "tree", 0, "bottom-up|top-down", "show a call tree, with callers or with callees",
		  parse_direction, &gputop_cpu_request },
		{ "group-by", 0, "WHAT", "group the tree by function, module, thread, task or line",
		  parse_grouping, &gputop_cpu_request },
		{ "slow-frames", 0, NULL, "count only the samples taken during hitches",
		  gputop_option_switch, &gputop_cpu_request.slow_frames },
		{ NULL },
	},
};
