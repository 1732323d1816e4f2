/*
 * Labels can begin in one command buffer and end in another, or in a later submission. So a pass
 * is measured on its queue's busy clock, which leaves out the gaps between batches.
 */
#include "wrapper/core/passes.h"
#include "wrapper/core/list.h"
#include "wrapper/vulkan/device.h"

#define SHADERS_PER_RECORD                                                                         \
	((GPUTOP_RECORD_BLOCK_BYTES - sizeof(struct gputop_shader_times_record)) /                 \
	 sizeof(struct gputop_shader_time_entry))

/* When an event happened. Either can be GPUTOP_UNKNOWN. */
struct moment {
	int64_t busy_ns;
	int64_t shown_ns;
};

static int64_t
between(int64_t earlier_ns, int64_t later_ns)
{
	return earlier_ns == GPUTOP_UNKNOWN || later_ns < earlier_ns ? GPUTOP_UNKNOWN
								     : later_ns - earlier_ns;
}

static __attribute__((cold)) void
explain_limits(struct gputop_vk_device *device)
{
	gputop_output_notice(
		&device->writer.output, GPUTOP_TOPIC_PASSES,
		"Some passes or shaders are left out. The limits are %u passes in a frame, "
		"%u deep, %u pairs of shader and pass in a frame, and %u timestamps in "
		"a command buffer.",
		GPUTOP_MAX_FRAME_PASSES, GPUTOP_MAX_PASS_DEPTH, GPUTOP_VK_MAX_SHADER_TIMES,
		GPUTOP_VK_MAX_EVENTS);
}

/* Returns the innermost open pass that has an entry, among the first `depth`; or NULL. */
static const struct gputop_pass_entry *
enclosing(const struct gputop_vk_queue *queue, uint32_t depth)
{
	for (depth = depth < GPUTOP_MAX_PASS_DEPTH ? depth : GPUTOP_MAX_PASS_DEPTH; depth-- > 0;) {
		if (queue->open[depth].index != GPUTOP_VK_NO_PASS)
			return &queue->device->results.passes[queue->open[depth].index];
	}
	return NULL;
}

static inline void
add_entry(struct gputop_vk_queue *queue, uint32_t depth, struct moment moment)
{
	struct gputop_vk_results *results = &queue->device->results;
	struct gputop_vk_open_pass *open = &queue->open[depth];
	const struct gputop_pass_entry *parent = enclosing(queue, depth);

	open->since_ns = moment.busy_ns;
	open->index = GPUTOP_VK_NO_PASS;
	if (open->begin.name == GPUTOP_NO_NAME)
		return;
	if (results->pass_count + gputop_passes_kept_from(parent ? parent->depth + 1 : 0) >=
	    GPUTOP_MAX_FRAME_PASSES) {
		results->is_past_limit = true;
		return;
	}
	open->index = results->pass_count++;
	results->passes[open->index] = (struct gputop_pass_entry){
		.name = open->begin.name,
		.depth = parent ? parent->depth + 1 : 0,
		.cpu_begin_ns = open->begin.cpu_ns == GPUTOP_VK_RECORDED_EARLIER
					? GPUTOP_UNKNOWN
					: open->begin.cpu_ns,
		.cpu_ns = GPUTOP_UNKNOWN,
		.gpu_begin_ns = moment.shown_ns,
		.gpu_ns = GPUTOP_UNKNOWN,
		.run_weight =
			open->begin.weight_log2 ? (uint16_t)(1U << open->begin.weight_log2) : 0,
		.queue = queue->lane,
	};
}

/* `end` is NULL for a pass that is cut off. */
static void
finish_entry(struct gputop_vk_queue *queue, const struct gputop_vk_open_pass *open,
	     const struct gputop_vk_event *end, int64_t busy_ns)
{
	if (open->index == GPUTOP_VK_NO_PASS)
		return;

	struct gputop_pass_entry *pass = &queue->device->results.passes[open->index];
	pass->gpu_ns = between(open->since_ns, busy_ns);
	if (end && end->recording == open->begin.recording)
		pass->cpu_ns = between(open->begin.cpu_ns, end->cpu_ns);
}

