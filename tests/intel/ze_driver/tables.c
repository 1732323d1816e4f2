/* What the loader asks a driver for. The Makefile generates the tables that are left empty. */
#include "tests/intel/ze_driver/driver.h"

/* Slots that came with zesInit, in tables that the oldest supported headers lack or cut short. */
#define API_WITH_ZES_INIT ZE_MAKE_VERSION(1, 5)
#define DRIVER_GET_SLOT 2
#define DEVICE_GET_SLOT 29

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type. */
#define TABLE(getter, type)                                                                        \
	ze_result_t getter(__attribute__((unused)) ze_api_version_t version, type *table)
/* NOLINTEND(bugprone-macro-parentheses) */

TABLE(zeGetGlobalProcAddrTable, ze_global_dditable_t)
{
	table->pfnInit = zeInit;
	return ZE_RESULT_SUCCESS;
}

TABLE(zeGetDriverProcAddrTable, ze_driver_dditable_t)
{
	table->pfnGet = zeDriverGet;
	return ZE_RESULT_SUCCESS;
}

TABLE(zeGetDeviceProcAddrTable, ze_device_dditable_t)
{
	table->pfnGet = zeDeviceGet;
	return ZE_RESULT_SUCCESS;
}

ze_result_t get_global_table(ze_api_version_t version,
			     void **table) __asm__("zesGetGlobalProcAddrTable");

TABLE(get_global_table, void *)
{
	table[0] = zesInit;
	return ZE_RESULT_SUCCESS;
}

TABLE(zesGetDriverProcAddrTable, zes_driver_dditable_t)
{
	if (version >= API_WITH_ZES_INIT)
		((void **)table)[DRIVER_GET_SLOT] = zesDriverGet;
	return ZE_RESULT_SUCCESS;
}

TABLE(zesGetDeviceProcAddrTable, zes_device_dditable_t)
{
	table->pfnGetProperties = zesDeviceGetProperties;
	table->pfnPciGetProperties = zesDevicePciGetProperties;
	table->pfnProcessesGetState = zesDeviceProcessesGetState;
	table->pfnEnumEngineGroups = zesDeviceEnumEngineGroups;
	table->pfnEnumFrequencyDomains = zesDeviceEnumFrequencyDomains;
	table->pfnEnumPowerDomains = zesDeviceEnumPowerDomains;
	table->pfnEnumPsus = zesDeviceEnumPsus;
	table->pfnEnumTemperatureSensors = zesDeviceEnumTemperatureSensors;
	table->pfnEnumFans = zesDeviceEnumFans;
	table->pfnEnumMemoryModules = zesDeviceEnumMemoryModules;
	if (version >= API_WITH_ZES_INIT)
		((void **)table)[DEVICE_GET_SLOT] = zesDeviceGet;
	return ZE_RESULT_SUCCESS;
}

TABLE(zesGetEngineProcAddrTable, zes_engine_dditable_t)
{
	table->pfnGetProperties = zesEngineGetProperties;
	table->pfnGetActivity = zesEngineGetActivity;
	return ZE_RESULT_SUCCESS;
}

TABLE(zesGetFrequencyProcAddrTable, zes_frequency_dditable_t)
{
	table->pfnGetProperties = zesFrequencyGetProperties;
	table->pfnGetState = zesFrequencyGetState;
	return ZE_RESULT_SUCCESS;
}

TABLE(zesGetPowerProcAddrTable, zes_power_dditable_t)
{
	table->pfnGetProperties = zesPowerGetProperties;
	table->pfnGetLimits = zesPowerGetLimits;
	table->pfnGetEnergyCounter = zesPowerGetEnergyCounter;
	return ZE_RESULT_SUCCESS;
}

TABLE(zesGetPsuProcAddrTable, zes_psu_dditable_t)
{
	table->pfnGetProperties = zesPsuGetProperties;
	table->pfnGetState = zesPsuGetState;
	return ZE_RESULT_SUCCESS;
}

TABLE(zesGetTemperatureProcAddrTable, zes_temperature_dditable_t)
{
	table->pfnGetProperties = zesTemperatureGetProperties;
	table->pfnGetState = zesTemperatureGetState;
	return ZE_RESULT_SUCCESS;
}

TABLE(zesGetFanProcAddrTable, zes_fan_dditable_t)
{
	table->pfnGetProperties = zesFanGetProperties;
	table->pfnGetState = zesFanGetState;
	return ZE_RESULT_SUCCESS;
}

TABLE(zesGetMemoryProcAddrTable, zes_memory_dditable_t)
{
	table->pfnGetProperties = zesMemoryGetProperties;
	table->pfnGetState = zesMemoryGetState;
	table->pfnGetBandwidth = zesMemoryGetBandwidth;
	return ZE_RESULT_SUCCESS;
}
