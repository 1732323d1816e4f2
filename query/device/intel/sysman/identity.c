/* Which GPU a Sysman device is, and its static facts. */
#include "query/device/intel/sysman/sysman.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* zes_device_ext_properties_t, which is newer than the oldest headers that are supported. */
#define STRUCTURE_TYPE_DEVICE_EXT_PROPERTIES 0x2d
struct device_extension {
	uint32_t stype;
	void *next;
	ze_device_uuid_t uuid;
	ze_device_type_t type;
	ze_device_property_flags_t flags;
};

static bool
is_set(const ze_device_uuid_t *uuid)
{
	return memcmp(uuid, &(ze_device_uuid_t){ { 0 } }, sizeof(*uuid)) != 0;
}

static bool
ask_properties(void *device, zes_device_properties_t *properties, void *extension)
{
	*properties = (zes_device_properties_t){ ZES_STRUCTURE_TYPE_DEVICE_PROPERTIES,
						 extension,
						 { ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES } };
	bool answered = gputop_ze.zesDeviceGetProperties(device, properties) == ZE_RESULT_SUCCESS;

	properties->pNext = NULL;
	if (!answered)
		memset(properties, 0, sizeof(*properties));
	return answered;
}

/* After zesInit, drivers put the UUID, type and flags in the extension, and little in `core`. */
static void
read_properties(void *device, zes_device_properties_t *properties)
{
	struct device_extension extension = { STRUCTURE_TYPE_DEVICE_EXT_PROPERTIES };

	if (!gputop_ze.has_own_start || !ask_properties(device, properties, &extension)) {
		ask_properties(device, properties, NULL);
		return;
	}
	if (is_set(&extension.uuid))
		properties->core.uuid = extension.uuid;
	if (extension.type) {
		properties->core.type = extension.type;
		properties->core.flags = extension.flags;
	}
}

/* For a device that gives no address: the one GPU in the kernel's list that it can be. */
static const struct gputop_gpu *
only_match(const struct gputop_machine *machine, uint32_t device_id, bool is_only_device)
{
	const struct gputop_gpu *match = NULL;

	for (size_t i = 0; i < machine->gpu_count; i++) {
		const struct gputop_gpu *gpu = &machine->gpus[i];

		if (gpu->vendor_id != GPUTOP_VENDOR_INTEL || gpu->accel >= 0 ||
		    (device_id ? gpu->device_id != device_id : !is_only_device))
			continue;
		if (match)
			return NULL;
		match = gpu;
	}
	return match;
}

bool
gputop_sysman_identify(struct gputop_sysman_identity *identity, void *device, size_t index,
		       size_t count, const struct gputop_machine *machine)
{
	const ze_device_properties_t *core = &identity->properties.core;
	zes_pci_properties_t pci = { ZES_STRUCTURE_TYPE_PCI_PROPERTIES };
	const zes_pci_address_t *address = &pci.address;

	read_properties(device, &identity->properties);
	if (core->type && core->type != ZE_DEVICE_TYPE_GPU)
		return false;

	/* 0000:00:00.0 is the host bridge: it is what a driver leaves when it does not know. */
	if (gputop_ze.zesDevicePciGetProperties(device, &pci) == ZE_RESULT_SUCCESS &&
	    (address->domain || address->bus || address->device)) {
		snprintf(identity->key, sizeof(identity->key), "%04x:%02x:%02x.%x", address->domain,
			 address->bus, address->device, address->function);
		identity->link = pci.maxSpeed;
		return true;
	}

	const struct gputop_gpu *gpu = only_match(machine, core->deviceId, count == 1);
	if (gpu)
		snprintf(identity->key, sizeof(identity->key), "%s", gpu->key);
	else
		snprintf(identity->key, sizeof(identity->key), "level-zero-%zu", index);
	return true;
}

static bool
is_known(const char *text)
{
	return text[0] && strncasecmp(text, "unknown", sizeof("unknown")) != 0;
}

/* What the driver calls a chip that it has no brand name for. pci.ids does better. */
static bool
is_generic(const char *model)
{
	return strstr(model, "0x") || strcmp(model, "Intel(R) Graphics") == 0;
}

static void
report_texts(const zes_device_properties_t *properties, struct gputop_report *report)
{
	const char *const texts[][2] = {
		{ "model", properties->modelName },
		{ "brand", properties->brandName },
		{ GPUTOP_DEVICE_VENDOR, properties->vendorName },
		{ "serial_number", properties->serialNumber },
		{ "board_number", properties->boardNumber },
		{ GPUTOP_DEVICE_DRIVER_VERSION, properties->driverVersion },
	};
	char model[ZES_STRING_PROPERTY_SIZE + 1] = "";

	memcpy(model, properties->modelName, ZES_STRING_PROPERTY_SIZE);
	for (size_t i = 0; i < GPUTOP_COUNT(texts); i++) {
		if (is_known(texts[i][1]))
			gputop_report_info(report, texts[i][0], "%.*s", ZES_STRING_PROPERTY_SIZE,
					   texts[i][1]);
	}
	if (is_known(model) && !is_generic(model))
		gputop_report_info(report, GPUTOP_DEVICE_NAME, "%s", model);
}

static void
report_uuid(const ze_device_uuid_t *uuid, struct gputop_report *report)
{
	char digits[2 * ZE_MAX_DEVICE_UUID_SIZE + 1];

	for (size_t i = 0; i < ZE_MAX_DEVICE_UUID_SIZE; i++)
		snprintf(digits + 2 * i, 3, "%02x", uuid->id[i]);
	gputop_report_info(report, GPUTOP_DEVICE_UUID, "%.8s-%.4s-%.4s-%.4s-%.12s", digits,
			   digits + 8, digits + 12, digits + 16, digits + 20);
}

static void
report_kind(const zes_device_properties_t *properties, struct gputop_report *report)
{
	/* By bit of ze_device_property_flags_t. */
	static const char *const flags[] = { "integrated", "is_subdevice", "ecc", "page_faulting" };

	gputop_report_info(report, "type", "GPU");
	gputop_report_info(report, "subdevices", "%u", properties->numSubdevices);
	for (size_t bit = 0; bit < GPUTOP_COUNT(flags); bit++)
		gputop_report_info(report, flags[bit], "%s",
				   properties->core.flags >> bit & 1 ? "yes" : "no");
}

void
gputop_sysman_report_identity(const struct gputop_sysman_identity *identity,
			      struct gputop_report *report)
{
	const ze_device_properties_t *core = &identity->properties.core;

	if (strchr(identity->key, ':'))
		gputop_report_info(report, GPUTOP_DEVICE_BDF, "%s", identity->key);
	if (core->vendorId && core->deviceId)
		gputop_report_info(report, GPUTOP_DEVICE_PCI_ID, "%04X:%04X", core->vendorId,
				   core->deviceId);
	if (is_set(&core->uuid))
		report_uuid(&core->uuid, report);
	report_texts(&identity->properties, report);
	if (core->type)
		report_kind(&identity->properties, report);
	if (identity->link.gen > 0 && identity->link.width > 0)
		gputop_report_info(report, "pcie_maximum", "Gen %d x%d", identity->link.gen,
				   identity->link.width);
	gputop_report_info(report, "sysman_start", "%s",
			   gputop_ze.has_own_start ? "zesInit" : "ZES_ENABLE_SYSMAN");
}