static void
begin_pass(struct gputop_vk_queue *queue, const struct gputop_vk_event *event, struct moment moment)
{
	if (queue->depth < GPUTOP_MAX_PASS_DEPTH) {
		queue->open[queue->depth].begin = *event;
		add_entry(queue, queue->depth, moment);
	} else {
		queue->device->results.is_past_limit = true;
	}
	queue->depth++;
}

/* A label and a render pass need not nest, so each kind ends the innermost of its own. */
static void
end_pass(struct gputop_vk_queue *queue, const struct gputop_vk_event *event, struct moment moment)
{
	uint32_t found = queue->depth;

	if (queue->depth > GPUTOP_MAX_PASS_DEPTH) {
		queue->depth--;
		return;
	}
	while (found > 0 && queue->open[found - 1].begin.kind != event->kind - 1)
		found--;
	if (found-- == 0)
		return;
	finish_entry(queue, &queue->open[found], event, moment.busy_ns);
	for (queue->depth--; found < queue->depth; found++)
		queue->open[found] = queue->open[found + 1];
}

static __attribute__((noinline)) void
add_shader(struct gputop_vk_queue *queue, const struct gputop_vk_event *event, int64_t gpu_ns)
{
	struct gputop_vk_shader_times *times = &queue->device->results.shaders;
	const struct gputop_pass_entry *pass = enclosing(queue, queue->depth);
	struct gputop_shader_time_entry wanted = { event->name,
						   pass ? (uint16_t)pass->name : GPUTOP_NO_NAME };
	struct gputop_shader_time_entry *entry;

	/* Places are never emptied: one that an earlier frame left does not lead back to itself. */
	for (uint32_t place = (uint32_t)wanted.shader * 37 + wanted.pass;; place++) {
		uint16_t *index = &times->places[place %= GPUTOP_COUNT(times->places)];

		if (*index >= times->count || times->placed_at[*index] != place) {
			if (times->count == GPUTOP_VK_MAX_SHADER_TIMES) {
				queue->device->results.is_past_limit = true;
				return;
			}
			*index = (uint16_t)times->count++;
			times->all[*index] = wanted;
			times->placed_at[*index] = (uint16_t)place;
		}
		entry = &times->all[*index];
		if (entry->shader == wanted.shader && entry->pass == wanted.pass)
			break;
	}
	entry->draws += event->work << event->weight_log2;
	entry->gpu_ns = gpu_ns == GPUTOP_UNKNOWN || entry->gpu_ns == GPUTOP_UNKNOWN
				? GPUTOP_UNKNOWN
				: entry->gpu_ns + (gpu_ns << event->weight_log2);
}

static struct moment
moment_of(const struct gputop_vk_queue *queue, const struct gputop_vk_batch *batch,
	  const struct gputop_vk_span *span, const struct gputop_vk_event *event)
{
	struct moment moment = { GPUTOP_UNKNOWN, GPUTOP_UNKNOWN };

	if (batch->is_label && queue->bits)
		moment.busy_ns = queue->busy_ns;
	if (!span || event->stamp == GPUTOP_VK_NO_STAMP)
		return moment;

	int64_t offset_ns = gputop_vk_clock_between_ns(&queue->device->clock, batch->begin_ticks,
						       event->stamp, queue->bits);
	if (offset_ns < 0 || offset_ns > span->end_ns - span->begin_ns)
		return moment;
	moment.busy_ns = queue->busy_ns + offset_ns;
	if (span->shown_ns != GPUTOP_UNKNOWN)
		moment.shown_ns = span->shown_ns + offset_ns;
	return moment;
}

/* A pass that began before this batch with no place on the time line takes the batch's. */
static void
enter_batch(struct gputop_vk_queue *queue, const struct gputop_vk_span *span)
{
	for (uint32_t i = 0; i < queue->depth && i < GPUTOP_MAX_PASS_DEPTH; i++) {
		struct gputop_vk_open_pass *open = &queue->open[i];

		if (!span)
			open->since_ns = GPUTOP_UNKNOWN;
		else if (open->since_ns == queue->busy_ns && open->index != GPUTOP_VK_NO_PASS)
			queue->device->results.passes[open->index].gpu_begin_ns = span->shown_ns;
	}
}

