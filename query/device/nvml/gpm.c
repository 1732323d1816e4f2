/* GPM: NVML works its metrics out from two snapshots of the hardware's counters. */
#include "query/device/nvml/gpu.h"
#include "util/clock.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

#define SET_NAME "GPM"
/* NVML wants its snapshots at least this far apart. */
#define MIN_GAP_NS (100 * GPUTOP_NS_PER_MS)

static const struct {
	unsigned id;
	const char *name;
	const char *unit;
	const char *description;
} metrics[] = {
	{ 1, "GraphicsActive", "%", "Share of the time with any graphics or compute work" },
	{ 2, "SmActive", "%", "Share of the multiprocessors that were busy" },
	{ 3, "SmOccupancy", "%", "Resident warps, of the most that fit" },
	{ 4, "IntegerActive", "%", "Share of the time spent on integer operations" },
	{ 13, "Fp16Active", "%", "Share of the time spent on FP16, outside the tensor cores" },
	{ 12, "Fp32Active", "%", "Share of the time spent on FP32, outside the tensor cores" },
	{ 11, "Fp64Active", "%", "Share of the time spent on FP64, outside the tensor cores" },
	{ 5, "TensorActive", "%", "Share of the time spent on any tensor operation" },
	{ 7, "TensorHmmaActive", "%",
	  "Share of the time spent on half-precision tensor operations" },
	{ 9, "TensorImmaActive", "%", "Share of the time spent on integer tensor operations" },
	{ 6, "TensorDfmaActive", "%", "Share of the time spent on FP64 tensor operations" },
	{ 10, "DramBandwidth", "%", "Memory bandwidth used, of the most possible" },
	{ 20, "PcieTransmit", "MiB/s", "PCIe traffic from the GPU" },
	{ 21, "PcieReceive", "MiB/s", "PCIe traffic to the GPU" },
};

void
gputop_nvml_offer_gpm(const struct gputop_nvml_gpu *gpu, struct gputop_report *report)
{
	struct nvml_gpm_support support = { .version = NVML_GPM_VERSION };

	if (NVML(GpmQueryDeviceSupport, gpu->handle, &support) == NVML_OK && support.supported)
		gputop_report_set(report, SET_NAME, "Multiprocessor, memory and PCIe activity");
}

static void
take_snapshot(struct gputop_nvml_gpu *gpu)
{
	struct nvml_gpm_query *query = gpu->gpm;
	struct nvml_gpm_sample *latest = query->after;

	gpu->gpm_result = NVML(GpmSampleGet, gpu->handle, latest);
	if (gpu->gpm_result == NVML_OK && gpu->gpm_sampled_ns)
		gpu->gpm_result = NVML(GpmMetricsGet, query);
	gpu->gpm_sampled_ns = gpu->gpm_result == NVML_OK ? gputop_now_ns() : 0;
	for (size_t i = 0; gpu->gpm_result != NVML_OK && i < GPUTOP_COUNT(metrics); i++)
		query->metrics[i].value = NAN;
	query->after = query->before;
	query->before = latest;
}

void
gputop_nvml_select_gpm(struct gputop_nvml_gpu *gpu, bool selected)
{
	if (gpu->gpm && gpu->gpm->before)
		NVML(GpmSampleFree, gpu->gpm->before);
	if (gpu->gpm && gpu->gpm->after)
		NVML(GpmSampleFree, gpu->gpm->after);
	free(gpu->gpm);
	gpu->gpm = NULL;
	gpu->gpm_sampled_ns = 0;
	if (!selected)
		return;
	gpu->gpm = gputop_alloc(1, sizeof(*gpu->gpm));
	gpu->gpm->version = NVML_GPM_VERSION;
	gpu->gpm->count = GPUTOP_COUNT(metrics);
	for (size_t i = 0; i < GPUTOP_COUNT(metrics); i++) {
		gpu->gpm->metrics[i].id = metrics[i].id;
		gpu->gpm->metrics[i].value = NAN;
	}
	gpu->gpm_result = NVML(GpmSampleAlloc, &gpu->gpm->before);
	if (gpu->gpm_result == NVML_OK)
		gpu->gpm_result = NVML(GpmSampleAlloc, &gpu->gpm->after);
	if (gpu->gpm_result == NVML_OK)
		take_snapshot(gpu);
}

void
gputop_nvml_report_gpm(struct gputop_nvml_gpu *gpu, struct gputop_report *report)
{
	if (!gpu->gpm)
		return;
	/* Sooner than that, the last values stand. */
	if (gpu->gpm->after && gputop_now_ns() - gpu->gpm_sampled_ns >= MIN_GAP_NS)
		take_snapshot(gpu);
	gputop_report_set_state(report, SET_NAME, gputop_nvml_explain(gpu->gpm_result));
	for (size_t i = 0; i < GPUTOP_COUNT(metrics); i++) {
		int result = gpu->gpm->metrics[i].result;

		gputop_report_reading(
			report,
			&(struct gputop_reading){
				.kind = GPUTOP_READING_COUNTER,
				.label = metrics[i].name,
				.value = result == NVML_OK ? gpu->gpm->metrics[i].value : NAN,
				.problem = gputop_nvml_explain(result),
				.maximum = *metrics[i].unit == '%' ? 100 : 0,
				.unit = metrics[i].unit,
				.description = metrics[i].description,
			});
	}
}
