/*
 * The tables of frames. Their key starts with the frame's time, so they lie on disk in the order
 * in which they load, and a frame's details follow it before the next commit.
 */
#include "capture/frames/tables.h"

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

static const struct gputop_stored_column frame_columns[] = {
	KEY_COLUMNS(struct frame_row),
	FRAME_COLUMN(frame_ns, GPUTOP_AS_DURATION, .optional = true),
	FRAME_COLUMN(cpu_ns, GPUTOP_AS_DURATION, .optional = true),
	FRAME_COLUMN(wait_ns, GPUTOP_AS_DURATION, .optional = true),
	FRAME_COLUMN(swap_ns, GPUTOP_AS_DURATION, .optional = true),
	FRAME_COLUMN(gpu_begin_ns, GPUTOP_AS_TIME, .optional = true),
	FRAME_COLUMN(gpu_ns, GPUTOP_AS_DURATION, .optional = true),
	FRAME_COLUMN(draws, .max = UINT32_MAX, .optional = true),
	FRAME_COLUMN(dispatches, .max = UINT32_MAX, .optional = true),
	FRAME_COLUMN(process_cores),
	FRAME_COLUMN(busiest_thread_cores),
	FRAME_COLUMN(tid),
	FRAME_COLUMN(width),
	FRAME_COLUMN(height),
	FRAME_COLUMN(experiments, GPUTOP_AS_BELOW(GPUTOP_EXPERIMENT_COMBINATIONS)),
	FRAME_COLUMN(swap_interval),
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

	if (!frame || row->call.name >= context->names.count)
		return false;
	*gputop_frame_add_call(frame) = row->call;
	return true;
}

#define CALL_COLUMN(member, ...) GPUTOP_COLUMN(#member, struct call_row, call.member, __VA_ARGS__)

static const struct gputop_stored_column call_columns[] = {
	KEY_COLUMNS(struct call_row),
	GPUTOP_COLUMN("position", struct call_row, position, GPUTOP_AS_BELOW(GPUTOP_MAX_NAMES)),
	CALL_COLUMN(name),
	CALL_COLUMN(call_class, GPUTOP_AS_BELOW(GPUTOP_CALL_CLASS_COUNT)),
	CALL_COLUMN(count, .max = UINT32_MAX, .optional = true),
	CALL_COLUMN(total_ns, GPUTOP_AS_DURATION, .optional = true),
	CALL_COLUMN(bytes, GPUTOP_AS_DURATION, .optional = true),
	CALL_COLUMN(longest_begin_ns, GPUTOP_AS_TIME, .optional = true),
	CALL_COLUMN(longest_ns, GPUTOP_AS_DURATION, .optional = true),
};

const struct gputop_stored_table gputop_frame_call_table = {
	GPUTOP_TABLE("frame_calls", struct call_row, call_columns),
	.key_columns = KEY_COLUMN_COUNT + 1,
	.timed = true,
	.packed = true,
	.load = load_call,
};

struct pass_row {
	struct frame_key key;
	uint32_t position;
	struct gputop_frame_pass pass;
};

static bool
load_pass(struct gputop_loading *loading, const void *data)
{
	const struct pass_row *row = data;
	const struct gputop_context *context;
	struct gputop_frame *frame = find_frame(loading, &row->key, &context);

	if (!frame || row->pass.pass >= context->pass_count)
		return false;
	*gputop_frame_add_pass(frame) = row->pass;
	return true;
}

#define PASS_COLUMN(member, ...) GPUTOP_COLUMN(#member, struct pass_row, pass.member, __VA_ARGS__)

static const struct gputop_stored_column pass_columns[] = {
	KEY_COLUMNS(struct pass_row),
	GPUTOP_COLUMN("position", struct pass_row, position, GPUTOP_AS_BELOW(GPUTOP_MAX_PASSES)),
	PASS_COLUMN(pass),
	PASS_COLUMN(cpu_begin_ns, GPUTOP_AS_TIME, .optional = true),
	PASS_COLUMN(cpu_ns, GPUTOP_AS_DURATION, .optional = true),
	PASS_COLUMN(gpu_begin_ns, GPUTOP_AS_TIME, .optional = true),
	PASS_COLUMN(gpu_ns, GPUTOP_AS_DURATION, .optional = true),
};

const struct gputop_stored_table gputop_frame_pass_table = {
	GPUTOP_TABLE("frame_passes", struct pass_row, pass_columns),
	.key_columns = KEY_COLUMN_COUNT + 1,
	.timed = true,
	.packed = true,
	.load = load_pass,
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
	if (detail->counter_count)
		gputop_batch_add(
			batch, &gputop_frame_counter_table,
			&(struct counters_row){ key,
						detail->counter_set,
						{ detail->counters, detail->counter_count } });
}
