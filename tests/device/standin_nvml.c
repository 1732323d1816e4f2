/*
 * Stands in for libnvidia-ml.so.1, with two GPUs and known readings. Like an older driver, it lacks
 * some functions. In the folder $STANDIN_NVML, "calls" gets a line for each call, and "fault" can
 * hold a function's name and then "crash", "hang", "slow" or an error code.
 */
#include "query/device/nvml/api.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DECLARE(name, ...) int nvml##name(__VA_ARGS__);
NVML_FUNCTIONS(DECLARE)

#define MIB (UINT64_C(1) << 20)
#define BEGIN(device)                                                                              \
	do {                                                                                       \
		int failure = enter(__func__, device);                                             \
		if (failure)                                                                       \
			return failure;                                                            \
	} while (0)

struct nvml_device {
	unsigned bus;
};

struct nvml_gpm_sample {
	unsigned number;
};

static struct nvml_device gpus[] = { { 0x41 }, { 0xa2 } };

static FILE *
open_file(const char *name, const char *mode)
{
	const char *folder = getenv("STANDIN_NVML");
	char path[512];

	snprintf(path, sizeof(path), "%s/%s", folder ? folder : "/nonexistent", name);
	return fopen(path, mode);
}

static const char *
fault_of(const char *function)
{
	static char line[128];
	FILE *file = open_file("fault", "re");

	line[0] = '\0';
	if (file) {
		line[fread(line, 1, sizeof(line) - 1, file)] = '\0';
		fclose(file);
	}
	return strncmp(line, function, strlen(function)) == 0 && line[strlen(function)] == ' '
		       ? line + strlen(function) + 1
		       : "";
}

static int
enter(const char *function, const struct nvml_device *device)
{
	FILE *calls = open_file("calls", "ae");

	if (calls) {
		fprintf(calls, "%s %02x\n", function, device ? device->bus : 0);
		fclose(calls);
	}
	while (*fault_of(function) == 'h')
		usleep(50000);
	if (*fault_of(function) == 's')
		usleep(400000);
	if (*fault_of(function) == 'c')
		raise(SIGKILL);
	return (int)strtol(fault_of(function), NULL, 10);
}

int
nvmlInit_v2(void)
{
	puts("a library that prints must not disturb the records");
	fflush(stdout);
	return enter(__func__, NULL);
}

int
nvmlShutdown(void)
{
	return enter(__func__, NULL);
}

int
nvmlSystemGetDriverVersion(char *text, unsigned size)
{
	BEGIN(NULL);
	snprintf(text, size, "555.12");
	return NVML_OK;
}

int
nvmlDeviceGetCount_v2(unsigned *count)
{
	BEGIN(NULL);
	*count = 2;
	return NVML_OK;
}

int
nvmlDeviceGetHandleByIndex_v2(unsigned index, struct nvml_device **device)
{
	BEGIN(&gpus[index]);
	*device = &gpus[index];
	return NVML_OK;
}

int
nvmlDeviceGetPciInfo_v3(struct nvml_device *device, struct nvml_pci *pci)
{
	BEGIN(device);
	*pci = (struct nvml_pci){ .bus = device->bus, .pci_id = 0x233010de };
	snprintf(pci->bus_id, sizeof(pci->bus_id), "00000000:%02X:00.0", device->bus);
	return NVML_OK;
}

int
nvmlDeviceGetName(struct nvml_device *device, char *text, unsigned size)
{
	BEGIN(device);
	snprintf(text, size, "NVIDIA Stand-in");
	return NVML_OK;
}

int
nvmlDeviceGetUUID(struct nvml_device *device, char *text, unsigned size)
{
	BEGIN(device);
	snprintf(text, size, "GPU-01234567-89ab-cdef-0123-4567890000%02x", device->bus);
	return NVML_OK;
}

int
nvmlDeviceGetUtilizationRates(struct nvml_device *device, struct nvml_utilization *load)
{
	BEGIN(device);
	*load = (struct nvml_utilization){ device == gpus ? 62 : 0, 21 };
	return NVML_OK;
}

int
nvmlDeviceGetDecoderUtilization(struct nvml_device *device, unsigned *percent, unsigned *period_us)
{
	BEGIN(device);
	*percent = device == gpus ? 10 : 80;
	*period_us = 167000;
	return NVML_OK;
}

int
nvmlDeviceGetClockInfo(struct nvml_device *device, unsigned clock, unsigned *mhz)
{
	BEGIN(device);
	*mhz = clock == NVML_GRAPHICS_CLOCK ? 1755 : 2619;
	return clock == NVML_VIDEO_CLOCK ? NVML_NOT_SUPPORTED : NVML_OK;
}

