#include "query/device/gpus.h"

#include "query/device/files.h"
#include "query/device/quirks.h"
#include "util/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct gpu_list {
	struct gputop_gpu *gpus;
	size_t count;
};

/* Copies the value of a line such as "DRIVER=i915", or "" if the device has none. */
static char *
read_uevent(const char *device, const char *key, char *value, size_t size)
{
	char text[2048] = "\n", line[32];
	const char *found;

	gputop_read_text(text + 1, sizeof(text) - 1, "%s/uevent", device);
	found = strstr(text, GPUTOP_PRINT(line, "\n%s=", key));
	found = found ? found + strlen(line) : "";
	return gputop_print_into(value, size, "%.*s", (int)strcspn(found, "\n"), found);
}

/* Copies the last part of a link's target, or "". */
static void
read_link_name(const char *link, char *name, size_t size)
{
	char target[GPUTOP_PATH_BYTES] = "";

	gputop_print_into(name, size, "%s",
			  readlink(link, target, sizeof(target) - 1) > 0 ? basename(target) : "");
}

/* amdgpu_pm.c gives only APUs a northbridge voltage. Its label can be read without waking any. */
static void
visit_apu_hwmon(const char *path, __attribute__((unused)) const char *name, void *data)
{
	char label[16];

	gputop_read_text(label, sizeof(label), "%s/in1_label", path);
	*(bool *)data |= strcmp(label, "vddnb") == 0;
}

static void
identify(const char *device, struct gputop_gpu *gpu)
{
	char text[GPUTOP_PATH_BYTES], *end;

	*gpu = (struct gputop_gpu){ .card = -1, .render = -1, .accel = -1 };
	GPUTOP_PRINT(gpu->sysfs, "%s", device);
	if (!*read_uevent(device, "DRIVER", gpu->driver, sizeof(gpu->driver)))
		read_link_name(GPUTOP_PRINT(text, "%s/driver", device), gpu->driver,
			       sizeof(gpu->driver));
	if (!*read_uevent(device, "PCI_SLOT_NAME", gpu->key, sizeof(gpu->key)))
		read_link_name(device, gpu->key, sizeof(gpu->key));
	if (!*gpu->key)
		GPUTOP_PRINT(gpu->key, "%s", gpu->driver);
	gpu->vendor_id =
		(uint16_t)strtoul(read_uevent(device, "PCI_ID", text, sizeof(text)), &end, 16);
	if (*end == ':')
		gpu->device_id = (uint16_t)strtoul(end + 1, NULL, 16);
	/* vgem has a device and no driver. */
	gpu->quirks = gputop_driver_quirks(*gpu->driver ? gpu->driver : gpu->key);
	if (strcmp(gpu->driver, "amdgpu") == 0)
		gputop_visit_files(GPUTOP_PRINT(text, "%s/hwmon", device), "hwmon*",
				   visit_apu_hwmon, &gpu->is_apu);
}

/* Finds or adds the GPU in a sysfs folder. Returns NULL if it is none, or past the limit. */
static struct gputop_gpu *
add_gpu(struct gpu_list *search, const char *device)
{
	struct gputop_gpu gpu;

	identify(device, &gpu);
	if (gpu.quirks & GPUTOP_DRIVER_NO_GPU)
		return NULL;
	for (size_t i = 0; i < search->count; i++)
		if (strcmp(search->gpus[i].key, gpu.key) == 0)
			return &search->gpus[i];
	if (!*gpu.key || search->count == GPUTOP_MAX_DEVICES)
		return NULL;
	search->gpus[search->count] = gpu;
	return &search->gpus[search->count++];
}

static void
visit_node(const char *path, const char *name, void *data)
{
	char device[GPUTOP_PATH_BYTES];
	struct gputop_gpu *gpu = add_gpu(data, GPUTOP_PRINT(device, "%s/device", path));
	int minor = (int)strtol(name + strcspn(name, "0123456789"), NULL, 10);

	if (gpu)
		*(name[0] == 'c'   ? &gpu->card
		  : name[0] == 'r' ? &gpu->render
				   : &gpu->accel) = minor;
}

static void
visit_pci_device(const char *path, __attribute__((unused)) const char *name, void *data)
{
	add_gpu(data, path);
}

static const char *
vendor_name(uint16_t vendor_id)
{
	switch (vendor_id) {
	case GPUTOP_VENDOR_AMD:
		return "AMD";
	case GPUTOP_VENDOR_INTEL:
		return "Intel";
	case GPUTOP_VENDOR_NVIDIA:
		return "NVIDIA";
	default:
		return "";
	}
}

/* GPUs keep their numbers whether or not there is an NPU. */
static int
compare_devices(const void *a, const void *b)
{
	const struct gputop_gpu *left = a, *right = b;
	int order = (left->accel >= 0) - (right->accel >= 0);

	return order ? order : strcmp(left->key, right->key);
}

/*
 * Display controllers and servers' VGA chips have a card node and no render node. Some GPUs do
 * too: NVIDIA's without nvidia-drm, and any in a copy of /sys that has only the cards.
 */
