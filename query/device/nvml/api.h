/* The part of NVML's interface that gputop uses, so that it builds without NVIDIA's toolkit. */
#pragma once

#include <stdint.h>

enum nvml_result {
	NVML_OK = 0,
	NVML_INVALID_ARGUMENT = 2,
	NVML_NOT_SUPPORTED = 3,
	NVML_NO_PERMISSION = 4,
	NVML_NOT_FOUND = 6,
	NVML_INSUFFICIENT_SIZE = 7,
	NVML_DRIVER_NOT_LOADED = 9,
	NVML_FUNCTION_NOT_FOUND = 13,
	NVML_GPU_IS_LOST = 15,
	NVML_VERSION_MISMATCH = 18,
};

enum nvml_clock {
	NVML_GRAPHICS_CLOCK = 0,
	NVML_MEMORY_CLOCK = 2,
	NVML_VIDEO_CLOCK = 3,
};

#define NVML_GPU_SENSOR 0
#define NVML_SLOWDOWN_THRESHOLD 1
#define NVML_TEXT_BYTES 96
#define NVML_MEMORY_VERSION (sizeof(struct nvml_memory_v2) | 2U << 24)
#define NVML_GPM_VERSION 1
/* NVML's own array grows with each release. It reads only as many as it is told of. */
#define NVML_GPM_SLOTS 512

struct nvml_device;
struct nvml_gpm_sample;

struct nvml_pci {
	char legacy_bus_id[16];
	unsigned domain, bus, device;
	unsigned pci_id; /* the device, then the vendor */
	unsigned subsystem_id;
	char bus_id[32]; /* "00000000:01:00.0" */
};

struct nvml_utilization {
	unsigned gpu, memory;
};

struct nvml_memory {
	uint64_t total, free, used;
};

/* Here `used` leaves out what the firmware reserves, as nvidia-smi's figure does. */
struct nvml_memory_v2 {
	unsigned version;
	uint64_t total, reserved, free, used;
};

struct nvml_process {
	unsigned pid;
	uint64_t memory_bytes; /* UINT64_MAX: unknown */
	unsigned gpu_instance, compute_instance;
};

struct nvml_process_sample {
	unsigned pid;
	uint64_t time_us; /* on the wall clock */
	unsigned sm, memory, encoder, decoder;
};

struct nvml_gpm_support {
	unsigned version, supported;
};

struct nvml_gpm_query {
	unsigned version, count;
	struct nvml_gpm_sample *before, *after;
	struct {
		unsigned id;
		int result;
		double value;
		const char *texts[3];
	} metrics[NVML_GPM_SLOTS];
};

/* Each returns an enum nvml_result. */
#define NVML_FUNCTIONS(F)                                                                          \
	F(Init_v2, void)                                                                           \
	F(Shutdown, void)                                                                          \
	F(SystemGetDriverVersion, char *, unsigned)                                                \
	F(DeviceGetCount_v2, unsigned *)                                                           \
	F(DeviceGetHandleByIndex_v2, unsigned, struct nvml_device **)                              \
	F(DeviceGetPciInfo_v3, struct nvml_device *, struct nvml_pci *)                            \
	F(DeviceGetName, struct nvml_device *, char *, unsigned)                                   \
	F(DeviceGetUUID, struct nvml_device *, char *, unsigned)                                   \
	F(DeviceGetSerial, struct nvml_device *, char *, unsigned)                                 \
	F(DeviceGetBoardPartNumber, struct nvml_device *, char *, unsigned)                        \
	F(DeviceGetVbiosVersion, struct nvml_device *, char *, unsigned)                           \
	F(DeviceGetEccMode, struct nvml_device *, unsigned *, unsigned *)                          \
	F(DeviceGetUtilizationRates, struct nvml_device *, struct nvml_utilization *)              \
	F(DeviceGetEncoderUtilization, struct nvml_device *, unsigned *, unsigned *)               \
	F(DeviceGetDecoderUtilization, struct nvml_device *, unsigned *, unsigned *)               \
	F(DeviceGetClockInfo, struct nvml_device *, unsigned, unsigned *)                          \
	F(DeviceGetMaxClockInfo, struct nvml_device *, unsigned, unsigned *)                       \
	F(DeviceGetCurrentClocksThrottleReasons, struct nvml_device *, uint64_t *)                 \
	F(DeviceGetTemperature, struct nvml_device *, unsigned, unsigned *)                        \
	F(DeviceGetTemperatureThreshold, struct nvml_device *, unsigned, unsigned *)               \
	F(DeviceGetPowerUsage, struct nvml_device *, unsigned *)                                   \
	F(DeviceGetEnforcedPowerLimit, struct nvml_device *, unsigned *)                           \
	F(DeviceGetFanSpeed, struct nvml_device *, unsigned *)                                     \
	F(DeviceGetMemoryInfo, struct nvml_device *, struct nvml_memory *)                         \
	F(DeviceGetMemoryInfo_v2, struct nvml_device *, struct nvml_memory_v2 *)                   \
	F(DeviceGetGraphicsRunningProcesses_v2, struct nvml_device *, unsigned *,                  \
	  struct nvml_process *)                                                                   \
	F(DeviceGetComputeRunningProcesses_v2, struct nvml_device *, unsigned *,                   \
	  struct nvml_process *)                                                                   \
	F(DeviceGetProcessUtilization, struct nvml_device *, struct nvml_process_sample *,         \
	  unsigned *, uint64_t)                                                                    \
	F(GpmQueryDeviceSupport, struct nvml_device *, struct nvml_gpm_support *)                  \
	F(GpmSampleAlloc, struct nvml_gpm_sample **)                                               \
	F(GpmSampleFree, struct nvml_gpm_sample *)                                                 \
	F(GpmSampleGet, struct nvml_device *, struct nvml_gpm_sample *)                            \
	F(GpmMetricsGet, struct nvml_gpm_query *)
