/*
 * The tables of frames. Their key starts with the frame's time, so they lie on disk in the order
 * in which they load, and a frame's details follow it before the next commit.
 */
#include "capture/frames/tables.h"
#include "util/memory.h"

struct frame_key {
	int64_t end_ns;
	uint32_t stream;
	int64_t number;
};

#define KEY_COLUMNS(row_type)                                                                      \
	GPUTOP_COLUMN("end_ns", row_type, key.end_ns, GPUTOP_AS_TIME),                             \
		GPUTOP_COLUMN("stream", row_type, key.stream),                                     \
		GPUTOP_COLUMN("frame", row_type, key.number, .min = 1, GPUTOP_AS_AMOUNT)
#define KEY_COLUMN_COUNT 3

/* A frame's details are lists, and a row has an item and its place in one. */
#define LIST_KEY_COLUMNS(row_type)                                                                 \
	KEY_COLUMNS(row_type),                                                                     \
		GPUTOP_COLUMN("position", row_type, position, GPUTOP_AS_BELOW(1 << 20))
#define LIST_TABLE(table_name, row_type, column_array)                                             \
	GPUTOP_TABLE(table_name, row_type, column_array), .key_columns = KEY_COLUMN_COUNT + 1,     \
							  .timed = true, .packed = true

struct frame_row {
	struct frame_key key;
	struct gputop_frame frame;
};

static bool
load_frame(struct gputop_loading *loading, const void *data)
{
	const struct frame_row *row = data;
	struct gputop_stream *stream = gputop_frames_find_stream(loading->state, row->key.stream);
	struct gputop_frame *frame =
		stream ? gputop_stream_add_frame(stream, row->key.number, row->key.end_ns) : NULL;

	if (!frame)
		return false;
	*frame = row->frame;
	frame->number = row->key.number;
	frame->end_ns = row->key.end_ns;
	return true;
}

