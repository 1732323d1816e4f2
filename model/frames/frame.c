#include "model/frames/frame.h"

#include "protocol/channel.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define IS_COUNT(kind) (GPUTOP_FIGURE_##kind == GPUTOP_FIGURE_COUNT)
#define DESCRIBE(id, member, its_key, its_label, its_kind, its_count, version)                     \
	{                                                                                          \
		.key = (its_key),                                                                  \
		.label = (its_label),                                                              \
		.unit = IS_COUNT(its_kind) ? "" : "ms",                                            \
		.column = #member,                                                                 \
		.offset = offsetof(struct gputop_frame, member),                                   \
		.per_unit = IS_COUNT(its_kind) ? 1 : 1e6,                                          \
		.kind = GPUTOP_FIGURE_##its_kind,                                                  \
		.counted = (its_count),                                                            \
		.since = (version),                                                                \
	},

const struct gputop_metric_info gputop_metrics[GPUTOP_METRIC_COUNT] = { GPUTOP_FIGURES(DESCRIBE) };

const char *const gputop_call_class_names[GPUTOP_CALL_CLASS_COUNT] = {
	[GPUTOP_CALL_SHADER] = "shader",     [GPUTOP_CALL_UPLOAD] = "upload",
	[GPUTOP_CALL_READBACK] = "readback", [GPUTOP_CALL_SYNC] = "sync",
	[GPUTOP_CALL_DRIVER] = "driver",     [GPUTOP_CALL_ACQUIRE] = "acquire",
	[GPUTOP_CALL_ALLOCATE] = "allocate",
};

#define UNKNOWN(id, member, ...) .member = GPUTOP_UNKNOWN,

void
gputop_frame_clear(struct gputop_frame *frame)
{
	*frame = (struct gputop_frame){ .gpu_begin_ns = GPUTOP_UNKNOWN,
					.process_cores = NAN,
					.busiest_thread_cores = NAN,
					.other_thread_cores = NAN,
					.ready_share = NAN,
					.swap_interval = GPUTOP_SWAP_INTERVAL_UNKNOWN,
					GPUTOP_FIGURES(UNKNOWN) };
}

void
gputop_frame_take_figures(struct gputop_frame *frame, const struct gputop_frame_record *record)
{
	unsigned counted = record->measured & GPUTOP_MEASURED_BINDS ? GPUTOP_COUNTED_COUNT
								    : GPUTOP_COUNTED_PROGRAM_BINDS;

	for (int i = 0; i < GPUTOP_METRIC_COUNT; i++) {
		if (gputop_metrics[i].counted < counted)
			*gputop_frame_figure(frame, i) = record->counts[gputop_metrics[i].counted];
	}
	if (record->measured & GPUTOP_MEASURED_SPIN)
		frame->spin_ns = record->spin_us * GPUTOP_NS_PER_US;
	if (record->measured & GPUTOP_MEASURED_PROBE)
		frame->probe_ns = record->probe_ns;
}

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

struct gputop_frame_shader *
gputop_frame_add_shader(struct gputop_frame *frame)
{
	struct gputop_frame_detail *detail = detail_of(frame);

	return GPUTOP_APPEND(detail->shaders, detail->shader_count);
}

struct gputop_frame_draw *
gputop_frame_add_draw(struct gputop_frame *frame)
{
	struct gputop_frame_detail *detail = detail_of(frame);

	return GPUTOP_APPEND(detail->draws, detail->draw_count);
}

struct gputop_frame_span *
gputop_frame_add_span(struct gputop_frame *frame)
{
	struct gputop_frame_detail *detail = detail_of(frame);

	return GPUTOP_APPEND(detail->spans, detail->span_count);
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
		if (frame->detail->calls[i].call_class == call_class &&
		    !frame->detail->calls[i].tid)
			total_ns = gputop_add_known(total_ns, frame->detail->calls[i].total_ns);
	}
	return total_ns;
}

size_t
gputop_frame_bytes(const struct gputop_frame *frame)
{
	const struct gputop_frame_detail *detail = frame->detail;

	if (!detail)
		return sizeof(*frame);

	size_t lists = detail->call_count * sizeof(*detail->calls) +
		       detail->pass_count * sizeof(*detail->passes) +
		       detail->shader_count * sizeof(*detail->shaders) +
		       detail->draw_count * sizeof(*detail->draws) +
		       detail->span_count * sizeof(*detail->spans);
	/* A list grows by doubling. */
	return sizeof(*frame) + sizeof(*detail) + lists * 3 / 2 +
	       detail->counter_count * sizeof(*detail->counters);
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
	free(detail->shaders);
	free(detail->draws);
	free(detail->spans);
	free(detail);
	((struct gputop_frame *)frame)->detail = NULL;
}
