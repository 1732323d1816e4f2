/* An NVIDIA GPU's sensors. Each call can fail by itself. */
#include "query/device/nvml/gpu.h"
#include "util/clock.h"

#include <math.h>

/* A labelled reading that the GPU simply lacks is left out. A main one says why it is missing. */
static void
report_result(struct gputop_report *report, int result, struct gputop_reading reading)
{
	if (result == NVML_NOT_SUPPORTED && reading.label)
		return;
	if (result != NVML_OK)
		reading.value = NAN;
	reading.problem = gputop_nvml_explain(result);
	gputop_report_reading(report, &reading);
}

static void
report_load(struct nvml_device *device, int load_result, struct nvml_utilization load,
	    struct gputop_report *report)
{
	unsigned percent = 0, period_us;
	int result = NVML(DeviceGetEncoderUtilization, device, &percent, &period_us);

	report_result(report, load_result,
		      (struct gputop_reading){ GPUTOP_READING_BUSY, NULL, load.gpu });
	report_result(report, load_result,
		      (struct gputop_reading){ GPUTOP_READING_BUSY, "graphics", load.gpu,
					       .description = "Share of the time with graphics or "
							      "compute work running" });
	report_result(report, result,
		      (struct gputop_reading){ GPUTOP_READING_BUSY, "encode", percent });
	result = NVML(DeviceGetDecoderUtilization, device, &percent, &period_us);
	report_result(report, result,
		      (struct gputop_reading){ GPUTOP_READING_BUSY, "decode", percent });
	report_result(report, load_result,
		      (struct gputop_reading){ GPUTOP_READING_OTHER, "memory_busy", load.memory,
					       .maximum = 100, .unit = "%",
					       .description = "Load of the memory controller" });
}

static void
report_clock(struct nvml_device *device, enum nvml_clock clock, const char *label,
	     struct gputop_report *report)
{
	unsigned mhz = 0, top_mhz = 0;
	int result = NVML(DeviceGetClockInfo, device, clock, &mhz);

	if (NVML(DeviceGetMaxClockInfo, device, clock, &top_mhz) != NVML_OK)
		top_mhz = 0;
	report_result(report, result,
		      (struct gputop_reading){ GPUTOP_READING_FREQUENCY, label, mhz,
					       .maximum = top_mhz });
}

static void
report_throttling(struct nvml_device *device, struct gputop_report *report)
{
	/* By bit. The first, that the GPU is idle, holds nothing back. */
	static const char *const names[] = { NULL,          "clock_setting", "power_cap",
					     "hw_slowdown", "sync_boost",    "thermal",
					     "hw_thermal",  "power_brake",   "display_clock" };
	uint64_t reasons = 0;

	if (NVML(DeviceGetCurrentClocksThrottleReasons, device, &reasons) != NVML_OK)
		return;
	for (size_t bit = 1; bit < GPUTOP_COUNT(names); bit++)
		report_result(report, NVML_OK,
			      (struct gputop_reading){ GPUTOP_READING_THROTTLE, names[bit],
						       reasons >> bit & 1 ? 100 : 0 });
}

static void
report_heat(struct nvml_device *device, struct gputop_report *report)
{
	unsigned value = 0, limit = 0;
	int result = NVML(DeviceGetTemperature, device, NVML_GPU_SENSOR, &value);

	if (NVML(DeviceGetTemperatureThreshold, device, NVML_SLOWDOWN_THRESHOLD, &limit) != NVML_OK)
		limit = 0;
	report_result(report, result,
		      (struct gputop_reading){ GPUTOP_READING_TEMPERATURE, NULL, value,
					       .maximum = limit });
	result = NVML(DeviceGetPowerUsage, device, &value);
	if (NVML(DeviceGetEnforcedPowerLimit, device, &limit) != NVML_OK)
		limit = 0;
	report_result(report, result,
		      (struct gputop_reading){ GPUTOP_READING_POWER, NULL, value / 1e3,
					       .maximum = limit / 1e3 });
	result = NVML(DeviceGetFanSpeed, device, &value);
	report_result(report, result,
		      (struct gputop_reading){ GPUTOP_READING_FAN, "fan1", value, .maximum = 100,
					       .unit = "%" });
}

static void
report_memory(struct nvml_device *device, struct gputop_report *report)
{
	struct nvml_memory_v2 exact = { .version = NVML_MEMORY_VERSION };
	int result = NVML(DeviceGetMemoryInfo_v2, device, &exact);
	struct nvml_memory memory = { exact.total, exact.free, exact.used };

	if (result != NVML_OK)
		result = NVML(DeviceGetMemoryInfo, device, &memory);
	report_result(
		report, result,
		(struct gputop_reading){ GPUTOP_READING_MEMORY_TOTAL, NULL, (double)memory.total });
	report_result(
		report, result,
		(struct gputop_reading){ GPUTOP_READING_MEMORY_USED, NULL, (double)memory.used });
}

double
gputop_nvml_report_readings(const struct gputop_nvml_gpu *gpu, struct gputop_report *report)
{
	struct nvml_utilization load = { 0 };
	int result = NVML(DeviceGetUtilizationRates, gpu->handle, &load);

	if (result == NVML_GPU_IS_LOST) {
		gputop_report_device(report, gpu->key, GPUTOP_DEVICE_LOST);
		return NAN;
	}
	report_load(gpu->handle, result, load, report);
	report_clock(gpu->handle, NVML_GRAPHICS_CLOCK, NULL, report);
	report_clock(gpu->handle, NVML_MEMORY_CLOCK, "memory", report);
	report_clock(gpu->handle, NVML_VIDEO_CLOCK, "video", report);
	report_throttling(gpu->handle, report);
	report_heat(gpu->handle, report);
	report_memory(gpu->handle, report);
	return result == NVML_OK ? (double)load.gpu : NAN;
}
