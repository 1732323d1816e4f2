/* Where i915, xe, amdgpu and the devfreq drivers keep what hwmon has no name for. */
#include "query/device/drm/sensors.h"
#include "query/device/quirks.h"
#include "util/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct gputop_sensor requested_clock = {
	.kind = GPUTOP_READING_FREQUENCY,
	.scale = 1,
	.label = "requested",
	.description = "The clock that the driver asks for",
};

static const struct gputop_sensor idle_residency = {
	.kind = GPUTOP_READING_OTHER,
	.type = GPUTOP_SENSOR_RESIDENCY,
	.scale = 100 / 1e3, /* from ms in a second */
	.unit = "%",
	.maximum = 100,
	.label = "rc6",
	.description = "Share of the time spent powered down",
};

/* With an empty label, it is the graphics clock. */
static struct gputop_sensor *
add_clock(struct gputop_sensors *sensors, const char *label, const char *folder, const char *actual,
	  const char *top, double scale)
{
	struct gputop_sensor sensor = {
		.kind = GPUTOP_READING_FREQUENCY,
		.scale = scale,
		.main_rank = *label ? 0 : 2,
		.maximum = gputop_read_number("%s/%s", folder, top) * scale,
	};

	GPUTOP_PRINT(sensor.label, "%s", label);
	return gputop_sensors_add(sensors, sensor, folder, actual);
}

static void
visit_throttle_reason(const char *path, const char *name, void *data)
{
	struct gputop_sensor sensor = { .kind = GPUTOP_READING_THROTTLE, .scale = 100 };
	const char *reason = strstr(name, "reason_") + strlen("reason_");
	char folder[GPUTOP_PATH_BYTES];

	if (strcmp(reason, "status") == 0)
		return;
	GPUTOP_PRINT(sensor.label, "%s", reason);
	GPUTOP_PRINT(folder, "%.*s", (int)(strlen(path) - strlen(name) - 1), path);
	gputop_sensors_add(data, sensor, folder, name);
}

/* The first GT is the graphics one. The others are media GTs, or those of further tiles. */
static void
visit_i915_gt(const char *path, const char *name, void *data)
{
	if (strcmp(name, "gt0") != 0) {
		add_clock(data, name, path, "rps_act_freq_mhz", "rps_RP0_freq_mhz", 1);
		return;
	}
	gputop_visit_files(path, "throttle_reason_*", visit_throttle_reason, data);
	gputop_sensors_add(data, idle_residency, path, "rc6_residency_ms");
}

static void
find_i915(struct gputop_sensors *sensors, const char *card)
{
	char folder[GPUTOP_PATH_BYTES];

	/* intel_gt_sysfs_pm.c: the card's own files give the highest of its GTs, media included. */
	if (!add_clock(sensors, "", card, "gt/gt0/rps_act_freq_mhz", "gt/gt0/rps_RP0_freq_mhz", 1))
		add_clock(sensors, "", card, "gt_act_freq_mhz", "gt_RP0_freq_mhz", 1);
	if (!gputop_sensors_add(sensors, requested_clock, card, "gt/gt0/rps_cur_freq_mhz"))
		gputop_sensors_add(sensors, requested_clock, card, "gt_cur_freq_mhz");
	gputop_visit_files(GPUTOP_PRINT(folder, "%s/gt", card), "gt+([0-9])", visit_i915_gt,
			   sensors);
}

static void
visit_xe_gt(const char *path, const char *name, void *data)
{
	bool graphics = strcmp(name, "gt0") == 0;
	char folder[GPUTOP_PATH_BYTES];

	add_clock(data, graphics ? "" : name, path, "freq0/act_freq", "freq0/rp0_freq", 1);
	if (!graphics)
		return;
	gputop_sensors_add(data, requested_clock, path, "freq0/cur_freq");
	gputop_sensors_add(data, idle_residency, path, "gtidle/idle_residency_ms");
	gputop_visit_files(GPUTOP_PRINT(folder, "%s/freq0/throttle", path), "reason_*",
			   visit_throttle_reason, data);
}

static void
visit_xe_tile(const char *path, __attribute__((unused)) const char *name, void *data)
{
	gputop_visit_files(path, "gt+([0-9])", visit_xe_gt, data);
}

static void
visit_devfreq(const char *path, __attribute__((unused)) const char *name, void *data)
{
	add_clock(data, "", path, "cur_freq", "max_freq", 1e-6);
}

static void
find_devfreq(const char *device, __attribute__((unused)) const char *name, void *data)
{
	char folder[GPUTOP_PATH_BYTES];

	gputop_visit_files(GPUTOP_PRINT(folder, "%s/devfreq", device), "*", visit_devfreq, data);
}

