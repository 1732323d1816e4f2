/* Level Zero Sysman as a back end of the sampler. */
#include "query/device/intel/intel.h"
#include "query/device/intel/sysman/sysman.h"
#include "query/device/quirks.h"

#include <errno.h>
#include <stdlib.h>

static const struct gputop_sysman_family *const families[] = {
	&gputop_sysman_memories,      &gputop_sysman_engines,  &gputop_sysman_frequencies,
	&gputop_sysman_power_domains, &gputop_sysman_supplies, &gputop_sysman_temperatures,
	&gputop_sysman_fans,
};

struct sysman_device {
	void *handle;
	struct gputop_sysman_identity identity;
	struct gputop_sysman_components components[GPUTOP_COUNT(families)];
	struct gputop_sysman_processes processes;
	bool introduced;
};

struct sysman {
	size_t count;
	struct sysman_device devices[GPUTOP_MAX_DEVICES];
};

static int
open_sysman(const struct gputop_machine *machine, void **state, struct gputop_problem *problem)
{
	struct gputop_ze_handles handles = { 0 };
	int status = gputop_ze_start(&handles, problem);

	if (status < 0)
		return status;
	struct sysman *sysman = calloc(1, sizeof(*sysman));
	if (!sysman)
		return gputop_problem_set(problem, -ENOMEM, "Out of memory.");

	for (size_t i = 0; i < handles.count && sysman->count < GPUTOP_MAX_DEVICES; i++) {
		struct sysman_device *device = &sysman->devices[sysman->count];

		device->handle = handles.items[i];
		for (size_t family = 0; family < GPUTOP_COUNT(families); family++)
			device->components[family] =
				(struct gputop_sysman_components){ families[family],
								   ZE_RESULT_NOT_READY };
		sysman->count += gputop_sysman_identify(&device->identity, device->handle, i,
							handles.count, machine);
	}
	*state = sysman;
	return 0;
}

/* False: the GPU is lost. */
static bool
measure(struct sysman_device *device, const struct gputop_gpu *gpu)
{
	for (size_t i = 0; i < GPUTOP_COUNT(families); i++) {
		if (!gputop_sysman_measure(&device->components[i], device->handle))
			return false;
	}
	if (gpu && gpu->quirks & GPUTOP_DRIVER_SLOW_SYSMAN_PROCESSES)
		return true;
	return gputop_sysman_list_processes(&device->processes, device->handle);
}

static void
interrupt(struct sysman_device *device)
{
	for (size_t i = 0; i < GPUTOP_COUNT(families); i++)
		gputop_sysman_interrupt(&device->components[i]);
}

static void
sample_device(struct sysman_device *device, const struct gputop_machine *machine,
	      struct gputop_report *report)
{
	bool present = measure(device, gputop_machine_find(machine, device->identity.key));

	gputop_report_device(report, device->identity.key,
			     present ? GPUTOP_DEVICE_ACTIVE : GPUTOP_DEVICE_LOST);
	if (!device->introduced)
		gputop_sysman_report_identity(&device->identity, report);
	if (!present) {
		interrupt(device);
		return;
	}
	for (size_t i = 0; i < GPUTOP_COUNT(families); i++) {
		if (!device->introduced)
			gputop_sysman_report_labels(&device->components[i], report);
		families[i]->report(&device->components[i], report);
	}
	gputop_sysman_report_processes(&device->processes, report);
	device->introduced = true;
}

static void
sample(void *state, const struct gputop_machine *machine, struct gputop_report *report)
{
	struct sysman *sysman = state;

	for (size_t i = 0; i < sysman->count; i++) {
		struct sysman_device *device = &sysman->devices[i];

		if (gputop_machine_may_touch(machine, device->identity.key))
			sample_device(device, machine, report);
		else
			interrupt(device);
	}
}

/* Level Zero has no call that ends it, so the loader stays. */
static void
close_sysman(void *state)
{
	struct sysman *sysman = state;

	for (size_t i = 0; i < sysman->count; i++) {
		for (size_t family = 0; family < GPUTOP_COUNT(families); family++)
			free(sysman->devices[i].components[family].items);
		free(sysman->devices[i].processes.items);
	}
	free(sysman);
}

const struct gputop_backend gputop_level_zero_backend = {
	.name = "Level Zero",
	.rank = 40,
	.process_rank = 10,
	.vendor_id = GPUTOP_VENDOR_INTEL,
	.open = open_sysman,
	.sample = sample,
	.close = close_sysman,
};
