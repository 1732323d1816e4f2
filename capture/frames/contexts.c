/* The tables that describe a context. Most rows are written again whenever it changes. */
#include "capture/frames/tables.h"
#include "util/memory.h"

#include <stdlib.h>

/* How many rows of one of these tables a file may hold for all its contexts. */
#define MAX_ROWS (INT64_C(16) * GPUTOP_MAX_CAPTURE_CONTEXTS)
#define MAX_INFO_KEYS 256 /* of one context */

struct context_row {
	uint32_t id;
	int32_t pid;
	uint32_t number;
	int64_t created_ns;
	bool ended;
};

static bool
load_context(struct gputop_loading *loading, const void *data)
{
	const struct context_row *row = data;
	struct gputop_frames_state *state = loading->state;
	struct gputop_loaded_context *loaded = gputop_alloc(1, sizeof(*loaded));

	if (!gputop_id_map_add(&state->contexts, row->id, loaded)) {
		free(loaded);
		return false;
	}
	loaded->ended = row->ended;
	loaded->context = gputop_session_add_context(loading->session, row->pid, row->number,
						     row->created_ns);
	return true;
}

static const struct gputop_stored_column context_columns[] = {
	GPUTOP_COLUMN("context", struct context_row, id),
	GPUTOP_COLUMN("pid", struct context_row, pid),
	GPUTOP_COLUMN("number", struct context_row, number),
	GPUTOP_COLUMN("created_ns", struct context_row, created_ns, GPUTOP_AS_TIME,
		      .optional = true),
	GPUTOP_COLUMN("ended", struct context_row, ended),
};

const struct gputop_stored_table gputop_context_table = {
	GPUTOP_TABLE("contexts", struct context_row, context_columns),
	.key_columns = 1,
	.max_rows = GPUTOP_MAX_CAPTURE_CONTEXTS,
	.load = load_context,
};

struct info_row {
	uint32_t context;
	struct gputop_property property;
};

static bool
load_info(struct gputop_loading *loading, const void *data)
{
	const struct info_row *row = data;
	struct gputop_context *context = gputop_frames_find_context(loading->state, row->context);

	if (context && context->info.count < MAX_INFO_KEYS)
		gputop_properties_set(&context->info, row->property.key, row->property.value);
	return context;
}

static const struct gputop_stored_column info_columns[] = {
	GPUTOP_COLUMN("context", struct info_row, context),
	GPUTOP_COLUMN("key", struct info_row, property.key),
	GPUTOP_COLUMN("value", struct info_row, property.value),
};

const struct gputop_stored_table gputop_context_info_table = {
	GPUTOP_TABLE("context_info", struct info_row, info_columns),
	.key_columns = 2,
	.max_rows = MAX_ROWS,
	.load = load_info,
};

struct stream_row {
	uint32_t id;
	uint32_t context;
	uint64_t drawable;
	int64_t first_number;
};

static bool
load_stream(struct gputop_loading *loading, const void *data)
{
	const struct stream_row *row = data;
	struct gputop_frames_state *state = loading->state;
	struct gputop_context *context = gputop_frames_find_context(state, row->context);
	struct gputop_stream *stream =
		context ? gputop_context_stream(context, row->drawable) : NULL;

	if (!stream)
		return false;
	stream->first_number = row->first_number;
	return gputop_id_map_add(&state->streams, row->id, stream);
}

static const struct gputop_stored_column stream_columns[] = {
	GPUTOP_COLUMN("stream", struct stream_row, id),
	GPUTOP_COLUMN("context", struct stream_row, context),
	GPUTOP_COLUMN("drawable", struct stream_row, drawable),
	GPUTOP_COLUMN("first_frame", struct stream_row, first_number, GPUTOP_AS_AMOUNT),
};

const struct gputop_stored_table gputop_stream_table = {
	GPUTOP_TABLE("streams", struct stream_row, stream_columns),
	.key_columns = 1,
	.max_rows = GPUTOP_MAX_CAPTURE_CONTEXTS,
	.load = load_stream,
};

struct name_row {
	uint32_t context;
	uint32_t name;
	const char *text;
};

static bool
load_name(struct gputop_loading *loading, const void *data)
{
	const struct name_row *row = data;
	struct gputop_context *context = gputop_frames_find_context(loading->state, row->context);

	return context && gputop_context_add_name(context, row->text) == row->name;
}

static const struct gputop_stored_column name_columns[] = {
	GPUTOP_COLUMN("context", struct name_row, context),
	GPUTOP_COLUMN("name", struct name_row, name, GPUTOP_AS_BELOW(GPUTOP_NONE)),
	GPUTOP_COLUMN("text", struct name_row, text),
};

const struct gputop_stored_table gputop_name_table = {
	GPUTOP_TABLE("names", struct name_row, name_columns),
	.key_columns = 2,
	.max_rows = MAX_ROWS,
	.load = load_name,
};

struct pass_row {
	uint32_t context;
	uint32_t index;
	struct gputop_pass pass;
};

