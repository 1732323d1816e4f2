/* NVML lists a GPU's processes with their memory, and apart from that keeps samples of their load.
 */
#include "query/device/files.h"
#include "query/device/nvml/gpu.h"
#include "util/clock.h"

#include <math.h>

#define MAX_PROCESSES GPUTOP_MAX_DEVICE_PROCESSES
/* The driver takes a sample as seldom as once a second. A shorter look would often find none. */
#define MIN_WINDOW_NS (1200 * GPUTOP_NS_PER_MS)

struct listing {
	struct nvml_process items[MAX_PROCESSES];
	unsigned count;
};

struct samples {
	struct nvml_process_sample items[MAX_PROCESSES];
	unsigned count;
};

static const struct nvml_process *
find(const struct listing *listing, unsigned pid)
{
	for (unsigned i = 0; i < listing->count; i++)
		if (listing->items[i].pid == pid)
			return &listing->items[i];
	return NULL;
}

static unsigned
checked_count(int result, unsigned count)
{
	return result == NVML_OK && count <= MAX_PROCESSES ? count : 0;
}

/* A process that did no work has no sample, so `otherwise` is what that means here. */
static void
report_process(const struct nvml_process *process, const char *kinds, const struct samples *samples,
	       double otherwise, struct gputop_report *report)
{
	double sm = 0, encoder = 0, decoder = 0, count = 0;
	char engines[64];

	for (unsigned i = 0; i < samples->count; i++) {
		const struct nvml_process_sample *sample = &samples->items[i];

		if (sample->pid != process->pid)
			continue;
		sm += sample->sm;
		encoder += sample->encoder;
		decoder += sample->decoder;
		count++;
	}
	gputop_report_process(
		report,
		&(struct gputop_process_use){
			.pid = (int32_t)process->pid,
			.busy_pct = count > 0 ? fmin(fmax(sm, fmax(encoder, decoder)) / count, 100)
					      : otherwise,
			.memory_bytes = process->memory_bytes == UINT64_MAX
						? NAN
						: (double)process->memory_bytes,
			.shared_bytes = NAN,
			.engines =
				GPUTOP_PRINT(engines, "%s%s%s", kinds, encoder > 0 ? ",encode" : "",
					     decoder > 0 ? ",decode" : ""),
		});
}

static void
read_samples(struct gputop_nvml_gpu *gpu, struct samples *samples)
{
	int64_t now_ns = gputop_now_ns(),
		window_ns = gpu->sampled_ns ? now_ns - gpu->sampled_ns : 0;
	int64_t since_ns = gputop_clock_ns(CLOCK_REALTIME) -
			   (window_ns > MIN_WINDOW_NS ? window_ns : MIN_WINDOW_NS);
	unsigned count = MAX_PROCESSES;
	int result = NVML(DeviceGetProcessUtilization, gpu->handle, samples->items, &count,
			  (uint64_t)(since_ns / GPUTOP_NS_PER_US));

	samples->count = checked_count(result, count);
	gpu->sampled_ns = now_ns;
}

void
gputop_nvml_report_processes(struct gputop_nvml_gpu *gpu, double busy_pct,
			     struct gputop_report *report)
{
	static struct listing graphics, compute;
	static struct samples samples;
	unsigned count = MAX_PROCESSES;
	int result =
		NVML(DeviceGetGraphicsRunningProcesses_v2, gpu->handle, &count, graphics.items);
	double otherwise;

	graphics.count = checked_count(result, count);
	count = MAX_PROCESSES;
	result = NVML(DeviceGetComputeRunningProcesses_v2, gpu->handle, &count, compute.items);
	compute.count = checked_count(result, count);
	if (result == NVML_INSUFFICIENT_SIZE)
		gputop_report_notice(report, "NVML lists more than %u processes, so none is shown.",
				     MAX_PROCESSES);
	else if (result != NVML_OK && result != NVML_GPU_IS_LOST)
		gputop_report_notice(report, "NVML lists no processes. %s",
				     gputop_nvml_explain(result));
	if (graphics.count + compute.count == 0)
		return;
	read_samples(gpu, &samples);
	otherwise = samples.count || busy_pct == 0 ? 0 : NAN;
	for (unsigned i = 0; i < graphics.count; i++)
		report_process(&graphics.items[i],
			       find(&compute, graphics.items[i].pid) ? "graphics,compute"
								     : "graphics",
			       &samples, otherwise, report);
	for (unsigned i = 0; i < compute.count; i++)
		if (!find(&graphics, compute.items[i].pid))
			report_process(&compute.items[i], "compute", &samples, otherwise, report);
}
