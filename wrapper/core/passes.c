#include "wrapper/core/passes.h"

#include "util/clock.h"
#include "wrapper/core/list.h"

static void
begin(struct gputop_passes *passes, uint32_t depth)
{
	struct gputop_open_pass *open = &passes->open[depth];

	open->record = NULL;
	if (depth >= GPUTOP_MAX_PASS_DEPTH || passes->frame_count == GPUTOP_MAX_FRAME_PASSES ||
	    passes->head - passes->tail == GPUTOP_MAX_WAITING_PASSES ||
	    (depth > 0 && !open[-1].record)) {
		passes->left_some_out = true;
		return;
	}
	passes->frame_count++;
	open->record = &passes->waiting[passes->head++ % GPUTOP_MAX_WAITING_PASSES];
	*open->record = (struct gputop_waiting_pass){
		.name = open->name,
		.depth = (uint16_t)depth,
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
	if (passes->depth == GPUTOP_MAX_OPEN_PASSES)
		return;
	passes->open[passes->depth].name = (uint16_t)name;
	begin(passes, passes->depth++);
}

void
gputop_passes_pop(struct gputop_passes *passes)
{
	if (passes->depth > 0)
		end(passes, --passes->depth);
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
	passes->left_some_out = false;
	passes->frame_count = 0;
	return count;
}

void
gputop_passes_begin_frame(struct gputop_passes *passes)
{
	for (uint32_t depth = 0; depth < passes->depth; depth++)
		begin(passes, depth);
}

static void
write_passes(struct gputop_passes *passes, uint32_t first, uint32_t count, uint64_t frame,
	     bool has_gpu, int64_t end_ns)
{
	struct gputop_list list;

	gputop_list_begin(&list, passes->output, GPUTOP_RECORD_PASSES, frame);
	for (uint32_t i = 0; frame && i < count; i++) {
		const struct gputop_waiting_pass *pass =
			&passes->waiting[(first + i) % GPUTOP_MAX_WAITING_PASSES];
		struct gputop_gpu_time gpu = { GPUTOP_UNKNOWN, GPUTOP_UNKNOWN };

		if (has_gpu)
			gpu = passes->clock.between(passes->clock.timer, pass->from, pass->to,
						    end_ns);

		struct gputop_pass_entry entry = {
			.name = pass->name,
			.depth = pass->depth,
			.cpu_begin_ns = pass->cpu_begin_ns,
			.cpu_ns = pass->cpu_ns,
			.gpu_begin_ns = gpu.begin_ns,
			.gpu_ns = gpu.total_ns,
		};
		gputop_list_add(&list, &entry, sizeof(entry));
	}
	gputop_list_end(&list);
}

void
gputop_passes_publish(struct gputop_passes *passes, uint32_t count, uint64_t frame, bool has_gpu,
		      int64_t end_ns)
{
	write_passes(passes, passes->tail, count, frame, has_gpu, end_ns);
	passes->tail += count;
}

void
gputop_passes_publish_newest(struct gputop_passes *passes, uint32_t count, uint64_t frame)
{
	passes->head -= count;
	write_passes(passes, passes->head, count, frame, false, 0);
}

void
gputop_passes_publish_early(struct gputop_passes *passes, uint32_t earlier, uint32_t count,
			    uint64_t frame)
{
	write_passes(passes, passes->tail + earlier, count, frame, false, 0);
}
