/* The NVML back end: finds the GPUs, and says what they are. */
#include "query/device/files.h"
#include "query/device/nvml/gpu.h"
#include "query/device/nvml/nvml.h"
#include "util/memory.h"

#include <errno.h>
#include <string.h>

struct nvml {
	struct gputop_nvml_gpu gpus[GPUTOP_MAX_DEVICES];
	size_t count;
};

static int
add_gpu(struct nvml *nvml, unsigned index)
{
	struct gputop_nvml_gpu *gpu = &nvml->gpus[nvml->count];
	struct nvml_pci pci = { 0 };
	int result = NVML(DeviceGetHandleByIndex_v2, index, &gpu->handle);

	if (result != NVML_OK)
		return result;
	if (NVML(DeviceGetPciInfo_v3, gpu->handle, &pci) == NVML_OK) {
		const char *dot = memchr(pci.bus_id, '.', sizeof(pci.bus_id) - 1);

		GPUTOP_PRINT(gpu->key, "%04x:%02x:%02x.%c", pci.domain, pci.bus, pci.device,
			     dot ? dot[1] : '0');
		gpu->pci_id = pci.pci_id;
	} else {
		GPUTOP_PRINT(gpu->key, "nvidia%u", index);
	}
	nvml->count++;
	return NVML_OK;
}

static int
open_nvml(__attribute__((unused)) const struct gputop_machine *machine, void **state,
	  struct gputop_problem *problem)
{
	static struct nvml nvml;
	unsigned count = 0;
	int result = gputop_nvml_start(problem);

	if (result < 0)
		return result;
	result = NVML(DeviceGetCount_v2, &count);
	/* The count includes GPUs that a container is not given. */
	for (unsigned i = 0; i < count && i < GPUTOP_MAX_DEVICES; i++)
		result = add_gpu(&nvml, i);
	*state = &nvml;
	if (nvml.count > 0)
		return 0;
	return gputop_problem_set(
		problem, -ENODEV, "%s",
		result != NVML_OK ? gputop_nvml_explain(result)
				  : "NVIDIA's driver has no GPU. See what nvidia-smi says.");
}

static void
describe_text(const struct gputop_nvml_gpu *gpu, int (*get)(struct nvml_device *, char *, unsigned),
	      const char *key, struct gputop_report *report)
{
	char text[NVML_TEXT_BYTES + 1] = "";

	if (get && get(gpu->handle, text, NVML_TEXT_BYTES) == NVML_OK)
		gputop_report_info(report, key, "%s",
				   text + (strncmp(text, "GPU-", 4) == 0 ? 4 : 0));
}

static void
describe(const struct gputop_nvml_gpu *gpu, struct gputop_report *report)
{
	char version[NVML_TEXT_BYTES + 1] = "";
	unsigned ecc, pending_ecc;

	describe_text(gpu, gputop_nvml.DeviceGetName, GPUTOP_DEVICE_NAME, report);
	gputop_report_info(report, GPUTOP_DEVICE_VENDOR, "NVIDIA");
	if (gpu->pci_id) {
		gputop_report_info(report, GPUTOP_DEVICE_PCI_ID, "%04X:%04X", gpu->pci_id & 0xffff,
				   gpu->pci_id >> 16);
		gputop_report_info(report, GPUTOP_DEVICE_BDF, "%s", gpu->key);
	}
	gputop_report_info(report, GPUTOP_DEVICE_DRIVER, "nvidia");
	if (NVML(SystemGetDriverVersion, version, NVML_TEXT_BYTES) == NVML_OK)
		gputop_report_info(report, GPUTOP_DEVICE_DRIVER_VERSION, "%s", version);
	describe_text(gpu, gputop_nvml.DeviceGetUUID, GPUTOP_DEVICE_UUID, report);
	describe_text(gpu, gputop_nvml.DeviceGetSerial, "serial_number", report);
	describe_text(gpu, gputop_nvml.DeviceGetBoardPartNumber, "board_number", report);
	describe_text(gpu, gputop_nvml.DeviceGetVbiosVersion, "vbios_version", report);
	if (NVML(DeviceGetEccMode, gpu->handle, &ecc, &pending_ecc) == NVML_OK)
		gputop_report_info(report, "ecc", "%s", ecc ? "yes" : "no");
	gputop_nvml_offer_gpm(gpu, report);
}

static void
sample_nvml(void *state, const struct gputop_machine *machine, struct gputop_report *report)
{
	struct nvml *nvml = state;

	for (struct gputop_nvml_gpu *gpu = nvml->gpus; gpu < nvml->gpus + nvml->count; gpu++) {
		if (!gputop_machine_may_touch(machine, gpu->key))
			continue;
		gputop_report_device(report, gpu->key, GPUTOP_DEVICE_ACTIVE);
		if (!gpu->described)
			describe(gpu, report);
		gpu->described = true;
		gputop_nvml_report_processes(gpu, gputop_nvml_report_readings(gpu, report), report);
		gputop_nvml_report_gpm(gpu, report);
	}
}

static void
select_set(void *state, const char *key, const char *set)
{
	struct nvml *nvml = state;

	for (size_t i = 0; i < nvml->count; i++)
		if (strcmp(nvml->gpus[i].key, key) == 0)
			gputop_nvml_select_gpm(&nvml->gpus[i], set != NULL);
}

static void
close_nvml(void *state)
{
	struct nvml *nvml = state;

	for (size_t i = 0; i < nvml->count; i++)
		gputop_nvml_select_gpm(&nvml->gpus[i], false);
	NVML(Shutdown);
}

const struct gputop_backend gputop_nvml_backend = {
	.name = "NVML",
	.rank = 50,
	.process_rank = 50,
	.vendor_id = GPUTOP_VENDOR_NVIDIA,
	.open = open_nvml,
	.sample = sample_nvml,
	.select = select_set,
	.close = close_nvml,
};
