#include "query/device/quirks.h"

#include "query/device/files.h"
#include "util/clock.h"

#include <fnmatch.h>
#include <string.h>

/* Every row that matches counts. Paths are under Linux's drivers/gpu/drm. */
static const struct driver_quirk {
	const char *drivers; /* a pattern */
	unsigned quirks;
	const char *consequence; /* NULL if gputop makes up for it whole */
	bool on_apus_only;
} rows[] = {
	/* Their drm_driver has DRIVER_RENDER, for buffers or a 2D unit and not for a GPU. */
	{ "@(vgem|exynos-drm|omapdrm|loongson)", GPUTOP_DRIVER_NO_GPU },
	/* msm/msm_drv.c: with separate_gpu_kms, this is the display half. */
	{ "msm-kms", GPUTOP_DRIVER_NO_GPU },
	/* Their pm_runtime_set_autosuspend_delay() is 50 to 200 ms, as in panfrost/panfrost_drv.c.
	 */
	{ "@(panfrost|panthor|v3d|lima|etnaviv|powervr|adreno|intel_vpu)", GPUTOP_DRIVER_NAPS,
	  "It powers down between bursts of work, so it is never shown as asleep." },
	/* Documentation/ABI/testing/sysfs-driver-panfrost-profiling and -panthor-profiling. */
	{ "pan@(frost|thor)", GPUTOP_DRIVER_NEEDS_PROFILING,
	  "Load is known only while the driver's profiling is on." },
	/* msm/msm_gpu_devfreq.c adds the clock to the GPU's device, and the node is the display's.
	 */
	{ "@(msm*|mdp4)", GPUTOP_DRIVER_CLOCK_ELSEWHERE },
	/* xe/xe_drm_client.c takes a runtime PM reference to read the engines' timestamps. */
	{ "xe", GPUTOP_DRIVER_FDINFO_WAKES, "While it sleeps, its processes have no figures." },
	/* Documentation/ABI/testing/sysfs-driver-intel-xe-hwmon: _max is PL1, and _cap is PL2. */
	{ "xe", GPUTOP_DRIVER_CAP_IS_BURST,
	  "The power limit is the sustained one; bursts can pass it." },
	/* compute-runtime's readClientInfoFromFdInfo() walks every process's descriptors. */
	{ "xe", GPUTOP_DRIVER_SLOW_SYSMAN_PROCESSES },
	/* amd/amdgpu/amdgpu_fdinfo.c prints vram on every chip; amd/pm/amdgpu_pm.c on power1_*. */
	{ "amdgpu", 0,
	  "On an APU, memory is the reserved VRAM plus the system memory that the GPU maps (GTT), "
	  "and power includes the CPU.",
	  true },
};

static bool
applies(const struct driver_quirk *row, const char *driver)
{
	return fnmatch(row->drivers, driver, FNM_EXTMATCH) == 0;
}

unsigned
gputop_driver_quirks(const char *driver)
{
	unsigned quirks = 0;

	for (size_t i = 0; i < GPUTOP_COUNT(rows); i++)
		if (applies(&rows[i], driver))
			quirks |= rows[i].quirks;
	return quirks;
}

void
gputop_driver_report_consequences(const struct gputop_gpu *gpu, struct gputop_report *report)
{
	char text[GPUTOP_DEVICE_TEXT_BYTES] = "";

	for (size_t i = 0; i < GPUTOP_COUNT(rows); i++) {
		size_t length = strlen(text);

		if (rows[i].consequence && applies(&rows[i], gpu->driver) &&
		    (gpu->is_apu || !rows[i].on_apus_only))
			gputop_print_into(text + length, sizeof(text) - length, "%s%s",
					  length ? " " : "", rows[i].consequence);
	}
	gputop_report_info(report, "note", "%s", text);
}