#define FRAME_COLUMN(member, ...)                                                                  \
	GPUTOP_COLUMN(#member, struct frame_row, frame.member, __VA_ARGS__)

/* For scripts that select *, columns keep their places: a later figure follows all the others. */
#define FIRST_OTHERS_PLACE (KEY_COLUMN_COUNT + GPUTOP_METRIC_DISPATCHES + 2)
#define FIRST_OTHERS_COUNT 9
#define FIGURE_PLACE(metric, version)                                                              \
	(KEY_COLUMN_COUNT + (metric) + ((metric) >= GPUTOP_METRIC_GPU) +                           \
	 ((version) > 1 ? FIRST_OTHERS_COUNT : 0))
#define FIGURE_COLUMN(id, member, key, label, kind, counted, version)                              \
	[FIGURE_PLACE(GPUTOP_METRIC_##id, version)] = FRAME_COLUMN(                                \
		member, .optional = true, .since = (version),                                      \
		.max = GPUTOP_FIGURE_##kind == GPUTOP_FIGURE_COUNT ? UINT32_MAX                    \
								   : GPUTOP_MAX_DURATION_NS),

static const struct gputop_stored_column frame_columns[] = {
	KEY_COLUMNS(struct frame_row),
	[KEY_COLUMN_COUNT + GPUTOP_METRIC_GPU] =
		FRAME_COLUMN(gpu_begin_ns, GPUTOP_AS_TIME, .optional = true),
	[FIRST_OTHERS_PLACE] = FRAME_COLUMN(process_cores),
	FRAME_COLUMN(busiest_thread_cores),
	FRAME_COLUMN(tid),
	FRAME_COLUMN(width),
	FRAME_COLUMN(height),
	FRAME_COLUMN(experiments, GPUTOP_AS_BELOW(GPUTOP_EXPERIMENT_COMBINATIONS)),
	FRAME_COLUMN(swap_interval),
	FRAME_COLUMN(ready_share, .since = 2),
	FRAME_COLUMN(other_thread_cores, .since = 2),
	GPUTOP_FIGURES(FIGURE_COLUMN) /* each in its place */
};

const struct gputop_stored_table gputop_frame_table = {
	GPUTOP_TABLE("frames", struct frame_row, frame_columns),
	.key_columns = KEY_COLUMN_COUNT,
	.timed = true,
	.load = load_frame,
};

/* Returns the fresh frame that a detail belongs to, or NULL; also its context. */
static struct gputop_frame *
find_frame(struct gputop_loading *loading, const struct frame_key *key,
	   const struct gputop_context **context)
{
	struct gputop_stream *stream = gputop_frames_find_stream(loading->state, key->stream);

	if (!stream || !stream->frames.count)
		return NULL;

	/* It is the latest, unless several frames ended at the same time. */
	size_t index = stream->frames.count - 1;
	if (gputop_stream_frame(stream, index)->number != key->number)
		index = gputop_series_search(&stream->frames, offsetof(struct gputop_frame, number),
					     key->number);
	if (index < stream->frames.fresh || index == stream->frames.count)
		return NULL;

	struct gputop_frame *frame = gputop_stream_frame(stream, index);
	*context = stream->context;
	return frame->number == key->number && frame->end_ns == key->end_ns ? frame : NULL;
}

struct call_row {
	struct frame_key key;
	uint32_t position;
	struct gputop_frame_call call;
};

static bool
load_call(struct gputop_loading *loading, const void *data)
{
	const struct call_row *row = data;
	const struct gputop_context *context;
	struct gputop_frame *frame = find_frame(loading, &row->key, &context);

	if (!frame || row->call.name >= context->names.count ||
	    row->call.object > context->names.count)
		return false;
	*gputop_frame_add_call(frame) = row->call;
	return true;
}

#define CALL_COLUMN(member, ...) GPUTOP_COLUMN(#member, struct call_row, call.member, __VA_ARGS__)

static const struct gputop_stored_column call_columns[] = {
	LIST_KEY_COLUMNS(struct call_row),
	CALL_COLUMN(name),
	CALL_COLUMN(call_class, GPUTOP_AS_BELOW(GPUTOP_CALL_CLASS_COUNT)),
	CALL_COLUMN(count, .max = UINT32_MAX, .optional = true),
	CALL_COLUMN(total_ns, GPUTOP_AS_DURATION, .optional = true),
	CALL_COLUMN(bytes, GPUTOP_AS_DURATION, .optional = true),
	CALL_COLUMN(longest_begin_ns, GPUTOP_AS_TIME, .optional = true),
	CALL_COLUMN(longest_ns, GPUTOP_AS_DURATION, .optional = true),
	CALL_COLUMN(object, .since = 2),
	CALL_COLUMN(tid, .since = 2),
	GPUTOP_COLUMN("context_number", struct call_row, call.context, .since = 2),
};

const struct gputop_stored_table gputop_frame_call_table = {
	LIST_TABLE("frame_calls", struct call_row, call_columns),
	.load = load_call,
};

struct pass_row {
	struct frame_key key;
	uint32_t position;
	struct gputop_frame_pass pass;
};

/* Growing by doubling is a fifth of loading a game, whose frames have as many passes as the last.
 */
static struct gputop_frame_pass *
add_pass(struct gputop_frames_state *state, struct gputop_frame *frame)
{
	struct gputop_frame_detail *detail = frame->detail;

	if (!detail || !detail->pass_count) {
		gputop_frame_add_pass(frame);
		detail = frame->detail;
		detail->pass_count = 0;
		state->pass_room = 0;
	} else if (state->pass_owner != detail) {
		state->pass_room = 0;
	}
	if (detail->pass_count >= state->pass_room) {
		state->pass_room = detail->pass_count
					   ? 2 * detail->pass_count
					   : state->last_pass_count + !state->last_pass_count;
		detail->passes =
			gputop_realloc(detail->passes, state->pass_room, sizeof(*detail->passes));
	}
	state->pass_owner = detail;
	state->last_pass_count = ++detail->pass_count;
	return &detail->passes[detail->pass_count - 1];
}

static bool
load_pass(struct gputop_loading *loading, const void *data)
{
	const struct pass_row *row = data;
	const struct gputop_context *context;
	struct gputop_frame *frame = find_frame(loading, &row->key, &context);

	if (!frame || row->pass.pass >= context->pass_count)
		return false;
	*add_pass(loading->state, frame) = row->pass;
	return true;
}

#define PASS_COLUMN(member, ...) GPUTOP_COLUMN(#member, struct pass_row, pass.member, __VA_ARGS__)

static const struct gputop_stored_column pass_columns[] = {
	LIST_KEY_COLUMNS(struct pass_row),
	PASS_COLUMN(pass),
	PASS_COLUMN(cpu_begin_ns, GPUTOP_AS_TIME, .optional = true),
	PASS_COLUMN(cpu_ns, GPUTOP_AS_DURATION, .optional = true),
	PASS_COLUMN(gpu_begin_ns, GPUTOP_AS_TIME, .optional = true),
	PASS_COLUMN(gpu_ns, GPUTOP_AS_DURATION, .optional = true),
	PASS_COLUMN(frame_weight, .since = 2),
	PASS_COLUMN(run_weight, .since = 2),
	PASS_COLUMN(queue, .since = 2),
};

const struct gputop_stored_table gputop_frame_pass_table = {
	LIST_TABLE("frame_passes", struct pass_row, pass_columns),
	.load = load_pass,
};

static bool
is_none_or_below(uint32_t index, uint32_t count)
{
	return index == GPUTOP_NONE || index < count;
}

struct shader_row {
	struct frame_key key;
	uint32_t position;
	struct gputop_frame_shader shader;
	uint32_t frames;
	bool sampled;
};

static bool
load_shader(struct gputop_loading *loading, const void *data)
{
	const struct shader_row *row = data;
	const struct gputop_context *context;
	struct gputop_frame *frame = find_frame(loading, &row->key, &context);

	if (!frame || row->shader.shader >= context->shader_count ||
	    !is_none_or_below(row->shader.pass, context->names.count))
		return false;
	*gputop_frame_add_shader(frame) = row->shader;
	frame->detail->shader_frames = row->frames;
	frame->detail->shaders_are_sampled = row->sampled;
	return true;
}

static const struct gputop_stored_column shader_columns[] = {
	LIST_KEY_COLUMNS(struct shader_row),
	GPUTOP_COLUMN("shader", struct shader_row, shader.shader),
	GPUTOP_COLUMN("pass_name", struct shader_row, shader.pass, .optional = true),
	GPUTOP_COLUMN("draws", struct shader_row, shader.draws, GPUTOP_AS_DURATION,
		      .optional = true),
	GPUTOP_COLUMN("gpu_ns", struct shader_row, shader.gpu_ns, GPUTOP_AS_DURATION,
		      .optional = true),
	GPUTOP_COLUMN("frames", struct shader_row, frames),
	GPUTOP_COLUMN("sampled", struct shader_row, sampled),
};

const struct gputop_stored_table gputop_frame_shader_table = {
	LIST_TABLE("frame_shaders", struct shader_row, shader_columns),
	.since = 2,
	.load = load_shader,
};

struct draw_row {
	struct frame_key key;
	uint32_t position;
	struct gputop_frame_draw draw;
};

static bool
load_draw(struct gputop_loading *loading, const void *data)
{
	const struct draw_row *row = data;
	const struct gputop_context *context;
	struct gputop_frame *frame = find_frame(loading, &row->key, &context);

	if (!frame || row->draw.call >= context->names.count ||
	    !is_none_or_below(row->draw.target, context->names.count) ||
	    !is_none_or_below(row->draw.shader, context->shader_count))
		return false;
	*gputop_frame_add_draw(frame) = row->draw;
	return true;
}

static const struct gputop_stored_column draw_columns[] = {
	LIST_KEY_COLUMNS(struct draw_row),
	GPUTOP_COLUMN("name", struct draw_row, draw.call),
	GPUTOP_COLUMN("target_name", struct draw_row, draw.target, .optional = true),
	GPUTOP_COLUMN("shader", struct draw_row, draw.shader, .optional = true),
	GPUTOP_COLUMN("vertices", struct draw_row, draw.vertices, GPUTOP_AS_AMOUNT,
		      .optional = true),
	GPUTOP_COLUMN("gpu_ns", struct draw_row, draw.gpu_ns, GPUTOP_AS_DURATION, .optional = true),
};

const struct gputop_stored_table gputop_frame_draw_table = {
	LIST_TABLE("frame_draws", struct draw_row, draw_columns),
	.since = 2,
	.load = load_draw,
};

struct span_row {
	struct frame_key key;
	uint32_t position;
	struct gputop_frame_span span;
};

static bool
load_span(struct gputop_loading *loading, const void *data)
{
	const struct span_row *row = data;
	const struct gputop_context *context;
	struct gputop_frame *frame = find_frame(loading, &row->key, &context);

	if (!frame || row->span.name >= context->names.count)
		return false;
	*gputop_frame_add_span(frame) = row->span;
	return true;
}

static const struct gputop_stored_column span_columns[] = {
	LIST_KEY_COLUMNS(struct span_row),
	GPUTOP_COLUMN("name", struct span_row, span.name),
	GPUTOP_COLUMN("queue", struct span_row, span.queue),
	GPUTOP_COLUMN("begin_ns", struct span_row, span.begin_ns, GPUTOP_AS_TIME, .optional = true),
	GPUTOP_COLUMN("gpu_ns", struct span_row, span.gpu_ns, GPUTOP_AS_DURATION, .optional = true),
};

const struct gputop_stored_table gputop_frame_span_table = {
	LIST_TABLE("frame_spans", struct span_row, span_columns),
	.since = 2,
	.load = load_span,
};

struct counters_row {
	struct frame_key key;
	int32_t set;
	struct gputop_numbers values;
};

static bool
load_counters(struct gputop_loading *loading, const void *data)
{
	const struct counters_row *row = data;
	const struct gputop_context *context;
	struct gputop_frame *frame = find_frame(loading, &row->key, &context);

	if (!frame || (uint32_t)row->set >= context->set_count ||
	    row->values.count > context->sets[row->set].counter_count)
		return false;
	gputop_frame_set_counters(frame, row->set, row->values.values, (uint32_t)row->values.count);
	return true;
}

static const struct gputop_stored_column counters_columns[] = {
	KEY_COLUMNS(struct counters_row),
	GPUTOP_COLUMN("counter_set", struct counters_row, set),
	GPUTOP_COLUMN("numbers", struct counters_row, values),
};

const struct gputop_stored_table gputop_frame_counter_table = {
	GPUTOP_TABLE("frame_counters", struct counters_row, counters_columns),
	.key_columns = KEY_COLUMN_COUNT,
	.timed = true,
	.load = load_counters,
};

void
gputop_write_frame(struct gputop_batch *batch, const struct gputop_stream *stream,
		   const struct gputop_frame *frame)
{
	const struct gputop_frame_detail *detail = frame->detail;
	struct frame_key key = { frame->end_ns, stream->id, frame->number };

	gputop_batch_add(batch, &gputop_frame_table, &(struct frame_row){ key, *frame });
	if (!detail)
		return;
	for (uint32_t i = 0; i < detail->call_count; i++)
		gputop_batch_add(batch, &gputop_frame_call_table,
				 &(struct call_row){ key, i, detail->calls[i] });
	for (uint32_t i = 0; i < detail->pass_count; i++)
		gputop_batch_add(batch, &gputop_frame_pass_table,
				 &(struct pass_row){ key, i, detail->passes[i] });
	for (uint32_t i = 0; i < detail->shader_count; i++)
		gputop_batch_add(batch, &gputop_frame_shader_table,
				 &(struct shader_row){ key, i, detail->shaders[i],
						       detail->shader_frames,
						       detail->shaders_are_sampled });
	for (uint32_t i = 0; i < detail->draw_count; i++)
		gputop_batch_add(batch, &gputop_frame_draw_table,
				 &(struct draw_row){ key, i, detail->draws[i] });
	for (uint32_t i = 0; i < detail->span_count; i++)
		gputop_batch_add(batch, &gputop_frame_span_table,
				 &(struct span_row){ key, i, detail->spans[i] });
	if (detail->counter_count)
		gputop_batch_add(
			batch, &gputop_frame_counter_table,
			&(struct counters_row){ key,
						detail->counter_set,
						{ detail->counters, detail->counter_count } });
}
