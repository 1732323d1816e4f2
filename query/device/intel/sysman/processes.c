/* The processes that use a GPU. fdinfo knows more, so this counts only where it is silent. */
#include "query/device/intel/sysman/sysman.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define SPARE_PROCESSES 16
#define ATTEMPTS 4

/* By bit of zes_engine_type_flags_t. */
static const char *const engine_names[] = { "other", "compute", "3d", "video", "copy", "render" };

static ze_result_t
fill(struct gputop_sysman_processes *processes, void *device, uint32_t *count)
{
	uint32_t room = MIN(*count, GPUTOP_MAX_DEVICE_PROCESSES) + SPARE_PROCESSES;

	free(processes->items);
	processes->items = calloc(room, sizeof(*processes->items));
	if (!processes->items)
		return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	for (uint32_t i = 0; i < room; i++)
		processes->items[i].stype = ZES_STRUCTURE_TYPE_PROCESS_STATE;

	*count = room;
	ze_result_t result = gputop_ze.zesDeviceProcessesGetState(device, count, processes->items);
	if (result == ZE_RESULT_SUCCESS)
		processes->count = MIN(*count, room);
	return result;
}

bool
gputop_sysman_list_processes(struct gputop_sysman_processes *processes, void *device)
{
	uint32_t count = 0;
	ze_result_t result = gputop_ze.zesDeviceProcessesGetState(device, &count, NULL);

	processes->count = 0;
	if (result == ZE_RESULT_SUCCESS && count > 0) {
		/* If more have started since, the call fails and gives the new count. */
		result = ZE_RESULT_ERROR_INVALID_SIZE;
		for (int i = 0; i < ATTEMPTS && result == ZE_RESULT_ERROR_INVALID_SIZE; i++)
			result = fill(processes, device, &count);
	}
	return result != ZE_RESULT_ERROR_DEVICE_LOST;
}

void
gputop_sysman_report_processes(const struct gputop_sysman_processes *processes,
			       struct gputop_report *report)
{
	for (uint32_t i = 0; i < processes->count; i++) {
		const zes_process_state_t *process = &processes->items[i];
		char engines[64] = "";
		size_t length = 0;

		if (process->processId == (uint32_t)getpid())
			continue;
		for (size_t bit = 0; bit < GPUTOP_COUNT(engine_names); bit++) {
			if (process->engines >> bit & 1)
				length += (size_t)snprintf(engines + length,
							   sizeof(engines) - length, "%s%s",
							   length ? "," : "", engine_names[bit]);
		}

		struct gputop_process_use use = {
			.pid = (int32_t)process->processId,
			.busy_pct = NAN,
			.memory_bytes = (double)process->memSize,
			.shared_bytes = (double)process->sharedSize,
			.engines = engines,
		};
		gputop_report_process(report, &use);
	}
}
