#include "launcher/commands/run_options.h"

#include "launcher/cpu/cpu.h"
#include "launcher/remote/remote.h"
#include "model/text.h"
#include "protocol/variables.h"
#include "util/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The probe's options. Each is a variable in the program, whose value for a switch is "1". */
enum {
	DETAIL,
	COUNTERS,
	FRAME,
	SHADER_SOURCE,
	DEBUG_CONTEXT,
	SCISSOR_TEST,
	SETTING_COUNT
};

static const char *const variables[SETTING_COUNT] = {
	[DETAIL] = GPUTOP_ENV_DETAIL,
	[COUNTERS] = GPUTOP_ENV_COUNTERS,
	[FRAME] = GPUTOP_ENV_FRAME,
	[SHADER_SOURCE] = GPUTOP_ENV_SHADER_SOURCE,
	[DEBUG_CONTEXT] = GPUTOP_ENV_DEBUG_CONTEXT,
	[SCISSOR_TEST] = GPUTOP_ENV_SCISSOR_TEST,
};

static struct {
	const char *settings[SETTING_COUNT];
	bool dry_run;
	int64_t frames, duration_ns, wait_ns;
} options;

static int
parse_switch(const char *text, void *target, struct gputop_error *error)
{
	(void)text, (void)error;
	*(const char **)target = "1";
	return 0;
}

static int
parse_detail(const char *text, void *target, struct gputop_error *error)
{
	*(const char **)target = text;
	if (!strcmp(text, "light") || !strcmp(text, "auto") || !strcmp(text, "full"))
		return 0;
	return gputop_fail(error, -EINVAL, "expected light, auto or full, not '%s'", text);
}

static int
parse_boundary(const char *text, void *target, struct gputop_error *error)
{
	static const char *const names[] = { "auto", "swap", "finish", "flush", "readpixels" };
	static const char group[] = "group:";

	*(const char **)target = text;
	for (size_t i = 0; i < GPUTOP_COUNT(names); i++) {
		if (!strcmp(text, names[i]))
			return 0;
	}
	if (!strncmp(text, group, strlen(group)) && text[strlen(group)])
		return 0;
	return gputop_fail(error, -EINVAL,
			   "expected auto, swap, finish, flush, readpixels or group:NAME, not '%s'",
			   text);
}

static int
parse_duration(const char *text, void *target, struct gputop_error *error)
{
	int result = gputop_option_seconds(text, target, error);

	return result < 0 || *(int64_t *)target > 0
		       ? result
		       : gputop_fail(error, -EINVAL, "expected over 0 seconds, not '%s'", text);
}

const struct gputop_option_group gputop_probe_options = {
	"What to measure",
	(const struct gputop_option[]){
		[DETAIL] = { "detail", 0, "LEVEL",
			     "light: frames and GPU time; auto (default): all that fits in 1% of a "
			     "frame; full: everything, in every frame",
			     parse_detail, &options.settings[DETAIL] },
		[COUNTERS] = { "counters", 0, "SET",
			       "collect a per-frame counter set: auto, pipeline, or a unique part "
			       "of a set's "
			       "name; list shows them",
			       gputop_option_text, &options.settings[COUNTERS] },
		[FRAME] = { "frame", 0, "CALL",
			    "what ends a frame: auto (default), swap, finish, flush, readpixels or "
			    "group:NAME",
			    parse_boundary, &options.settings[FRAME] },
		[SHADER_SOURCE] = { "shader-source", 0, NULL,
				    "keep the shaders' source in the capture", parse_switch,
				    &options.settings[SHADER_SOURCE] },
		[DEBUG_CONTEXT] = { "debug-context", 0, NULL,
				    "collect the driver's performance warnings", parse_switch,
				    &options.settings[DEBUG_CONTEXT] },
		[SCISSOR_TEST] = { "enable-gl-scissor-test", 0, NULL,
				   "an experiment: draw only 1x1 pixels, to see what the pixels "
				   "cost",
				   parse_switch, &options.settings[SCISSOR_TEST] },
		{ 0 },
	},
};

