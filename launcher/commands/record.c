/* gputop record -o FILE [OPTIONS] [-- PROGRAM [ARG...]] */
#include "launcher/commands/commands.h"
#include "launcher/commands/run_options.h"
#include "launcher/cpu/cpu.h"
#include "launcher/device/device.h"
#include "launcher/doctor/driver_query.h"
#include "launcher/files/files.h"
#include "launcher/flight/flight.h"
#include "launcher/live/feeds.h"
#include "launcher/live/listener.h"
#include "launcher/live/outcome.h"
#include "launcher/program/interception.h"
#include "launcher/screen/overlay.h"

#include <errno.h>

static int
run(const struct gputop_words *operands, struct gputop_error *error)
{
	bool is_flight = gputop_flight_requested();
	const struct gputop_service *const services[] = {
		&gputop_run_options_service,
		&gputop_interception_service,
		GPUTOP_MEASURING_SERVICES,
		is_flight ? &gputop_flight_service : &gputop_recorder_service,
		NULL,
	};
	struct gputop_live live;

	if (gputop_run_options_lists_counters())
		return gputop_driver_query_list_counters(operands->items, error);
	if (gputop_run_options_is_dry_run())
		return gputop_outcome_environment(services, (struct gputop_environment){ 0 },
						  error);
	if (!gputop_common.output)
		return gputop_fail(error, -EINVAL,
				   is_flight ? "record --keep needs a folder to write into: -o DIR"
					     : "record needs a file to write: -o FILE");

	gputop_live_init(&live, operands->items);
	int status = gputop_live_run(&live, services, error);
	gputop_outcome_recorded(&live, is_flight ? NULL : gputop_common.output);
	gputop_session_free(live.session);
	return status;
}

const struct gputop_command gputop_record_command = {
	.name = "record",
	.usage = "-o FILE [OPTIONS] [-- PROGRAM [ARG...]]",
	.summary = "record a program, or the GPUs and what connects",
	.groups =
		(const struct gputop_option_group *const[]){
			&gputop_probe_options,
			&gputop_limit_options,
			&gputop_overlay_options,
			&gputop_flight_options,
			&gputop_cpu_options,
			&gputop_device_options,
			&gputop_interception_options,
			&gputop_output_option,
			&gputop_dry_run_option,
			&gputop_warmup_option,
			NULL,
		},
	.runs_program = true,
	.run = run,
};
