/* The devices' engines, domains and sensors. A handle points to a row of `components`. */
#include "tests/intel/ze_driver/driver.h"
#include "util/clock.h"

#define GIB (UINT64_C(1) << 30)
#define WHOLE (-1)
#define FREQ_DOMAIN_MEDIA 2

enum kind {
	ENGINE,
	FREQUENCY,
	POWER,
	SUPPLY,
	SENSOR,
	FAN,
	MEMORY
};

static const struct component {
	int device;
	enum kind kind;
	int type;
	int tile;
	uint32_t value;
} components[] = {
	{ 0, ENGINE, ZES_ENGINE_GROUP_ALL, WHOLE, 99 },
	{ 0, ENGINE, ZES_ENGINE_GROUP_RENDER_ALL, WHOLE, 98 },
	{ 0, ENGINE, ZES_ENGINE_GROUP_RENDER_SINGLE, WHOLE, 62 },
	{ 0, ENGINE, ZES_ENGINE_GROUP_MEDIA_DECODE_SINGLE, WHOLE, 80 },
	{ 0, ENGINE, ZES_ENGINE_GROUP_MEDIA_ENCODE_SINGLE, WHOLE, 80 },
	{ 0, ENGINE, ZES_ENGINE_GROUP_MEDIA_DECODE_SINGLE, WHOLE, 10 },
	{ 0, ENGINE, ZES_ENGINE_GROUP_MEDIA_ENCODE_SINGLE, WHOLE, 10 },
	{ 0, ENGINE, ZES_ENGINE_GROUP_COPY_SINGLE, WHOLE, 0 },
	{ 0, FREQUENCY, FREQ_DOMAIN_MEDIA, WHOLE, 0 },
	{ 0, FREQUENCY, ZES_FREQ_DOMAIN_GPU, WHOLE, 1950 },
	{ 0, POWER, ZES_POWER_DOMAIN_PACKAGE, WHOLE, 90 },
	{ 0, POWER, ZES_POWER_DOMAIN_CARD, WHOLE, 120 },
	{ 0, SUPPLY, 0, WHOLE, 12500 },
	{ 0, SENSOR, ZES_TEMP_SENSORS_GLOBAL, WHOLE, 78 },
	{ 0, SENSOR, ZES_TEMP_SENSORS_GPU, WHOLE, 66 },
	{ 0, SENSOR, ZES_TEMP_SENSORS_MEMORY, WHOLE, 78 },
	{ 0, FAN, ZES_FAN_SPEED_UNITS_RPM, WHOLE, 1500 },
	{ 0, FAN, ZES_FAN_SPEED_UNITS_PERCENT, WHOLE, 35 },
	{ 0, MEMORY, ZES_MEM_LOC_SYSTEM, WHOLE, 5 },
	{ 0, MEMORY, ZES_MEM_LOC_DEVICE, WHOLE, 3 },

	{ 1, ENGINE, ZES_ENGINE_GROUP_COMPUTE_SINGLE, 0, 20 },
	{ 1, ENGINE, ZES_ENGINE_GROUP_COMPUTE_SINGLE, 1, 70 },
	{ 1, FREQUENCY, ZES_FREQ_DOMAIN_GPU, 0, 1400 },
	{ 1, FREQUENCY, ZES_FREQ_DOMAIN_GPU, 1, 1600 },
	{ 1, POWER, ZES_POWER_DOMAIN_CARD, WHOLE, 0 }, /* it stands still, as on a B580 */
	{ 1, POWER, ZES_POWER_DOMAIN_PACKAGE, 0, 200 },
	{ 1, POWER, ZES_POWER_DOMAIN_PACKAGE, 1, 250 },
	{ 1, SENSOR, ZES_TEMP_SENSORS_GPU, 0, 71 },
	{ 1, SENSOR, ZES_TEMP_SENSORS_GPU, 1, 64 },
	{ 1, MEMORY, ZES_MEM_LOC_DEVICE, 0, 1 },
	{ 1, MEMORY, ZES_MEM_LOC_DEVICE, 1, 4 },
};

#define ROW(handle) ((const struct component *)(handle))
#define PLACE(properties, handle)                                                                  \
	((properties)->onSubdevice = ROW(handle)->tile != WHOLE,                                   \
	 (properties)->subdeviceId = ROW(handle)->tile != WHOLE ? ROW(handle)->tile : 0)