static bool
load_pass(struct gputop_loading *loading, const void *data)
{
	const struct pass_row *row = data;
	struct gputop_context *context = gputop_frames_find_context(loading->state, row->context);
	uint32_t parent = row->pass.parent;

	if (!context || row->pass.name >= context->names.count)
		return false;
	if (parent != GPUTOP_NONE && parent >= context->pass_count)
		return false;
	return gputop_context_add_pass(context, parent, row->pass.name) == row->index &&
	       context->passes[row->index].depth == row->pass.depth;
}

static const struct gputop_stored_column pass_columns[] = {
	GPUTOP_COLUMN("context", struct pass_row, context),
	GPUTOP_COLUMN("pass", struct pass_row, index, GPUTOP_AS_BELOW(GPUTOP_MAX_PASSES)),
	GPUTOP_COLUMN("parent", struct pass_row, pass.parent, .optional = true),
	GPUTOP_COLUMN("depth", struct pass_row, pass.depth, GPUTOP_AS_BELOW(GPUTOP_MAX_PASS_DEPTH)),
	GPUTOP_COLUMN("name", struct pass_row, pass.name),
};

const struct gputop_stored_table gputop_pass_table = {
	GPUTOP_TABLE("passes", struct pass_row, pass_columns),
	.key_columns = 2,
	.max_rows = MAX_ROWS,
	.load = load_pass,
};

struct set_row {
	uint32_t context;
	uint32_t index;
	struct gputop_counter_set set;
};

static bool
load_set(struct gputop_loading *loading, const void *data)
{
	const struct set_row *row = data;
	struct gputop_context *context = gputop_frames_find_context(loading->state, row->context);

	return context &&
	       gputop_context_add_set(context, row->set.name, row->set.source) == row->index;
}

static const struct gputop_stored_column set_columns[] = {
	GPUTOP_COLUMN("context", struct set_row, context),
	GPUTOP_COLUMN("counter_set", struct set_row, index,
		      GPUTOP_AS_BELOW(GPUTOP_MAX_COUNTER_SETS)),
	GPUTOP_COLUMN("name", struct set_row, set.name),
	GPUTOP_COLUMN("source", struct set_row, set.source),
};

const struct gputop_stored_table gputop_counter_set_table = {
	GPUTOP_TABLE("counter_sets", struct set_row, set_columns),
	.key_columns = 2,
	.max_rows = MAX_ROWS,
	.load = load_set,
};

struct counter_row {
	uint32_t context;
	uint32_t set;
	uint32_t position;
	struct gputop_counter counter;
};

static bool
load_counter(struct gputop_loading *loading, const void *data)
{
	const struct counter_row *row = data;
	const struct gputop_counter *counter = &row->counter;
	struct gputop_context *context = gputop_frames_find_context(loading->state, row->context);

	if (!context || row->set >= context->set_count ||
	    row->position != context->sets[row->set].counter_count)
		return false;
	gputop_context_add_counter(context, row->set,
				   gputop_counter_make(counter->name, counter->unit,
						       counter->description, counter->source,
						       counter->aggregate, counter->maximum));
	return true;
}

static const struct gputop_stored_column counter_columns[] = {
	GPUTOP_COLUMN("context", struct counter_row, context),
	GPUTOP_COLUMN("counter_set", struct counter_row, set),
	GPUTOP_COLUMN("position", struct counter_row, position,
		      GPUTOP_AS_BELOW(GPUTOP_MAX_NUMBERS)),
	GPUTOP_COLUMN("name", struct counter_row, counter.name),
	GPUTOP_COLUMN("unit", struct counter_row, counter.unit),
	GPUTOP_COLUMN("description", struct counter_row, counter.description),
	GPUTOP_COLUMN("source", struct counter_row, counter.source),
	GPUTOP_COLUMN("aggregate", struct counter_row, counter.aggregate,
		      GPUTOP_AS_BELOW(GPUTOP_AGGREGATE_COUNT)),
	GPUTOP_COLUMN("maximum", struct counter_row, counter.maximum),
};

const struct gputop_stored_table gputop_counter_table = {
	GPUTOP_TABLE("counters", struct counter_row, counter_columns),
	.key_columns = 3,
	.max_rows = MAX_ROWS,
	.load = load_counter,
};

struct message_row {
	uint32_t context;
	uint32_t index;
	struct gputop_message message;
};

static bool
load_message(struct gputop_loading *loading, const void *data)
{
	const struct message_row *row = data;
	struct gputop_context *context = gputop_frames_find_context(loading->state, row->context);

	if (context)
		gputop_context_add_message(context, &row->message);
	return context;
}

