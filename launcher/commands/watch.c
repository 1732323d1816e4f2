/* gputop [OPTIONS] [PROGRAM [ARG...]] */
#include "launcher/commands/commands.h"
#include "launcher/commands/run_options.h"
#include "launcher/cpu/cpu.h"
#include "launcher/device/device.h"
#include "launcher/doctor/driver_query.h"
#include "launcher/files/files.h"
#include "launcher/live/feeds.h"
#include "launcher/live/listener.h"
#include "launcher/live/outcome.h"
#include "launcher/program/interception.h"
#include "launcher/program/process.h"
#include "launcher/remote/remote.h"
#include "launcher/screen/overlay.h"
#include "launcher/terminal/terminal.h"

#include <unistd.h>

/* A server that a probe started ends with that probe's program, and has nobody to report to. */
static void
follow_starter(__attribute__((unused)) void *state, struct gputop_live *live)
{
	if (gputop_remote_for_pid() && !gputop_process_is_alive(gputop_remote_for_pid()) &&
	    !gputop_remote_has_pages(live))
		gputop_live_stop(live, "ended");
}

static const struct gputop_service starter_service = { .tick = follow_starter };

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	bool has_terminal = !gputop_remote_requested() && !gputop_terminal_obstacle();
	bool has_program = operands->count > 0;
	const struct gputop_service *const services[] = {
		&gputop_run_options_service,
		&gputop_interception_service,
		GPUTOP_MEASURING_SERVICES,
		gputop_common.output ? &gputop_recorder_service : &gputop_no_service,
		&gputop_remote_service,
		&starter_service,
		has_terminal ? &gputop_terminal_service : &gputop_no_service,
		NULL,
	};
	struct gputop_live live;

	if (gputop_run_options_lists_counters())
		return gputop_driver_query_list_counters(operands->items, error);
	if (gputop_run_options_is_dry_run())
		return gputop_outcome_environment(services, (struct gputop_environment){ 0 },
						  error);
	if (gputop_device_prints(has_program,
				 has_terminal || gputop_remote_requested() || gputop_common.output))
		return gputop_device_print(has_program, error);

	gputop_live_init(&live, operands->items);
	/* Standard output holds the JSON alone. */
	if (gputop_common.json)
		live.program_streams[STDOUT_FILENO] = STDERR_FILENO;
	int status = gputop_live_run(&live, services, error);
	if (!gputop_remote_for_pid() &&
	    (has_program || live.session->context_count || live.duration_ns))
		gputop_outcome_report(&live);
	gputop_remote_linger();
	gputop_session_free(live.session);
	return status;
}

const struct gputop_command gputop_watch_command = {
	.usage = "[OPTIONS] [PROGRAM [ARG...]]",
	.summary =
		"Runs an OpenGL or Vulkan program and shows where its frames' time goes, with a\n"
		"report at the end. With no program, shows the GPUs, their processes, and any\n"
		"program started with the variables from `gputop env`.",
	.groups =
		(const struct gputop_option_group *const[]){
			&gputop_probe_options,
			&gputop_limit_options,
			&gputop_overlay_options,
			&gputop_cpu_options,
			&gputop_device_options,
			&gputop_device_print_options,
			&gputop_remote_options,
			&gputop_interception_options,
			&gputop_dry_run_option,
			&gputop_warmup_option,
			&gputop_output_option,
			&gputop_json_option,
			NULL,
		},
	.runs_program = true,
	.run = run,
};
