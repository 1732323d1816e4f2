/* Writes the layer's queries into a program's command buffer. */
#include "wrapper/vulkan/device.h"

#include <stdlib.h>
#include <string.h>

#define KEPT_EVENTS 256U

bool
gputop_vk_trace_append(struct gputop_vk_trace *trace, const struct gputop_vk_trace *more)
{
	trace->is_cut_short |= more->is_cut_short;
	trace->lacks_counters |= more->lacks_counters;
	trace->is_sampled |= more->is_sampled;
	if (more->event_count + more->run_count == 0)
		return true;

	/* The runs matter more: queries that are not reset must not be written. */
	if (!GPUTOP_VK_RESERVE(trace->runs, trace->run_capacity,
			       trace->run_count + more->run_count)) {
		trace->is_cut_short = trace->lacks_counters = true;
		return false;
	}
	for (uint32_t i = 0; i < more->run_count; i++) {
		trace->runs[trace->run_count++] = more->runs[i];
		more->runs[i].block->references++;
	}
	if (!GPUTOP_VK_RESERVE(trace->events, trace->event_capacity,
			       trace->event_count + more->event_count)) {
		trace->is_cut_short = true;
		return false;
	}
	if (more->event_count > 0)
		memcpy(trace->events + trace->event_count, more->events,
		       more->event_count * sizeof(*more->events));
	trace->event_count += more->event_count;
	return true;
}

void
gputop_vk_trace_clear(struct gputop_vk_trace *trace, struct gputop_vk_queries *queries)
{
	while (trace->run_count > 0)
		gputop_vk_queries_release(queries, trace->runs[--trace->run_count].block);
	if (trace->event_capacity > KEPT_EVENTS && trace->event_count < trace->event_capacity / 4) {
		free(trace->events);
		trace->events = NULL;
		trace->event_capacity = 0;
	}
	trace->event_count = 0;
	trace->is_cut_short = trace->lacks_counters = trace->is_sampled = false;
}

static __attribute__((noinline)) struct gputop_vk_run *
begin_run(struct gputop_vk_commands *commands, enum gputop_vk_query_kind kind, bool fits)
{
	struct gputop_vk_device *device = commands->device;
	struct gputop_vk_trace *trace = &commands->trace;

	if (!GPUTOP_VK_RESERVE(trace->runs, trace->run_capacity, trace->run_count + 1))
		return NULL;
	gputop_vk_lock(device);
	if (fits) {
		commands->blocks[kind]->references++;
	} else {
		commands->blocks[kind] = gputop_vk_queries_take(&device->queries, kind);
		commands->next_queries[kind] = 0;
	}
	if (!commands->blocks[kind]) {
		commands->can_query = false;
		gputop_output_notice(
			&device->writer.output, GPUTOP_TOPIC_PASSES,
			"Some passes and shaders have no GPU time, as gputop's queries ran out. "
			"There are enough for about %u recorded command buffers.",
			(GPUTOP_VK_MAX_POOLS - GPUTOP_VK_BATCH_POOLS) * GPUTOP_VK_POOL_BLOCKS);
	}
	gputop_vk_unlock(device);
	if (!commands->blocks[kind])
		return NULL;

	commands->last_runs[kind] = trace->run_count;
	trace->runs[trace->run_count] =
		(struct gputop_vk_run){ commands->blocks[kind], commands->next_queries[kind] };
	return &trace->runs[trace->run_count++];
}

/* Returns the query's number in `commands->blocks[kind]`, or -1 if there are no more. */
static inline int
take_query(struct gputop_vk_commands *commands, enum gputop_vk_query_kind kind)
{
	uint16_t width = commands->view_count;
	bool fits = commands->blocks[kind] &&
		    commands->next_queries[kind] + width <= GPUTOP_VK_BLOCK_QUERIES;
	struct gputop_vk_run *run = fits ? &commands->trace.runs[commands->last_runs[kind]] : NULL;

	if (!fits || run->padding > 0)
		run = begin_run(commands, kind, fits);
	if (!run)
		return -1;
	run->padding = width - 1;
	commands->next_queries[kind] += width;
	return run->first + run->count++;
}