void
gputop_vk_passes_add(struct gputop_vk_queue *queue, const struct gputop_vk_batch *batch,
		     const struct gputop_vk_span *span)
{
	struct gputop_vk_results *results = &queue->device->results;
	const struct gputop_vk_trace *trace = &batch->trace;
	const struct gputop_vk_event *shader = NULL;
	struct moment moment = { 0 };

	/* The ends of the open passes may be in what is missing. */
	if (batch->follows_gap)
		queue->depth = 0;
	if (!batch->is_label && queue->depth > 0)
		enter_batch(queue, span);
	results->shaders.is_sampled |= trace->is_sampled;

	for (const struct gputop_vk_event *event = trace->events;
	     event < trace->events + trace->event_count; event++) {
		int64_t earlier_ns = moment.busy_ns;

		if (event == trace->events || event->stamp != event[-1].stamp)
			moment = moment_of(queue, batch, span, event);
		if (shader)
			add_shader(queue, shader, between(earlier_ns, moment.busy_ns));
		shader = event->kind == GPUTOP_VK_BEGIN_SHADER ? event : NULL;
		if (event->kind == GPUTOP_VK_BEGIN_LABEL || event->kind == GPUTOP_VK_BEGIN_TARGET)
			begin_pass(queue, event, moment);
		else if (event->kind == GPUTOP_VK_END_LABEL || event->kind == GPUTOP_VK_END_TARGET)
			end_pass(queue, event, moment);
	}
	if (span)
		queue->busy_ns += span->end_ns - span->begin_ns;
	if (trace->is_cut_short) {
		results->is_past_limit = true;
		queue->depth = 0;
	}
}

/* A frame with none, as a sampled one can be, counts in the next record. */
static void
publish_shaders(struct gputop_vk_device *device, uint64_t frame)
{
	struct gputop_vk_shader_times *times = &device->results.shaders;
	union {
		struct gputop_shader_times_record record;
		char bytes[GPUTOP_RECORD_BLOCK_BYTES];
	} buffer;
	times->frames++;
	for (uint32_t done = 0; done < times->count;) {
		uint32_t left = times->count - done;
		uint32_t count = left < SHADERS_PER_RECORD ? left : SHADERS_PER_RECORD;
		size_t size = count * sizeof(*times->all);

		buffer.record = (struct gputop_shader_times_record){
			{ GPUTOP_RECORD_SHADER_TIMES, (uint16_t)(sizeof(buffer.record) + size),
			  count },
			.frame = frame,
			.frames = times->frames,
			.is_sampled = times->is_sampled,
		};
		memcpy(buffer.record.times, times->all + done, size);
		gputop_output_write(&device->writer.output, &buffer.record.header);
		done += count;
	}
	if (times->count > 0)
		times->frames = 0;
}

/* A pass that is open at the end of a frame continues in the next. */
void
gputop_vk_passes_publish(struct gputop_vk_device *device, uint64_t frame)
{
	struct gputop_vk_results *results = &device->results;
	struct gputop_list list;

	gputop_list_begin(&list, &device->writer.output, GPUTOP_RECORD_PASSES, frame);
	for (struct gputop_vk_queue *queue = device->queues; queue; queue = queue->next) {
		for (uint32_t i = 0; i < queue->depth && i < GPUTOP_MAX_PASS_DEPTH; i++)
			finish_entry(queue, &queue->open[i], NULL,
				     queue->bits ? queue->busy_ns : GPUTOP_UNKNOWN);
		for (uint32_t i = 0; queue->is_used && i < results->pass_count; i++) {
			if (results->passes[i].queue == queue->lane)
				gputop_list_add(&list, &results->passes[i],
						sizeof(*results->passes));
		}
	}
	gputop_list_end(&list);
	if (device->sampling.wants_pipelines && !results->is_spoiled)
		publish_shaders(device, frame);
	if (results->is_past_limit)
		explain_limits(device);

	results->pass_count = results->shaders.count = 0;
	results->is_past_limit = results->shaders.is_sampled = false;
	for (struct gputop_vk_queue *queue = device->queues; queue; queue = queue->next) {
		for (uint32_t i = 0; i < queue->depth && i < GPUTOP_MAX_PASS_DEPTH; i++) {
			queue->open[i].begin.cpu_ns = GPUTOP_UNKNOWN;
			add_entry(queue, i, (struct moment){ queue->busy_ns, GPUTOP_UNKNOWN });
		}
	}
}