static void
drop_displays(struct gpu_list *list)
{
	bool has_render_nodes = false;
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++)
		has_render_nodes |= list->gpus[i].render >= 0;
	for (size_t i = 0; i < list->count; i++) {
		const struct gputop_gpu *gpu = &list->gpus[i];

		if (gpu->render >= 0 || gpu->accel >= 0 || *vendor_name(gpu->vendor_id) ||
		    (gpu->quirks && !has_render_nodes))
			list->gpus[kept++] = *gpu;
	}
	list->count = kept;
}

size_t
gputop_gpus_find(const char *sysroot, struct gputop_gpu gpus[GPUTOP_MAX_DEVICES])
{
	struct gpu_list search = { .gpus = gpus };
	char folder[GPUTOP_PATH_BYTES];

	gputop_visit_files(GPUTOP_PRINT(folder, "%s/sys/class/drm", sysroot),
			   "@(card|renderD)+([0-9])", visit_node, &search);
	/* NVIDIA's driver has DRM nodes only with nvidia-drm loaded. */
	gputop_visit_files(GPUTOP_PRINT(folder, "%s/sys/bus/pci/drivers/nvidia", sysroot), "*:*.*",
			   visit_pci_device, &search);
	gputop_visit_files(GPUTOP_PRINT(folder, "%s/sys/class/accel", sysroot), "accel+([0-9])",
			   visit_node, &search);
	drop_displays(&search);
	qsort(gpus, search.count, sizeof(*gpus), compare_devices);
	return search.count;
}

/* pci.ids has "8086  Vendor", then a line "\t56a5  Chip [Marketing name]" for each device. */
static bool
find_model(const struct gputop_gpu *gpu, char *model, size_t size)
{
	FILE *list = fopen("/usr/share/misc/pci.ids", "re");
	char line[256], vendor[8], device[8];
	bool in_vendor = false, found = false;

	if (!list && !(list = fopen("/usr/share/hwdata/pci.ids", "re")))
		return false;
	GPUTOP_PRINT(vendor, "%04x  ", gpu->vendor_id);
	GPUTOP_PRINT(device, "\t%04x  ", gpu->device_id);
	while (!found && fgets(line, sizeof(line), list)) {
		if (line[0] != '\t' && line[0] != '#')
			in_vendor = strncmp(line, vendor, strlen(vendor)) == 0;
		found = in_vendor && strncmp(line, device, strlen(device)) == 0;
	}
	fclose(list);
	if (found) {
		const char *bracket = strchr(line, '[');
		const char *name = bracket ? bracket + 1 : line + strlen(device);

		gputop_print_into(model, size, "%.*s", (int)strcspn(name, "]\n"), name);
	}
	return found;
}

static const char *
kind_of(const struct gputop_gpu *gpu)
{
	return gpu->accel >= 0 ? "NPU" : "GPU";
}

static void
describe_pci(const struct gputop_gpu *gpu, struct gputop_report *report)
{
	const char *vendor = vendor_name(gpu->vendor_id);
	char text[128];

	if (!find_model(gpu, text, sizeof(text)))
		GPUTOP_PRINT(text, "%s %04X", kind_of(gpu), gpu->device_id);
	gputop_report_info(report, GPUTOP_DEVICE_NAME, "%s%s%s", vendor, *vendor ? " " : "", text);
	gputop_report_info(report, GPUTOP_DEVICE_VENDOR, "%s", vendor);
	gputop_report_info(report, GPUTOP_DEVICE_PCI_ID, "%04X:%04X", gpu->vendor_id,
			   gpu->device_id);
	gputop_report_info(report, GPUTOP_DEVICE_BDF, "%s", gpu->key);
	gputop_report_info(report, "subsystem_id", "%s",
			   read_uevent(gpu->sysfs, "PCI_SUBSYS_ID", text, sizeof(text)));
}

void
gputop_gpu_describe(const struct gputop_gpu *gpu, const char *sysroot, struct gputop_report *report)
{
	char text[128];

	if (gpu->vendor_id)
		describe_pci(gpu, report);
	else if (*read_uevent(gpu->sysfs, "OF_COMPATIBLE_0", text, sizeof(text)))
		gputop_report_info(report, GPUTOP_DEVICE_NAME, "%s", text);
	else
		gputop_report_info(report, GPUTOP_DEVICE_NAME, "%s %s", gpu->driver, kind_of(gpu));
	gputop_report_info(report, GPUTOP_DEVICE_DRIVER, "%s", gpu->driver);
	gputop_read_text(text, sizeof(text), "%s/sys/module/%s/version", sysroot, gpu->driver);
	if (!*text)
		gputop_read_text(text, sizeof(text), "%s/proc/sys/kernel/osrelease", sysroot);
	gputop_report_info(report, GPUTOP_DEVICE_DRIVER_VERSION, "%s", text);
	if (gpu->card >= 0)
		gputop_report_info(report, GPUTOP_DEVICE_CARD_NODE, "/dev/dri/card%d", gpu->card);
	if (gpu->render >= 0)
		gputop_report_info(report, GPUTOP_DEVICE_RENDER_NODE, "/dev/dri/renderD%d",
				   gpu->render);
	if (gpu->accel >= 0)
		gputop_report_info(report, GPUTOP_DEVICE_ACCEL_NODE, "/dev/accel/accel%d",
				   gpu->accel);
	gputop_driver_report_consequences(gpu, report);
}