static ze_result_t
list(zes_device_handle_t device, enum kind kind, uint32_t *count, const void **handles)
{
	uint32_t found = 0;

	REQUIRE(handles || *count == 0);
	for (size_t i = 0; i < GPUTOP_COUNT(components) && !oddity("nothing"); i++) {
		if (&devices[components[i].device] != (void *)device || components[i].kind != kind)
			continue;
		if (handles && found < *count)
			handles[found] = &components[i];
		found++;
	}
	/* The second call can say that there are more than it wrote, or fewer than the first did.
	 */
	*count = found + (handles ? 3 * oddity("growing") : 3 * oddity("shrinking"));
	return ZE_RESULT_SUCCESS;
}

#define LISTER(name, kind, handle_type)                                                            \
	ze_result_t name(zes_device_handle_t device, uint32_t *count, handle_type handles[])       \
	{                                                                                          \
		ENTER();                                                                           \
		return list(device, kind, count, (const void **)handles);                          \
	}

LISTER(zesDeviceEnumEngineGroups, ENGINE, zes_engine_handle_t)
LISTER(zesDeviceEnumFrequencyDomains, FREQUENCY, zes_freq_handle_t)
LISTER(zesDeviceEnumPowerDomains, POWER, zes_pwr_handle_t)
LISTER(zesDeviceEnumPsus, SUPPLY, zes_psu_handle_t)
LISTER(zesDeviceEnumTemperatureSensors, SENSOR, zes_temp_handle_t)
LISTER(zesDeviceEnumFans, FAN, zes_fan_handle_t)
LISTER(zesDeviceEnumMemoryModules, MEMORY, zes_mem_handle_t)

/* Each handle's clock has an origin of its own, as the specification allows. */
static uint64_t
clock_us(const void *handle)
{
	uint64_t origin = (uint64_t)(ROW(handle) - components + 1) << 40;

	return origin + (oddity("frozen") ? 0 : gputop_now_ns() / GPUTOP_NS_PER_US);
}

static uint64_t
amount(const void *handle, uint64_t time)
{
	return (oddity("backwards") ? (UINT64_C(1) << 50) - time : time) * ROW(handle)->value;
}

ze_result_t
zesEngineGetProperties(zes_engine_handle_t handle, zes_engine_properties_t *properties)
{
	ENTER();
	REQUIRE_PLAIN(properties, ZES_STRUCTURE_TYPE_ENGINE_PROPERTIES);
	PLACE(properties, handle);
	properties->type = ROW(handle)->type;
	return ZE_RESULT_SUCCESS;
}

