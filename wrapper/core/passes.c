#include "wrapper/core/passes.h"

#include "util/clock.h"
#include "wrapper/core/list.h"

static void
set_depth(struct gputop_passes *passes, uint32_t depth)
{
	passes->depth = depth;
	passes->slice =
		&passes->slices[depth < GPUTOP_MAX_PASS_DEPTH ? depth : GPUTOP_MAX_PASS_DEPTH - 1];
}

void
gputop_passes_start(struct gputop_passes *passes, struct gputop_output *output,
		    struct gputop_pass_clock clock, struct gputop_slice *slices)
{
	passes->output = output;
	passes->clock = clock;
	passes->slices = slices;
	set_depth(passes, 0);
}

static bool
has_room(const struct gputop_passes *passes, uint32_t depth)
{
	uint32_t kept = gputop_passes_kept_from(depth);

	return depth < GPUTOP_MAX_PASS_DEPTH &&
	       passes->frame_count + kept < GPUTOP_MAX_FRAME_PASSES &&
	       passes->head - passes->tail + kept < GPUTOP_MAX_WAITING_PASSES;
}

static void
begin(struct gputop_passes *passes, uint32_t depth, uint32_t weight)
{
	struct gputop_open_pass *open = &passes->open[depth];

	open->record = NULL;
	passes->needs_ending = true;
	if (!has_room(passes, depth) || (depth > 0 && !open[-1].record)) {
		passes->left_some_out = true;
		return;
	}
	if (depth > 0)
		weight *= open[-1].record->weight;
	passes->frame_count++;
	open->record = &passes->waiting[passes->head++ % GPUTOP_MAX_WAITING_PASSES];
	*open->record = (struct gputop_waiting_pass){
		.name = open->name,
		.depth = (uint16_t)depth,
		.weight = weight < UINT16_MAX ? (uint16_t)weight : UINT16_MAX,
		.from = passes->clock.mark(passes->clock.timer),
	};
	open->record->cpu_begin_ns = gputop_now_ns();
}

static void
end(struct gputop_passes *passes, uint32_t depth)
{
	struct gputop_waiting_pass *record = passes->open[depth].record;

	if (!record)
		return;
	record->cpu_ns = gputop_now_ns() - record->cpu_begin_ns;
	record->to = passes->clock.mark(passes->clock.timer);
	passes->open[depth].record = NULL;
}

void
gputop_passes_push(struct gputop_passes *passes, uint32_t name)
{
	uint32_t weight = gputop_slice_take(passes->slice);

	if (passes->depth == GPUTOP_MAX_OPEN_PASSES) {
		passes->skipped++;
		return;
	}
	passes->open[passes->depth].name = (uint16_t)name;
	begin(passes, passes->depth, weight);
	set_depth(passes, passes->depth + 1);
}

void
gputop_passes_pop(struct gputop_passes *passes)
{
	if (passes->depth == 0)
		return;
	set_depth(passes, passes->depth - 1);
	end(passes, passes->depth);
}

uint32_t
gputop_passes_innermost(const struct gputop_passes *passes)
{
	return passes->open[passes->depth - 1].name;
}

void
gputop_passes_rename(struct gputop_passes *passes, uint32_t name)
{
	struct gputop_open_pass *open = &passes->open[passes->depth - 1];

	open->name = (uint16_t)name;
	if (open->record)
		open->record->name = open->name;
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
		set_depth(passes, passes->depth + 1);
	}
}

void
gputop_passes_forget_frame(struct gputop_passes *passes)
{
	passes->head -= passes->frame_count;
	passes->frame_count = 0;
}

uint32_t
gputop_passes_end_frame(struct gputop_passes *passes)
{
	uint32_t count = passes->frame_count;

	for (uint32_t depth = passes->depth; depth-- > 0;)
		end(passes, depth);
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
		begin(passes, depth, 1);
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
			.cpu_begin_ns = pass->cpu_begin_ns,
			.cpu_ns = pass->cpu_ns,
			.gpu_begin_ns = gpu.begin_ns,
			.gpu_ns = gpu.total_ns,
			.run_weight = pass->weight > 1 ? pass->weight : 0,
		};
		gputop_list_add(&list, &entry, sizeof(entry));
	}
	gputop_list_end(&list);
}
