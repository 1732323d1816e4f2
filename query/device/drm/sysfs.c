/* The sysfs back end: one GPU's sensors. */
#include "query/device/drm/amd_throttle.h"
#include "query/device/drm/drm.h"
#include "query/device/drm/sensors.h"
#include "query/device/drm/vram.h"
#include "util/clock.h"
#include "util/memory.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct sysfs {
	struct gputop_sensors sensors;
	struct gputop_amd_throttle amd_throttle;
	int node; /* or a negative errno */
	bool described;
};

static int
open_sysfs(const struct gputop_machine *machine, void **state,
	   __attribute__((unused)) struct gputop_problem *problem)
{
	struct sysfs *sysfs = gputop_alloc(1, sizeof(*sysfs));

	gputop_sensors_find_hwmon(&sysfs->sensors, machine->gpus);
	gputop_sensors_find_driver(&sysfs->sensors, machine->gpus, machine->sysroot);
	gputop_sensors_find_rapl(&sysfs->sensors, machine->gpus, machine->sysroot);
	sysfs->node = *machine->sysroot ? -EXDEV : gputop_vram_open(machine->gpus);
	*state = sysfs;
	return 0;
}

static void
describe(const struct gputop_gpu *gpu, struct gputop_report *report)
{
	static const struct {
		const char *key, *file;
	} facts[] = {
		{ "revision", "revision" },
		{ "serial_number", "serial_number" },
		{ "board_number", "product_number" },
		{ "vbios_version", "vbios_version" },
		{ "memory_vendor", "mem_info_vram_vendor" },
	};
	char text[128];
	double width = gputop_read_number("%s/max_link_width", gpu->sysfs);

	for (size_t i = 0; i < GPUTOP_COUNT(facts); i++) {
		gputop_read_text(text, sizeof(text), "%s/%s", gpu->sysfs, facts[i].file);
		gputop_report_info(report, facts[i].key, "%s", text);
	}
	/* An Arc card's GPU sits behind a bridge of its own, and always claims one lane. */
	if (width > 1 && width <= 32 &&
	    gputop_read_text(text, sizeof(text), "%s/max_link_speed", gpu->sysfs) > 0)
		gputop_report_info(report, "pci_link", "%s x%.0f", text, width);
}

static void
explain_vram(const struct gputop_gpu *gpu, int result, struct gputop_problem *problem)
{
	if (result == 0)
		gputop_problem_set(problem, 0,
				   "This GPU has no memory of its own: it uses the "
				   "system's.");
	else if (result == -EXDEV || result == -ENOTTY)
		gputop_problem_set(
			problem, 0, "The %s driver has no memory size in sysfs.%s", gpu->driver,
			result == -EXDEV ? " Without --sysroot, gputop can ask the device." : "");
	else if (result == -ENOSYS)
		gputop_problem_set(problem, 0,
				   "gputop was built without libdrm. Install its "
				   "headers and build again.");
	else
		gputop_problem_set(problem, 0, "Cannot query /dev/dri/renderD%d: %s. %s",
				   gpu->render, strerror(-result),
				   result == -EACCES ? "Join the render group."
						     : "The kernel's log (dmesg) may say why.");
}

static void
report_vram(const struct sysfs *sysfs, const struct gputop_gpu *gpu, struct gputop_report *report)
{
	struct gputop_vram vram = { 0 };
	struct gputop_problem problem;
	int result = sysfs->node < 0 ? sysfs->node : gputop_vram_query(gpu, sysfs->node, &vram);
	struct gputop_reading total = { GPUTOP_READING_MEMORY_TOTAL, .value = NAN,
					.problem = problem.text };
	struct gputop_reading used = total;

	if (result == -ENODEV && sysfs->node >= 0)
		gputop_report_device(report, gpu->key, GPUTOP_DEVICE_LOST);
	explain_vram(gpu, result, &problem);
	used.kind = GPUTOP_READING_MEMORY_USED;
	if (result == 0 && vram.total_bytes > 0) {
		total.value = vram.total_bytes;
		used.value = vram.used_bytes > 0 ? vram.used_bytes : NAN;
		used.problem = GPUTOP_HIDDEN_MEMORY;
	}
	gputop_report_reading(report, &total);
	gputop_report_reading(report, &used);
}

static void
sample_sysfs(void *state, const struct gputop_machine *machine, struct gputop_report *report)
{
	const struct gputop_gpu *gpu = machine->gpus;
	struct sysfs *sysfs = state;

	gputop_report_device(report, gpu->key, GPUTOP_DEVICE_ACTIVE);
	if (!sysfs->described)
		describe(gpu, report);
	sysfs->described = true;
	if (!(gputop_sensors_report(&sysfs->sensors, report) & 1U << GPUTOP_READING_MEMORY_TOTAL))
		report_vram(sysfs, gpu, report);
	if (strcmp(gpu->driver, "amdgpu") == 0)
		gputop_amd_throttle_report(&sysfs->amd_throttle, gpu, report);
}

static void
close_sysfs(void *state)
{
	struct sysfs *sysfs = state;

	if (sysfs->node >= 0)
		close(sysfs->node);
	free(sysfs);
}

const struct gputop_backend gputop_sysfs_backend = {
	.name = "sysfs",
	.rank = 30,
	.per_gpu = true,
	.reads_files = true,
	.open = open_sysfs,
	.sample = sample_sysfs,
	.close = close_sysfs,
};
