#include "wrapper/core/settings.h"
#include "wrapper/vulkan/device.h"

/* A timestamp costs an H100 about 0.8 us, which is more than it costs the CPU. */
#define SLICE_COST_NS ((GPUTOP_VK_SLICE_ITEMS + 1) * 800)
/* Half of the 1% is left for the frame itself and its outer passes. */
#define BUDGET_DIVISOR 200
/* A scene with no more than this is exact at any frame rate. Others get one a frame. */
#define SMALL_SCENE_SLICES 3U
#define MAX_PERIOD_LOG2 10U
#define FRAMES_PER_REVIEW 16U

void
gputop_vk_sampling_start(struct gputop_vk_device *device)
{
	struct gputop_vk_sampling *sampling = &device->sampling;
	enum gputop_detail detail = gputop_settings()->detail;
	bool needs_labels = device->frames.boundary == GPUTOP_VK_AT_LABEL;

	sampling->wants_pipelines = detail != GPUTOP_DETAIL_LIGHT;
	sampling->wants_passes = sampling->wants_pipelines || needs_labels;
	sampling->has_budget = detail == GPUTOP_DETAIL_AUTO;
	sampling->since_ns = gputop_now_ns();
	gputop_output_info(&device->writer.output, GPUTOP_INFO_DETAIL, gputop_detail_names[detail]);
}

static void
review(struct gputop_vk_sampling *sampling, int64_t now_ns)
{
	uint64_t affordable =
		(uint64_t)(now_ns - sampling->since_ns) / BUDGET_DIVISOR / SLICE_COST_NS;
	uint32_t period_log2 = 0;

	if (sampling->slices <= (uint64_t)SMALL_SCENE_SLICES * sampling->frames)
		affordable = sampling->slices;
	else if (affordable < sampling->frames)
		affordable = sampling->frames;
	while (sampling->slices >> period_log2 > affordable && period_log2 < MAX_PERIOD_LOG2)
		period_log2++;
	atomic_store_explicit(&sampling->period_log2, period_log2, memory_order_relaxed);
	sampling->frames = 0;
	sampling->slices = 0;
	sampling->since_ns = now_ns;
}

void
gputop_vk_sampling_end_frame(struct gputop_vk_device *device, int64_t now_ns)
{
	struct gputop_vk_sampling *sampling = &device->sampling;
	/* An odd step visits every phase, and a long one spreads a short run's over the frame. */
	uint32_t first_slice = (uint32_t)device->writer.record.frame * 633U;

	if (!sampling->has_budget)
		return;
	sampling->slices +=
		atomic_exchange_explicit(&sampling->next_slice, first_slice, memory_order_relaxed) -
		sampling->first_slice;
	sampling->first_slice = first_slice;
	if (++sampling->frames == FRAMES_PER_REVIEW)
		review(sampling, now_ns);
}