#define MESSAGE_COLUMN(member, ...)                                                                \
	GPUTOP_COLUMN(#member, struct message_row, message.member, __VA_ARGS__)

static const struct gputop_stored_column message_columns[] = {
	GPUTOP_COLUMN("context", struct message_row, context),
	GPUTOP_COLUMN("message", struct message_row, index),
	MESSAGE_COLUMN(text),
	MESSAGE_COLUMN(gl_type),
	MESSAGE_COLUMN(gl_severity),
	MESSAGE_COLUMN(count, GPUTOP_AS_DURATION),
	MESSAGE_COLUMN(first_frame, GPUTOP_AS_AMOUNT, .optional = true),
	MESSAGE_COLUMN(last_frame, GPUTOP_AS_AMOUNT, .optional = true),
	MESSAGE_COLUMN(first_ns, GPUTOP_AS_TIME, .optional = true),
	MESSAGE_COLUMN(last_ns, GPUTOP_AS_TIME, .optional = true),
};

const struct gputop_stored_table gputop_message_table = {
	GPUTOP_TABLE("messages", struct message_row, message_columns),
	.key_columns = 2,
	.max_rows = MAX_ROWS,
	.load = load_message,
};

struct shader_row {
	uint32_t context;
	uint32_t index;
	struct gputop_shader shader;
};

static bool
load_shader(struct gputop_loading *loading, const void *data)
{
	const struct shader_row *row = data;
	struct gputop_context *context = gputop_frames_find_context(loading->state, row->context);

	if (!context ||
	    gputop_context_add_shader(context, row->shader.hash, row->shader.name) != row->index)
		return false;
	context->shaders[row->index].build_ns = row->shader.build_ns;
	return true;
}

static const struct gputop_stored_column shader_columns[] = {
	GPUTOP_COLUMN("context", struct shader_row, context),
	GPUTOP_COLUMN("shader", struct shader_row, index, GPUTOP_AS_BELOW(GPUTOP_MAX_SHADERS)),
	GPUTOP_COLUMN("hash", struct shader_row, shader.hash),
	GPUTOP_COLUMN("name", struct shader_row, shader.name),
	GPUTOP_COLUMN("build_ns", struct shader_row, shader.build_ns, GPUTOP_AS_DURATION,
		      .optional = true),
};

const struct gputop_stored_table gputop_shader_table = {
	GPUTOP_TABLE("shaders", struct shader_row, shader_columns),
	.since = 2,
	.key_columns = 2,
	.max_rows = MAX_ROWS,
	.load = load_shader,
};

void
gputop_write_stream(const struct gputop_writing *writing, const struct gputop_stream *stream)
{
	struct stream_row row = { stream->id, stream->context->id, stream->drawable,
				  stream->first_number };

	/* Frames from before the file was begun were not lost. */
	size_t first = writing->everything ? gputop_stream_search(stream, writing->from_ns) : 0;
	if (writing->everything && (first || stream->forgotten) && first < stream->frames.count)
		row.first_number = gputop_stream_frame(stream, first)->number;
	gputop_batch_add(writing->batch, &gputop_stream_table, &row);
}

static void
write_sets(struct gputop_batch *batch, const struct gputop_context *context)
{
	for (uint32_t i = 0; i < context->set_count; i++) {
		const struct gputop_counter_set *set = &context->sets[i];

		gputop_batch_add(batch, &gputop_counter_set_table,
				 &(struct set_row){ context->id, i, *set });
		for (uint32_t j = 0; j < set->counter_count; j++)
			gputop_batch_add(
				batch, &gputop_counter_table,
				&(struct counter_row){ context->id, i, j,
						       context->counters[set->counters[j]] });
	}
}

/* There can be tens of thousands of these, so each is written once. */
static void
write_names(const struct gputop_writing *writing, const struct gputop_context *context)
{
	struct gputop_frames_state *state = writing->state;
	uint32_t id = context->id;

	while (state->written_count <= id)
		(void)GPUTOP_APPEND(state->written, state->written_count);
	for (uint32_t i = state->written[id].names; i < context->names.count; i++)
		gputop_batch_add(writing->batch, &gputop_name_table,
				 &(struct name_row){ id, i, gputop_context_name(context, i) });
	for (uint32_t i = state->written[id].passes; i < context->pass_count; i++)
		gputop_batch_add(writing->batch, &gputop_pass_table,
				 &(struct pass_row){ id, i, context->passes[i] });
	state->written[id] = (struct gputop_written){ context->names.count, context->pass_count };
	for (uint32_t i = 0; i < context->shader_count; i++) {
		if (context->shaders[i].changed || writing->everything)
			gputop_batch_add(writing->batch, &gputop_shader_table,
					 &(struct shader_row){ id, i, context->shaders[i] });
	}
}

void
gputop_write_context(const struct gputop_writing *writing, const struct gputop_context *context)
{
	struct gputop_batch *batch = writing->batch;
	uint32_t id = context->id;

	gputop_batch_add(batch, &gputop_context_table,
			 &(struct context_row){ id, context->pid, context->number,
						context->created_ns, context->ended });
	for (size_t i = 0; i < context->info.count; i++)
		gputop_batch_add(batch, &gputop_context_info_table,
				 &(struct info_row){ id, context->info.items[i] });
	for (size_t i = 0; i < context->stream_count; i++)
		gputop_write_stream(writing, context->streams[i]);
	write_names(writing, context);
	write_sets(batch, context);
	for (uint32_t i = 0; i < context->message_count; i++)
		gputop_batch_add(batch, &gputop_message_table,
				 &(struct message_row){ id, i, context->messages[i] });
}
