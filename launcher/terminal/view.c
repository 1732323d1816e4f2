/* gputop view */
#include "capture/load.h"
#include "launcher/files/files.h"
#include "launcher/remote/remote.h"
#include "launcher/terminal/display.h"
#include "launcher/terminal/terminal.h"
#include "model/format.h"

#define MAX_FILES 2

static void
quit(void *display, __attribute__((unused)) const char *why)
{
	gputop_display_close(display);
}

/* Ctrl-C and the like keep their default action, after the terminal is restored. */
static int
view_in_terminal(struct gputop_session *session, struct gputop_error *error)
{
	struct gputop_display display = { .quit = quit, .data = &display };
	uv_loop_t loop;
	int result;

	if (session->range.begin_ns > session->end_ns)
		return gputop_fail(error, -EINVAL,
				   "--from or --warmup leaves out the whole run, which took %s",
				   gputop_format_ns(session->end_ns - session->start_ns).text);
	result = uv_loop_init(&loop);
	if (result < 0)
		return gputop_fail(error, result, "cannot start an event loop: %s",
				   uv_strerror(result));
	result = gputop_display_open(&display, &loop, session, error);
	uv_run(&loop, UV_RUN_DEFAULT);
	uv_loop_close(&loop);
	return result;
}

static int
check_usage(const struct gputop_words *operands, struct gputop_error *error)
{
	const char *obstacle;

	if (operands->count == 0 || operands->count > (gputop_remote_requested() ? MAX_FILES : 1))
		return gputop_fail(error, -EINVAL,
				   "view takes one file, or with --remote two to compare");
	obstacle = gputop_remote_requested() ? NULL : gputop_terminal_obstacle();
	if (obstacle)
		return gputop_fail(error, -ENOTTY,
				   "cannot show the viewer, as %s. Try `gputop report FILE` or "
				   "`gputop view --remote FILE`",
				   obstacle);
	return 0;
}

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	struct gputop_load_options options;
	struct gputop_session *sessions[MAX_FILES];
	struct gputop_web_run runs[MAX_FILES];
	int result = check_usage(operands, error);
	size_t count = 0;

	if (result == 0)
		result = gputop_file_options(&options, error);
	for (; result == 0 && count < operands->count && count < MAX_FILES; count++) {
		sessions[count] = gputop_session_new(&gputop_retain_all);
		runs[count] = (struct gputop_web_run){ sessions[count], operands->items[count] };
		result = gputop_load(sessions[count], operands->items[count], &options, error);
	}
	if (result == 0 && count > 0)
		result = gputop_remote_requested() ? gputop_remote_view(runs, count, error)
						   : view_in_terminal(sessions[0], error);
	while (count > 0)
		gputop_session_free(sessions[--count]);
	return result;
}

const struct gputop_command gputop_view_command = {
	.name = "view",
	.usage = "[--remote] FILE",
	.summary = "explore a capture or a log",
	.groups = (const struct gputop_option_group *const[]){ &gputop_warmup_option,
							       &gputop_range_options,
							       &gputop_remote_options, NULL },
	.run = run,
};