const struct gputop_option_group gputop_limit_options = {
	"When to stop",
	(const struct gputop_option[]){
		{ "frames", 0, "N", "stop after N frames", gputop_option_count, &options.frames },
		{ "duration", 0, "S", "stop after S seconds", parse_duration,
		  &options.duration_ns },
		{ "wait", 0, "S",
		  "after the program and its last frame, wait S seconds for any process that it "
		  "left",
		  gputop_option_seconds, &options.wait_ns },
		{ 0 },
	},
};

const struct gputop_option_group gputop_dry_run_option = {
	.options =
		(const struct gputop_option[]){
			{ "dry-run", 0, NULL,
			  "print the variables that would be set, and run nothing",
			  gputop_option_switch, &options.dry_run },
			{ 0 },
		},
};

bool
gputop_run_options_is_dry_run(void)
{
	return options.dry_run;
}

int64_t
gputop_run_options_duration_ns(void)
{
	return options.duration_ns;
}

bool
gputop_run_options_lists_counters(void)
{
	return options.settings[COUNTERS] && !strcmp(options.settings[COUNTERS], "list");
}

static int
add_probe_variables(struct gputop_environment *environment, struct gputop_error *error)
{
	(void)error;
	gputop_environment_set(environment, GPUTOP_ENV_MODE,
			       gputop_remote_requested() ? "remote" : "ncurses");
	for (size_t i = 0; i < SETTING_COUNT; i++) {
		if (options.settings[i] && !(i == COUNTERS && gputop_run_options_lists_counters()))
			gputop_environment_set(environment, variables[i], options.settings[i]);
	}
	return 0;
}

/* Records the options that affect the measurement; the program also inherits them as variables. */
static void
describe_options(struct gputop_session *session)
{
	char *text = gputop_strdup(gputop_cpu_requested() ? "--cpu" : "");

	for (size_t i = 0; i < SETTING_COUNT; i++) {
		const struct gputop_option *option = &gputop_probe_options.options[i];
		const char *value =
			options.settings[i] ? options.settings[i] : getenv(variables[i]);

		if (!value || !*value || !strcmp(value, "0"))
			continue;

		char *word = gputop_text_shell_word(value), *before = text;
		text = gputop_format("%s%s--%s%s%s", before, *before ? " " : "", option->name,
				     option->argument ? " " : "", option->argument ? word : "");
		free(before);
		free(word);
	}
	gputop_session_set(session, GPUTOP_RUN_OPTIONS, text);
	free(text);
}

static int
apply_to_run(__attribute__((unused)) void *state, struct gputop_live *live,
	     struct gputop_error *error)
{
	int64_t warmup_ns = gputop_common.warmup_ns;

	if (options.duration_ns && warmup_ns >= options.duration_ns)
		return gputop_fail(
			error, -EINVAL,
			"--warmup would leave out the whole run: --duration includes it");
	for (size_t i = 0; i < SETTING_COUNT && !live->program; i++) {
		if (options.settings[i])
			return gputop_fail(error, -EINVAL,
					   "--%s needs a program to run; for one that you start "
					   "yourself, give it to `gputop env`",
					   gputop_probe_options.options[i].name);
	}
	if (!live->frame_limit)
		live->frame_limit = options.frames;
	if (!live->duration_ns)
		live->duration_ns = options.duration_ns;
	live->wait_ns = options.wait_ns;
	if (live->program)
		describe_options(live->session);

	if (warmup_ns > 0) {
		char *text = gputop_format("%" PRId64, warmup_ns);

		gputop_session_set(live->session, GPUTOP_RUN_WARMUP_NS, text);
		live->session->range.begin_ns = live->session->start_ns + warmup_ns;
		free(text);
	}
	return 0;
}

const struct gputop_service gputop_run_options_service = {
	.environment = add_probe_variables,
	.open = apply_to_run,
};