/* These are ticks of 10 ns, not the microseconds that the specification names. */
ze_result_t
zesEngineGetActivity(zes_engine_handle_t handle, zes_engine_stats_t *stats)
{
	ENTER();
	uint64_t time = clock_us(handle);

	*stats = (zes_engine_stats_t){ amount(handle, time), time * 100 };
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesFrequencyGetProperties(zes_freq_handle_t handle, zes_freq_properties_t *properties)
{
	ENTER();
	REQUIRE_PLAIN(properties, ZES_STRUCTURE_TYPE_FREQ_PROPERTIES);
	PLACE(properties, handle);
	properties->type = ROW(handle)->type;
	properties->max = 2400;
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesFrequencyGetState(zes_freq_handle_t handle, zes_freq_state_t *state)
{
	ENTER();
	REQUIRE_PLAIN(state, ZES_STRUCTURE_TYPE_FREQ_STATE);
	state->actual = state->request = state->currentVoltage = -1;
	if (oddity("unknown"))
		return ZE_RESULT_SUCCESS;
	state->actual = ROW(handle)->value;
	if (ROW(handle)->type == ZES_FREQ_DOMAIN_GPU) {
		state->request = 2100;
		state->currentVoltage = 0.95;
		state->throttleReasons = ZES_FREQ_THROTTLE_REASON_FLAG_THERMAL_LIMIT;
	}
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesPowerGetProperties(zes_pwr_handle_t handle, zes_power_properties_t *properties)
{
	ENTER();
	zes_power_ext_properties_t *extension = properties->pNext;

	REQUIRE(properties->stype == ZES_STRUCTURE_TYPE_POWER_PROPERTIES);
	if (extension) {
		REQUIRE(extension->stype == ZES_STRUCTURE_TYPE_POWER_EXT_PROPERTIES);
		REQUIRE_PLAIN(extension->defaultLimit, ZES_STRUCTURE_TYPE_POWER_LIMIT_EXT_DESC);
		extension->domain = ROW(handle)->type;
	}
	PLACE(properties, handle);
	properties->defaultLimit = 225000;
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesPowerGetLimits(__attribute__((unused)) zes_pwr_handle_t handle,
		  zes_power_sustained_limit_t *sustained,
		  __attribute__((unused)) zes_power_burst_limit_t *burst,
		  __attribute__((unused)) zes_power_peak_limit_t *peak)
{
	ENTER();
	*sustained = (zes_power_sustained_limit_t){ true, 150000, 28000 };
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesPowerGetEnergyCounter(zes_pwr_handle_t handle, zes_power_energy_counter_t *counter)
{
	ENTER();
	uint64_t time = clock_us(handle);

	*counter = (zes_power_energy_counter_t){ amount(handle, time), time };
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesPsuGetProperties(__attribute__((unused)) zes_psu_handle_t handle,
		    zes_psu_properties_t *properties)
{
	ENTER();
	REQUIRE_PLAIN(properties, ZES_STRUCTURE_TYPE_PSU_PROPERTIES);
	properties->haveFan = true;
	properties->ampLimit = 25000;
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesPsuGetState(zes_psu_handle_t handle, zes_psu_state_t *state)
{
	ENTER();
	REQUIRE_PLAIN(state, ZES_STRUCTURE_TYPE_PSU_STATE);
	state->current = state->temperature = -1;
	if (oddity("unknown"))
		return ZE_RESULT_SUCCESS;
	state->voltStatus = ZES_PSU_VOLTAGE_STATUS_UNDER;
	state->temperature = 41;
	state->current = (int32_t)ROW(handle)->value;
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesTemperatureGetProperties(zes_temp_handle_t handle, zes_temp_properties_t *properties)
{
	ENTER();
	REQUIRE_PLAIN(properties, ZES_STRUCTURE_TYPE_TEMP_PROPERTIES);
	PLACE(properties, handle);
	properties->type = ROW(handle)->type;
	properties->maxTemperature = 105;
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesTemperatureGetState(zes_temp_handle_t handle, double *celsius)
{
	ENTER();
	*celsius = oddity("unknown") ? 0 : ROW(handle)->value;
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesFanGetProperties(__attribute__((unused)) zes_fan_handle_t handle,
		    zes_fan_properties_t *properties)
{
	ENTER();
	REQUIRE_PLAIN(properties, ZES_STRUCTURE_TYPE_FAN_PROPERTIES);
	properties->maxRPM = -1;
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesFanGetState(zes_fan_handle_t handle, zes_fan_speed_units_t units, int32_t *speed)
{
	ENTER();
	if ((int)units != ROW(handle)->type)
		return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
	*speed = oddity("unknown") ? -1 : (int32_t)ROW(handle)->value;
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesMemoryGetProperties(zes_mem_handle_t handle, zes_mem_properties_t *properties)
{
	ENTER();
	REQUIRE_PLAIN(properties, ZES_STRUCTURE_TYPE_MEM_PROPERTIES);
	PLACE(properties, handle);
	properties->location = ROW(handle)->type;
	properties->type = ZES_MEM_TYPE_GDDR6;
	properties->physicalSize = ROW(handle)->tile == WHOLE ? 0 : 12 * GIB;
	return ZE_RESULT_SUCCESS;
}

/* The card gives only `size`, and the tiles only `physicalSize`. */
ze_result_t
zesMemoryGetState(zes_mem_handle_t handle, zes_mem_state_t *state)
{
	ENTER();
	REQUIRE_PLAIN(state, ZES_STRUCTURE_TYPE_MEM_STATE);
	state->health = oddity("failing_memory") ? ZES_MEM_HEALTH_REPLACE : ZES_MEM_HEALTH_OK;
	state->size = ROW(handle)->tile == WHOLE ? 12 * GIB : 0;
	state->free = (12 - ROW(handle)->value) * GIB;
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesMemoryGetBandwidth(zes_mem_handle_t handle, zes_mem_bandwidth_t *bandwidth)
{
	ENTER();
	uint64_t time = clock_us(handle);

	*bandwidth = (zes_mem_bandwidth_t){ 2000 * time, 500 * time, 0, time };
	return ZE_RESULT_SUCCESS;
}