/* The bottom of the pipe: a timestamp at its top can come before a semaphore's wait is over. */
static inline void
record_stamp(const struct gputop_vk_commands *commands, uint32_t query)
{
	const struct gputop_vk_block *block = commands->blocks[GPUTOP_VK_TIMESTAMPS];

	commands->device->api.CmdWriteTimestamp(commands->handle,
						VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, block->pool,
						block->first + query);
}

static __attribute__((cold, noinline)) void
meter_stamp(const struct gputop_vk_commands *commands, uint32_t query)
{
	int64_t begin_ns = gputop_now_ns();

	record_stamp(commands, query);
	gputop_vk_sampling_meter_stamp(&commands->device->sampling, gputop_now_ns() - begin_ns);
}

uint64_t
gputop_vk_commands_write_stamp(struct gputop_vk_commands *commands)
{
	if (!commands->can_query || commands->is_sealed)
		return GPUTOP_VK_NO_STAMP;

	int query = take_query(commands, GPUTOP_VK_TIMESTAMPS);
	if (query < 0)
		return GPUTOP_VK_NO_STAMP;

	uint64_t stamp = (uintptr_t)gputop_vk_block_result(commands->blocks[GPUTOP_VK_TIMESTAMPS],
							   (uint32_t)query);
	commands->stamp_count++;
	if (commands->sees_all_work) {
		commands->latest_stamp = stamp;
		commands->latest_draws = commands->draws;
		if (!commands->has_work)
			commands->first_stamp = stamp;
	}
	if (gputop_vk_sampling_meters_stamp(&commands->device->sampling))
		meter_stamp(commands, (uint32_t)query);
	else
		record_stamp(commands, (uint32_t)query);
	return stamp;
}

void
gputop_vk_commands_mark(struct gputop_vk_commands *commands, enum gputop_vk_event_kind kind,
			uint16_t name, uint8_t weight_log2)
{
	struct gputop_vk_trace *trace = &commands->trace;
	uint32_t work = commands->draws + commands->dispatches;
	bool is_pass = kind < GPUTOP_VK_BEGIN_SHADER;
	bool is_placeholder = kind == GPUTOP_VK_BEGIN_LABEL && name == GPUTOP_NO_NAME;

	if (commands->is_in_shader)
		trace->events[trace->event_count - 1].work = work - commands->shader_began_at;
	commands->is_in_shader = false;
	commands->ready_to_draw = NULL;
	if (trace->event_count >= GPUTOP_VK_MAX_EVENTS ||
	    !GPUTOP_VK_RESERVE(trace->events, trace->event_capacity, trace->event_count + 1)) {
		trace->is_cut_short = true;
		commands->wants_passes = commands->wants_pipelines = false;
		return;
	}
	commands->is_in_shader = kind == GPUTOP_VK_BEGIN_SHADER;
	commands->shader_began_at = work;
	trace->events[trace->event_count++] = (struct gputop_vk_event){
		.kind = (uint8_t)kind,
		.weight_log2 = weight_log2,
		.name = name,
		.recording = commands->recording,
		.cpu_ns = is_pass && !is_placeholder ? gputop_now_ns() : GPUTOP_UNKNOWN,
		.stamp = is_placeholder ? GPUTOP_VK_NO_STAMP : gputop_vk_commands_stamp(commands),
	};
}

void
gputop_vk_commands_end_gap(struct gputop_vk_commands *commands)
{
	struct gputop_vk_trace *trace = &commands->trace;
	uint64_t stamp = GPUTOP_VK_NO_STAMP;

	commands->may_resume = commands->is_sealed = false;
	for (uint32_t i = trace->event_count;
	     i-- > 0 && trace->events[i].kind == GPUTOP_VK_BEGIN_LABEL;) {
		if (stamp == GPUTOP_VK_NO_STAMP)
			stamp = gputop_vk_commands_stamp(commands);
		trace->events[i].stamp = stamp;
	}
}