int
nvmlDeviceGetCurrentClocksThrottleReasons(struct nvml_device *device, uint64_t *reasons)
{
	BEGIN(device);
	*reasons = device == gpus ? 0x4 : 0x1;
	return NVML_OK;
}

int
nvmlDeviceGetTemperature(struct nvml_device *device, unsigned sensor, unsigned *celsius)
{
	BEGIN(device);
	*celsius = 67;
	return sensor == NVML_GPU_SENSOR ? NVML_OK : NVML_INVALID_ARGUMENT;
}

int
nvmlDeviceGetPowerUsage(struct nvml_device *device, unsigned *milliwatts)
{
	BEGIN(device);
	*milliwatts = 312500;
	return NVML_OK;
}

int
nvmlDeviceGetFanSpeed(struct nvml_device *device, unsigned *percent)
{
	BEGIN(device);
	*percent = 44;
	return NVML_OK;
}

int
nvmlDeviceGetMemoryInfo(struct nvml_device *device, struct nvml_memory *memory)
{
	BEGIN(device);
	*memory = (struct nvml_memory){ 8192 * MIB, 4892 * MIB, 3300 * MIB };
	return NVML_OK;
}

int
nvmlDeviceGetMemoryInfo_v2(struct nvml_device *device, struct nvml_memory_v2 *memory)
{
	BEGIN(device);
	if (memory->version != 0x02000028)
		return NVML_INVALID_ARGUMENT;
	*memory = (struct nvml_memory_v2){ 0, 8192 * MIB, 300 * MIB, 4892 * MIB, 3000 * MIB };
	return NVML_OK;
}

/* On the first GPU, pid 1 draws and computes, and pid 4000000 only holds memory. */
int
nvmlDeviceGetGraphicsRunningProcesses_v2(struct nvml_device *device, unsigned *count,
					 struct nvml_process *processes)
{
	BEGIN(device);
	processes[0] = (struct nvml_process){ 1, 2000 * MIB };
	*count = device == gpus;
	return NVML_OK;
}

int
nvmlDeviceGetComputeRunningProcesses_v2(struct nvml_device *device, unsigned *count,
					struct nvml_process *processes)
{
	BEGIN(device);
	processes[0] = (struct nvml_process){ 4000000, UINT64_MAX };
	processes[1] = (struct nvml_process){ 1, 2000 * MIB };
	*count = device == gpus ? 2 : 0;
	return NVML_OK;
}

int
nvmlDeviceGetProcessUtilization(struct nvml_device *device, struct nvml_process_sample *samples,
				unsigned *count, uint64_t since_us)
{
	BEGIN(device);
	samples[0] = (struct nvml_process_sample){ 1, since_us + 1, .sm = 50, .decoder = 10 };
	samples[1] = (struct nvml_process_sample){ 1, since_us + 2, .sm = 70, .decoder = 10 };
	*count = 2;
	return NVML_OK;
}

int
nvmlGpmQueryDeviceSupport(struct nvml_device *device, struct nvml_gpm_support *support)
{
	BEGIN(device);
	support->supported = device == gpus;
	return support->version == 1 ? NVML_OK : NVML_INVALID_ARGUMENT;
}

int
nvmlGpmSampleAlloc(struct nvml_gpm_sample **sample)
{
	BEGIN(NULL);
	*sample = calloc(1, sizeof(**sample));
	return NVML_OK;
}

int
nvmlGpmSampleFree(struct nvml_gpm_sample *sample)
{
	free(sample);
	return enter(__func__, NULL);
}

int
nvmlGpmSampleGet(struct nvml_device *device, struct nvml_gpm_sample *sample)
{
	static unsigned taken;

	BEGIN(device);
	sample->number = ++taken;
	return NVML_OK;
}

/* A metric's value is its id and a half, and FP64 is not supported. */
int
nvmlGpmMetricsGet(struct nvml_gpm_query *query)
{
	BEGIN(NULL);
	if (query->version != 1 || query->before->number + 1 != query->after->number)
		return NVML_INVALID_ARGUMENT;
	for (unsigned i = 0; i < query->count; i++) {
		query->metrics[i].value = query->metrics[i].id + 0.5;
		query->metrics[i].result =
			query->metrics[i].id == 11 ? NVML_NOT_SUPPORTED : NVML_OK;
	}
	return NVML_OK;
}
