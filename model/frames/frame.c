#include "model/frames/frame.h"

#include "protocol/channel.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define FIELD(name) offsetof(struct gputop_frame, name)

const struct gputop_metric_info gputop_metrics[GPUTOP_METRIC_COUNT] = {
	[GPUTOP_METRIC_FRAME] = { "frame_ms", "Frame", "ms", FIELD(frame_ns), 1e6 },
	[GPUTOP_METRIC_CPU] = { "cpu_ms", "CPU", "ms", FIELD(cpu_ns), 1e6 },
	[GPUTOP_METRIC_WAIT] = { "wait_ms", "Wait", "ms", FIELD(wait_ns), 1e6 },
	[GPUTOP_METRIC_SWAP] = { "swap_ms", "Swap", "ms", FIELD(swap_ns), 1e6 },
	[GPUTOP_METRIC_GPU] = { "gpu_ms", "GPU", "ms", FIELD(gpu_ns), 1e6 },
	[GPUTOP_METRIC_DRAWS] = { "draws", "Draws", "", FIELD(draws), 1 },
	[GPUTOP_METRIC_DISPATCHES] = { "dispatches", "Dispatches", "", FIELD(dispatches), 1 },
};

const char *const gputop_call_class_names[GPUTOP_CALL_CLASS_COUNT] = {
	[GPUTOP_CALL_SHADER] = "shader",
	[GPUTOP_CALL_UPLOAD] = "upload",
	[GPUTOP_CALL_READBACK] = "readback",
	[GPUTOP_CALL_SYNC] = "sync",
};

static struct gputop_frame_detail *
detail_of(struct gputop_frame *frame)
{
	if (!frame->detail) {
		frame->detail = gputop_alloc(1, sizeof(*frame->detail));
		frame->detail->counter_set = GPUTOP_NO_COUNTER_SET;
	}
	return frame->detail;
}

struct gputop_frame_call *
gputop_frame_add_call(struct gputop_frame *frame)
{
	struct gputop_frame_detail *detail = detail_of(frame);

	return GPUTOP_APPEND(detail->calls, detail->call_count);
}

struct gputop_frame_pass *
gputop_frame_add_pass(struct gputop_frame *frame)
{
	struct gputop_frame_detail *detail = detail_of(frame);

	return GPUTOP_APPEND(detail->passes, detail->pass_count);
}

void
gputop_frame_set_counters(struct gputop_frame *frame, int32_t set, const double *values,
			  uint32_t count)
{
	struct gputop_frame_detail *detail = detail_of(frame);

	detail->counter_set = set;
	detail->counter_count = count;
	detail->counters = gputop_realloc(detail->counters, count, sizeof(*values));
	if (count)
		memcpy(detail->counters, values, count * sizeof(*values));
}

int64_t
gputop_frame_call_ns(const struct gputop_frame *frame, enum gputop_call_class call_class)
{
	int64_t total_ns = 0;

	for (uint32_t i = 0; frame->detail && i < frame->detail->call_count; i++) {
		if (frame->detail->calls[i].call_class == call_class)
			total_ns = gputop_add_known(total_ns, frame->detail->calls[i].total_ns);
	}
	return total_ns;
}

void
gputop_frame_release(void *frame)
{
	struct gputop_frame_detail *detail = ((struct gputop_frame *)frame)->detail;

	if (!detail)
		return;
	free(detail->calls);
	free(detail->passes);
	free(detail->counters);
	free(detail);
	((struct gputop_frame *)frame)->detail = NULL;
}
