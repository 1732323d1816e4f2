#include "wrapper/core/passes.h"

#include "util/clock.h"
#include "wrapper/core/list.h"

void
gputop_passes_start(struct gputop_passes *passes, struct gputop_output *output,
		    struct gputop_pass_clock clock, struct gputop_slice *slices)
{
	passes->output = output;
	passes->clock = clock;
	passes->slices = slices;
	passes->ticks_are_cycles = gputop_ticks_can_be_cycles();
	gputop_passes_set_depth(passes, 0);
}

void
gputop_passes_begin_first(struct gputop_passes *passes)
{
	passes->needs_ending = true;
	passes->before_first = gputop_ticks_read_both(passes->ticks_are_cycles);
}

void
gputop_passes_doubt(struct gputop_passes *passes)
{
	if (passes->depth > 0 && passes->skipped == 0 && passes->open[passes->depth - 1].record)
		passes->open[passes->depth - 1].record->from = GPUTOP_NO_PLACE;
}

uint16_t
gputop_passes_innermost_exact(const struct gputop_passes *passes)
{
	for (uint32_t depth = passes->depth; depth-- > 0;) {
		const struct gputop_waiting_pass *record = passes->open[depth].record;

		if (record && record->weight == 1)
			return (uint16_t)(record - passes->waiting);
	}
	return GPUTOP_NO_PLACE;
}

/* A group that outlasts its frame may never end, and would hide all the passes to come. */
static void
adopt_skipped(struct gputop_passes *passes)
{
	while (passes->skipped > 0 && passes->depth < GPUTOP_MAX_OPEN_PASSES &&
	       passes->slice->stride != GPUTOP_SLICE_NEVER) {
		passes->open[passes->depth] = (struct gputop_open_pass){
			(uint16_t)gputop_output_fixed_name(passes->output, "(unnamed)", SIZE_MAX),
		};
		passes->skipped--;
		gputop_passes_set_depth(passes, passes->depth + 1);
	}
}

void
gputop_passes_forget_frame(struct gputop_passes *passes)
{
	passes->head -= passes->frame_count;
	passes->frame_count = 0;
}

static void
end_records(struct gputop_passes *passes, uint16_t place)
{
	struct gputop_ticks_reading first = passes->before_first;
	struct gputop_ticks_reading last = gputop_ticks_read_both(passes->ticks_are_cycles);
	double tick_ns = gputop_ticks_length_ns(first, last);

	for (uint32_t depth = 0; depth < passes->depth && passes->open[depth].record; depth++) {
		passes->open[depth].record->cpu_end = last.ticks;
		passes->open[depth].record->to = place;
	}
	for (uint32_t at = passes->head - passes->frame_count; at != passes->head; at++) {
		struct gputop_waiting_pass *pass = &passes->waiting[at % GPUTOP_MAX_WAITING_PASSES];

		/* The counters of two cores can drift apart after the kernel has trusted them. */
		pass->cpu_end = pass->cpu_end < pass->cpu_begin
					? GPUTOP_UNKNOWN
					: gputop_ticks_to_ns(first, tick_ns, pass->cpu_end);
		pass->cpu_begin = gputop_ticks_to_ns(first, tick_ns, pass->cpu_begin);
	}
}

uint32_t
gputop_passes_end_frame(struct gputop_passes *passes, uint16_t place)
{
	uint32_t count = passes->frame_count;

	if (count > 0)
		end_records(passes, place);
	if (passes->left_some_out)
		gputop_output_notice(
			passes->output, GPUTOP_TOPIC_PASSES,
			"Some passes are left out: the limits are %u in a frame, nested %u "
			"deep. Their time counts in the pass around them.",
			GPUTOP_MAX_FRAME_PASSES, GPUTOP_MAX_PASS_DEPTH);
	adopt_skipped(passes);
	passes->left_some_out = passes->needs_ending = false;
	passes->frame_count = 0;
	return count;
}

void
gputop_passes_begin_frame(struct gputop_passes *passes)
{
	for (uint32_t depth = 0; depth < passes->depth; depth++) {
		if (depth < GPUTOP_MAX_PASS_DEPTH)
			gputop_slice_pass_by(&passes->slices[depth]);

		struct gputop_waiting_pass *record = gputop_passes_record(passes, depth, 1);
		if (record) {
			record->from = 0;
			record->cpu_begin = passes->before_first.ticks;
		}
	}
}

void
gputop_passes_publish(const struct gputop_passes *passes, uint32_t first, uint32_t count,
		      uint64_t frame, bool has_gpu, int64_t end_ns)
{
	struct gputop_list list;

	gputop_list_begin(&list, passes->output, GPUTOP_RECORD_PASSES, frame);
	for (uint32_t i = 0; frame && i < count; i++) {
		const struct gputop_waiting_pass *pass =
			&passes->waiting[(first + i) % GPUTOP_MAX_WAITING_PASSES];
		struct gputop_gpu_time gpu = { GPUTOP_UNKNOWN, GPUTOP_UNKNOWN };

		if (has_gpu && pass->from != GPUTOP_NO_PLACE && pass->to != GPUTOP_NO_PLACE)
			gpu = passes->clock.between(passes->clock.timer, pass->from, pass->to,
						    end_ns);

		struct gputop_pass_entry entry = {
			.name = pass->name,
			.depth = pass->depth,
			.cpu_begin_ns = pass->cpu_begin,
			.cpu_ns = pass->cpu_end == GPUTOP_UNKNOWN ? GPUTOP_UNKNOWN
								  : pass->cpu_end - pass->cpu_begin,
			.gpu_begin_ns = gpu.begin_ns,
			.gpu_ns = gpu.total_ns,
			.run_weight = pass->weight > 1 ? pass->weight : 0,
		};
		gputop_list_add(&list, &entry, sizeof(entry));
	}
	gputop_list_end(&list);
}
