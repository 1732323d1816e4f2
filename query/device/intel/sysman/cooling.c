/* Temperature sensors and fans. */
#include "query/device/intel/sysman/sysman.h"

#define IMPOSSIBLE_CELSIUS 200

static const char *const sensor_names[] = {
	[ZES_TEMP_SENSORS_GLOBAL] = "hottest",
	[ZES_TEMP_SENSORS_GPU] = "pkg",
	[ZES_TEMP_SENSORS_MEMORY] = "vram",
	[ZES_TEMP_SENSORS_GLOBAL_MIN] = "coolest",
	[ZES_TEMP_SENSORS_GPU_MIN] = "pkg coolest",
	[ZES_TEMP_SENSORS_MEMORY_MIN] = "vram coolest",
	/* The rest are newer than the oldest headers that are supported. */
	"board",
	"board coolest",
	"regulator",
};

static ze_result_t
describe_sensor(struct gputop_sysman_component *sensor)
{
	zes_temp_properties_t properties = { ZES_STRUCTURE_TYPE_TEMP_PROPERTIES };
	ze_result_t result = gputop_ze.zesTemperatureGetProperties(sensor->handle, &properties);

	if (result == ZE_RESULT_SUCCESS) {
		sensor->type = (int)properties.type;
		sensor->tile = GPUTOP_SYSMAN_TILE(properties);
		sensor->maximum = fmax(properties.maxTemperature, 0);
	}
	return result;
}

/* Telemetry that the firmware has not filled in reads as 0. */
static ze_result_t
measure_sensor(struct gputop_sysman_component *sensor)
{
	double celsius = 0;
	ze_result_t result = gputop_ze.zesTemperatureGetState(sensor->handle, &celsius);

	if (result == ZE_RESULT_SUCCESS && celsius > 0 && celsius < IMPOSSIBLE_CELSIUS)
		sensor->values[0] = celsius;
	return result;
}

static void
report_sensors(const struct gputop_sysman_components *sensors, struct gputop_report *report)
{
	static const int package_first[] = { ZES_TEMP_SENSORS_GPU, ZES_TEMP_SENSORS_GLOBAL };

	gputop_sysman_report_main(sensors, GPUTOP_READING_TEMPERATURE, package_first,
				  GPUTOP_COUNT(package_first), report);
	gputop_sysman_report_each(sensors, GPUTOP_READING_TEMPERATURE, report);
}

const struct gputop_sysman_family gputop_sysman_temperatures = {
	.lister = "zesDeviceEnumTemperatureSensors",
	.info_key = "temperature_sensors",
	.names = sensor_names,
	.name_count = GPUTOP_COUNT(sensor_names),
	.other_name = "sensor",
	.describe = describe_sensor,
	.measure = measure_sensor,
	.report = report_sensors,
};

enum {
	FAN_RPM,
	FAN_PCT
};

static ze_result_t
describe_fan(struct gputop_sysman_component *fan)
{
	zes_fan_properties_t properties = { ZES_STRUCTURE_TYPE_FAN_PROPERTIES };
	ze_result_t result = gputop_ze.zesFanGetProperties(fan->handle, &properties);

	if (result == ZE_RESULT_SUCCESS) {
		fan->tile = GPUTOP_SYSMAN_TILE(properties);
		fan->maximum = fmax(properties.maxRPM, 0);
	}
	return result;
}

static ze_result_t
read_fan(void *handle, zes_fan_speed_units_t units, double *value)
{
	int32_t speed = -1;
	ze_result_t result = gputop_ze.zesFanGetState(handle, units, &speed);

	if (result == ZE_RESULT_SUCCESS && speed >= 0)
		*value = speed;
	return result;
}

static ze_result_t
measure_fan(struct gputop_sysman_component *fan)
{
	ze_result_t result = read_fan(fan->handle, ZES_FAN_SPEED_UNITS_RPM, &fan->values[FAN_RPM]);

	if (isnan(fan->values[FAN_RPM]))
		read_fan(fan->handle, ZES_FAN_SPEED_UNITS_PERCENT, &fan->values[FAN_PCT]);
	return result;
}

static void
report_fans(const struct gputop_sysman_components *fans, struct gputop_report *report)
{
	gputop_sysman_report_each(fans, GPUTOP_READING_FAN, report);
	for (size_t i = 0; i < fans->count; i++) {
		struct gputop_reading duty = { GPUTOP_READING_FAN,
					       .value = fans->items[i].values[FAN_PCT],
					       .maximum = 100, .unit = "%" };

		gputop_sysman_report_detail(&fans->items[i], "duty", duty, report);
	}
}

const struct gputop_sysman_family gputop_sysman_fans = {
	.lister = "zesDeviceEnumFans",
	.info_key = "fans",
	.other_name = "fan",
	.always_numbered = true,
	.describe = describe_fan,
	.measure = measure_fan,
	.report = report_fans,
};