/* From the kernel's drivers/accel/ivpu/ivpu_sysfs.c. */
static void
find_intel_npu(struct gputop_sensors *sensors, const char *device)
{
	gputop_sensors_add(sensors,
			   (struct gputop_sensor){ GPUTOP_READING_BUSY, GPUTOP_SENSOR_RESIDENCY,
						   .scale = 100 / 1e6, .main_rank = 1 },
			   device, "npu_busy_time_us");
	gputop_sensors_add(
		sensors,
		(struct gputop_sensor){ GPUTOP_READING_MEMORY_USED, .scale = 1, .main_rank = 1 },
		device, "npu_memory_utilization");
	add_clock(sensors, "", device, "npu_current_frequency_mhz", "npu_max_frequency_mhz", 1);
}

/* An APU's VRAM is a small reserved part of the RAM. Most buffers are in the rest, as GTT. */
static void
add_gtt_to_vram(struct gputop_sensors *sensors)
{
	for (size_t i = 0; i < sensors->count; i++) {
		struct gputop_sensor *sensor = &sensors->items[i];

		if (!strstr(sensor->path, "/mem_info_vram_") || sensor->added_file ||
		    *sensor->label)
			continue;
		struct gputop_sensor whole = *sensor;
		GPUTOP_PRINT(sensor->label, "vram");
		whole.main_rank++;
		whole.description = "Reserved VRAM and GTT together";
		whole.added_file = sensor->kind == GPUTOP_READING_MEMORY_USED
					   ? "mem_info_gtt_used"
					   : "mem_info_gtt_total";
		if (sensors->count < GPUTOP_MAX_SENSORS)
			sensors->items[sensors->count++] = whole;
	}
}

/* pp_dpm_sclk has a line such as "1: 2660Mhz *" for each level. */
static double
top_dpm_level(const char *device, const char *clock)
{
	char text[1024];
	double top = 0;

	gputop_read_text(text, sizeof(text), "%s/pp_dpm_%s", device, clock);
	for (const char *colon = text; (colon = strchr(colon, ':')); colon++)
		top = fmax(top, strtod(colon + 1, NULL));
	return top;
}

static void
find_amdgpu(struct gputop_sensors *sensors, const struct gputop_gpu *gpu)
{
	const char *device = gpu->sysfs;
	/* clang-format off */
	static const struct {
		const char *file;
		struct gputop_sensor sensor;
	} files[] = {
		{ "gpu_busy_percent", { .kind = GPUTOP_READING_BUSY, .scale = 1, .main_rank = 1 } },
		{ "mem_info_vram_total",
		  { .kind = GPUTOP_READING_MEMORY_TOTAL, .scale = 1, .main_rank = 1 } },
		{ "mem_info_vram_used",
		  { .kind = GPUTOP_READING_MEMORY_USED, .scale = 1, .main_rank = 1 } },
		{ "mem_info_gtt_total",
		  { .kind = GPUTOP_READING_MEMORY_TOTAL, .scale = 1, .label = "gtt",
		    .description = "System memory that the GPU can map" } },
		{ "mem_info_gtt_used",
		  { .kind = GPUTOP_READING_MEMORY_USED, .scale = 1, .label = "gtt",
		    .description = "System memory that the GPU has mapped" } },
		{ "mem_busy_percent",
		  { .kind = GPUTOP_READING_OTHER, .scale = 1, .label = "memory_busy", .unit = "%",
		    .maximum = 100, .description = "Load of the memory controller" } },
		{ "vcn_busy_percent",
		  { .kind = GPUTOP_READING_OTHER, .scale = 1, .label = "video_busy", .unit = "%",
		    .maximum = 100, .description = "Load of the video encoder and decoder" } },
	};
	/* clang-format on */

	for (size_t i = 0; i < sensors->count; i++)
		if (sensors->items[i].kind == GPUTOP_READING_FREQUENCY)
			sensors->items[i].maximum = top_dpm_level(device, sensors->items[i].label);
	for (size_t i = 0; i < GPUTOP_COUNT(files); i++)
		gputop_sensors_add(sensors, files[i].sensor, device, files[i].file);
	if (gpu->is_apu)
		add_gtt_to_vram(sensors);
}

void
gputop_sensors_find_driver(struct gputop_sensors *sensors, const struct gputop_gpu *gpu,
			   const char *sysroot)
{
	char folder[GPUTOP_PATH_BYTES];

	if (strcmp(gpu->driver, "i915") == 0)
		find_i915(sensors,
			  GPUTOP_PRINT(folder, "%s/sys/class/drm/card%d", sysroot, gpu->card));
	else if (strcmp(gpu->driver, "xe") == 0)
		gputop_visit_files(gpu->sysfs, "tile+([0-9])", visit_xe_tile, sensors);
	else if (strcmp(gpu->driver, "amdgpu") == 0)
		find_amdgpu(sensors, gpu);
	else if (strcmp(gpu->driver, "intel_vpu") == 0)
		find_intel_npu(sensors, gpu->sysfs);
	else if (gpu->quirks & GPUTOP_DRIVER_CLOCK_ELSEWHERE)
		gputop_visit_files(
			GPUTOP_PRINT(folder, "%s/sys/bus/platform/drivers/adreno", sysroot), "*",
			find_devfreq, sensors);
	else
		find_devfreq(gpu->sysfs, NULL, sensors);
}
