/* Starting up, and the devices: a card, a card with two tiles, and an accelerator. */
#include "tests/intel/ze_driver/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define MIB (UINT64_C(1) << 20)

const struct device devices[3] = {
	{ { 0, 0x03, 0, 0 }, 0x4905, 0, ZE_DEVICE_TYPE_GPU, "Test Card" },
	{ { 0, 0x4d, 0, 0 }, 0x0bd5, 2, ZE_DEVICE_TYPE_GPU, "Test Tiles" },
	{ { 0, 0x00, 11, 0 }, 0x7d1d, 0, ZE_DEVICE_TYPE_VPU, "Test Accelerator" },
};

struct device_extension {
	uint32_t stype;
	void *pNext;
	ze_device_uuid_t uuid;
	ze_device_type_t type;
	ze_device_property_flags_t flags;
};

static enum {
	NOT_STARTED,
	WITHOUT_SYSMAN,
	THROUGH_CORE,
	THROUGH_SYSMAN
} started;

ze_result_t
zeInit(__attribute__((unused)) ze_init_flags_t flags)
{
	ENTER();
	const char *enable = getenv("ZES_ENABLE_SYSMAN");

	REQUIRE(started != THROUGH_SYSMAN);
	started = enable && strcmp(enable, "1") == 0 ? THROUGH_CORE : WITHOUT_SYSMAN;
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesInit(uint32_t flags)
{
	ENTER();
	REQUIRE(flags == 0 && started != THROUGH_CORE && !getenv("ZES_ENABLE_SYSMAN"));
	started = THROUGH_SYSMAN;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t
list_driver(uint32_t *count, ze_driver_handle_t *drivers)
{
	if (drivers && *count)
		drivers[0] = (ze_driver_handle_t)&started;
	*count = 1;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t
list_devices(uint32_t *count, ze_device_handle_t *handles)
{
	uint32_t total = oddity("one_device") ? 1 : 3;

	*count = handles ? MIN(*count, total) : total;
	for (uint32_t i = 0; handles && i < *count; i++)
		handles[i] = (ze_device_handle_t)&devices[i];
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zeDriverGet(uint32_t *count, ze_driver_handle_t *drivers)
{
	ENTER();
	REQUIRE(started == THROUGH_CORE);
	return list_driver(count, drivers);
}

ze_result_t
zesDriverGet(uint32_t *count, zes_driver_handle_t *drivers)
{
	ENTER();
	REQUIRE(started == THROUGH_SYSMAN);
	return list_driver(count, drivers);
}

ze_result_t
zeDeviceGet(__attribute__((unused)) ze_driver_handle_t driver, uint32_t *count,
	    ze_device_handle_t *handles)
{
	ENTER();
	return list_devices(count, handles);
}

ze_result_t
zesDeviceGet(__attribute__((unused)) zes_driver_handle_t driver, uint32_t *count,
	     zes_device_handle_t *handles)
{
	ENTER();
	return list_devices(count, handles);
}

ze_result_t
zesDeviceGetProperties(zes_device_handle_t handle, zes_device_properties_t *properties)
{
	ENTER();
	const struct device *device = (const struct device *)handle;
	struct device_extension *extension = properties->pNext;
	struct device_extension facts = {
		0x2d, NULL, { { 0xab, 0xcd } }, device->type, ZE_DEVICE_PROPERTY_FLAG_ECC
	};

	REQUIRE(properties->stype == ZES_STRUCTURE_TYPE_DEVICE_PROPERTIES);
	REQUIRE_PLAIN(&properties->core, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
	facts.uuid.id[15] = (uint8_t)device->address.bus;
	if (extension) {
		REQUIRE_PLAIN(extension, facts.stype);
		*extension = facts;
	} else {
		properties->core.type = facts.type;
		properties->core.uuid = facts.uuid;
		properties->core.flags = facts.flags;
	}
	properties->core.vendorId = 0x8086;
	properties->core.deviceId = device->device_id;
	properties->numSubdevices = device->tiles;
	snprintf(properties->modelName, ZES_STRING_PROPERTY_SIZE, "%s", device->model);
	snprintf(properties->brandName, ZES_STRING_PROPERTY_SIZE, "Test Brand");
	snprintf(properties->vendorName, ZES_STRING_PROPERTY_SIZE, "Test Vendor");
	snprintf(properties->driverVersion, ZES_STRING_PROPERTY_SIZE, "1.2.3");
	snprintf(properties->boardNumber, ZES_STRING_PROPERTY_SIZE, "%s",
		 device->tiles ? "unknown" : "B-42");
	memset(properties->serialNumber, '7', ZES_STRING_PROPERTY_SIZE); /* with no terminator */
	return ZE_RESULT_SUCCESS;
}

ze_result_t
zesDevicePciGetProperties(zes_device_handle_t handle, zes_pci_properties_t *properties)
{
	ENTER();
	REQUIRE_PLAIN(properties, ZES_STRUCTURE_TYPE_PCI_PROPERTIES);
	properties->address = ((const struct device *)handle)->address;
	properties->maxSpeed = (zes_pci_speed_t){ 4, 16, -1 };
	return ZE_RESULT_SUCCESS;
}

/* The first is the caller, as with Intel's driver; then come $ZE_TEST_PID and invented ones. */
ze_result_t
zesDeviceProcessesGetState(zes_device_handle_t handle, uint32_t *count,
			   zes_process_state_t *processes)
{
	ENTER();
	uint32_t room = *count;

	*count = (const struct device *)handle == devices ? 2 : 0;
	if (!processes)
		return ZE_RESULT_SUCCESS;
	if (*count && oddity("growing"))
		*count = 100;
	if (room < *count)
		return ZE_RESULT_ERROR_INVALID_SIZE;

	const char *pid = getenv("ZE_TEST_PID");
	for (uint32_t i = 0; i < *count; i++) {
		REQUIRE_PLAIN(&processes[i], ZES_STRUCTURE_TYPE_PROCESS_STATE);
		processes[i].processId = i == 0   ? (uint32_t)getpid()
					 : i == 1 ? (uint32_t)strtol(pid ? pid : "1", NULL, 10)
						  : 5000000 + i;
		processes[i].memSize = 300 * MIB;
		processes[i].sharedSize = 20 * MIB;
		processes[i].engines = ZES_ENGINE_TYPE_FLAG_COMPUTE | ZES_ENGINE_TYPE_FLAG_DMA;
	}
	return ZE_RESULT_SUCCESS;
}