static void
end_statistics(struct gputop_vk_commands *commands)
{
	if (!commands->statistics_pool)
		return;
	commands->device->api.CmdEndQuery(commands->handle, commands->statistics_pool,
					  commands->statistics_query);
	commands->statistics_pool = VK_NULL_HANDLE;
}

/*
 * The query begins at the first work and ends with the subpass, so it is never active around
 * secondary command buffers. Vulkan forbids it around a mesh draw, and with several views the
 * drivers differ on which of its queries they write.
 */
static __attribute__((noinline)) void
begin_statistics(struct gputop_vk_commands *commands, enum gputop_vk_work work)
{
	enum gputop_vk_query_kind kind = commands->statistics_kind;
	int query = -1;

	if (work != GPUTOP_VK_MESH_DRAW && commands->statistics_pool)
		return;
	end_statistics(commands);
	if (work != GPUTOP_VK_MESH_DRAW && commands->view_count == 1 && !commands->is_sealed)
		query = take_query(commands, kind);
	if (query < 0) {
		commands->trace.lacks_counters = true;
		return;
	}
	commands->statistics_pool = commands->blocks[kind]->pool;
	commands->statistics_query = commands->blocks[kind]->first + (uint32_t)query;
	commands->device->api.CmdBeginQuery(commands->handle, commands->statistics_pool,
					    commands->statistics_query, 0);
}

static __attribute__((noinline)) void
begin_shader(struct gputop_vk_commands *commands, enum gputop_vk_work work)
{
	uint64_t pipeline = commands->pipelines[work < GPUTOP_VK_DISPATCH ? 0 : work - 1];
	uint16_t shader = gputop_vk_shader_number(commands->device, pipeline);

	if (shader != GPUTOP_NO_NAME)
		gputop_vk_commands_mark(commands, GPUTOP_VK_BEGIN_SHADER, shader,
					commands->weight_log2);
	else if (commands->is_in_shader)
		gputop_vk_commands_mark(commands, GPUTOP_VK_END_SHADER, 0, 0);
}

void
gputop_vk_commands_prepare(struct gputop_vk_commands *commands, enum gputop_vk_work work)
{
	if (work >= GPUTOP_VK_DISPATCH)
		gputop_vk_commands_unseal(commands);
	if (commands->wants_pipelines && work >= GPUTOP_VK_DISPATCH)
		gputop_vk_commands_takes_item(commands, &commands->device->sampling);

	if (commands->wants_pipelines && commands->takes_slice)
		begin_shader(commands, work);
	else if (commands->is_in_shader)
		gputop_vk_commands_mark(commands, GPUTOP_VK_END_SHADER, 0, 0);
	if (commands->wants_counters)
		begin_statistics(commands, work);
	else
		commands->trace.lacks_counters = true;
	commands->ready_to_draw = work < GPUTOP_VK_DISPATCH ? commands->handle : NULL;
}

void
gputop_vk_commands_pause(struct gputop_vk_commands *commands)
{
	if (commands->is_in_shader)
		gputop_vk_commands_mark(commands, GPUTOP_VK_END_SHADER, 0, 0);
	end_statistics(commands);
	commands->ready_to_draw = NULL;
}

void
gputop_vk_commands_close_pass(struct gputop_vk_commands *commands)
{
	gputop_vk_commands_pause(commands);
	/* A label that was left out is still open, and its end will be recorded. */
	for (; commands->skipped_labels > 0; commands->skipped_labels--)
		gputop_vk_commands_mark(commands, GPUTOP_VK_BEGIN_LABEL, GPUTOP_NO_NAME, 0);
}
