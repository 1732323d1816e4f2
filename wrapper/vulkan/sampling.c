#include "wrapper/core/settings.h"
#include "wrapper/vulkan/device.h"

#include <sys/param.h>

/* What a timestamp costs an NVIDIA H100 inside a render pass, and between two, at any stage. */
#define GPU_FINE_STAMP_NS 1100
#define GPU_EXACT_STAMP_NS 1700
#define SLICE_STAMPS (GPUTOP_VK_SLICE_ITEMS + 1)
/* Of a frame: a little under 1%, for what drivers do with our queries out of our sight. */
#define ALLOWED_SHARE 0.008
/* What fine detail still gets when the exact figures have taken it all. */
#define LEAST_SHARE 0.0008
#define MAX_PERIOD_LOG2 10U
#define EXACT_FIRST_FRAMES 16U
#define METERED_STAMPS 4

void
gputop_vk_sampling_start(struct gputop_vk_device *device)
{
	struct gputop_vk_sampling *sampling = &device->sampling;
	enum gputop_detail detail = gputop_settings()->detail;
	bool needs_labels = device->frames.boundary == GPUTOP_VK_AT_LABEL;

	sampling->wants_pipelines = detail != GPUTOP_DETAIL_LIGHT;
	sampling->wants_passes = sampling->wants_pipelines || needs_labels;
	sampling->has_budget = detail == GPUTOP_DETAIL_AUTO;
	gputop_budget_start(&sampling->budget, GPUTOP_DETAIL_LIGHT);
	gputop_output_info(&device->writer.output, GPUTOP_INFO_DETAIL, gputop_detail_names[detail]);
}

/* Threads that race here can only lose a measurement. */
void
gputop_vk_sampling_meter_stamp(struct gputop_vk_sampling *sampling, int64_t ns)
{
	if (sampling->stamps_to_meter-- == METERED_STAMPS || ns < sampling->stamp_ns)
		sampling->stamp_ns = (uint32_t)MIN(ns, UINT32_MAX);
}

/* `stamps` were written since the last plan. */
static void
choose_period(struct gputop_vk_sampling *sampling, int64_t now_ns, double stamps)
{
	double frame_ns = (double)(now_ns - sampling->since_ns) / sampling->frames;
	/* One long frame must not pay for detail that the next ones cannot afford. */
	double window_ns = MIN(frame_ns, sampling->earlier_frame_ns) * sampling->frames;
	double all_fine_stamps = (double)sampling->slices * SLICE_STAMPS;
	double fine_stamps = MIN(all_fine_stamps / (1U << sampling->period_log2), stamps);
	double cpu_ns = (double)sampling->budget.cost_ns * sampling->frames;
	/* The CPU does about as much again for a timestamp as the driver takes to record it. */
	double stamp_ns = MAX(GPU_FINE_STAMP_NS, 2.0 * sampling->stamp_ns);
	double exact_ns =
		MAX(cpu_ns - fine_stamps * stamp_ns, (stamps - fine_stamps) * GPU_EXACT_STAMP_NS);
	double spare_ns = MAX(window_ns * ALLOWED_SHARE - exact_ns, window_ns * LEAST_SHARE);
	double wanted_ns = all_fine_stamps * stamp_ns;
	uint32_t period_log2 = 0;

	while (wanted_ns > spare_ns * (1U << period_log2) && period_log2 < MAX_PERIOD_LOG2)
		period_log2++;
	if (sampling->usage.frames >= EXACT_FIRST_FRAMES)
		sampling->period_log2 = period_log2;
	sampling->earlier_frame_ns = frame_ns;
}

static __attribute__((cold, noinline)) void
plan(struct gputop_vk_device *device, int64_t now_ns)
{
	struct gputop_vk_sampling *sampling = &device->sampling;
	struct gputop_frame_record *record = &device->writer.record;
	struct gputop_usage *usage = &sampling->usage;
	uint32_t stamps = atomic_exchange(&sampling->stamps, 0) + sampling->own_stamps;

	if (sampling->stamp_ns)
		gputop_budget_meter(&sampling->budget, &sampling->budget.stamp, sampling->stamp_ns);
	usage->frames = record->frame;
	usage->stamps += stamps;
	/* A pass's two events read the clock as often as a timed call does. */
	usage->timed_calls += sampling->timed_calls + atomic_exchange(&sampling->events, 0) / 2;
	usage->draws = record->draws + record->dispatches;
	usage->binds = (uint32_t)(sampling->slices * GPUTOP_VK_SLICE_ITEMS / sampling->frames);
	gputop_budget_plan(&sampling->budget, now_ns, *usage);
	record->probe_ns = sampling->budget.cost_ns;
	if (record->probe_ns)
		record->measured |= GPUTOP_MEASURED_PROBE;
	if (sampling->has_budget)
		choose_period(sampling, now_ns, stamps);

	sampling->stamps_to_meter = METERED_STAMPS;
	sampling->frames = sampling->own_stamps = sampling->timed_calls = 0;
	sampling->slices = 0;
	sampling->submitting_ns = 0;
	sampling->since_ns = now_ns;
}

void
gputop_vk_sampling_end_frame(struct gputop_vk_device *device, int64_t now_ns)
{
	struct gputop_vk_sampling *sampling = &device->sampling;
	struct gputop_budget *budget = &sampling->budget;
	/* An odd step visits every phase, and a long one spreads a short run's over the frame. */
	uint32_t first_slice = (uint32_t)device->writer.record.frame * 633U;

	sampling->slices +=
		atomic_exchange_explicit(&sampling->next_slice, first_slice, memory_order_relaxed) -
		sampling->first_slice;
	sampling->first_slice = first_slice;
	sampling->frames++;
	if (budget->is_metering)
		gputop_budget_meter(budget, &budget->frame_end,
				    sampling->submitting_ns + gputop_now_ns() - now_ns);
	budget->is_metering = false;
	if (gputop_budget_is_due(budget, now_ns, 0, 0))
		plan(device, now_ns);
}
