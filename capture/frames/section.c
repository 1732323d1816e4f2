#include "capture/frames/tables.h"
#include "capture/json.h"
#include "util/memory.h"

#include <stdlib.h>

/* A frame that has waited this long for its results is written without them, and again later. */
#define PATIENCE_NS (300 * GPUTOP_NS_PER_MS)

bool
gputop_id_map_add(struct gputop_id_map *map, uint32_t id, void *item)
{
	uint32_t count = map->ids.count;

	if (gputop_index_add(&map->ids, &id, sizeof(id)) != count)
		return false;
	*GPUTOP_APPEND(map->items, count) = item;
	return true;
}

static void *
id_map_find(const struct gputop_id_map *map, uint32_t id)
{
	uint32_t index = gputop_index_find(&map->ids, &id, sizeof(id));

	return index == GPUTOP_NONE ? NULL : map->items[index];
}

struct gputop_context *
gputop_frames_find_context(struct gputop_frames_state *state, uint32_t id)
{
	struct gputop_loaded_context *loaded = id_map_find(&state->contexts, id);

	return loaded ? loaded->context : NULL;
}

struct gputop_stream *
gputop_frames_find_stream(struct gputop_frames_state *state, uint32_t id)
{
	if (!state->last_stream || state->last_stream_id != id) {
		state->last_stream = id_map_find(&state->streams, id);
		state->last_stream_id = id;
	}
	return state->last_stream;
}

static int64_t
written_early(const struct gputop_frames_state *state, const struct gputop_stream *stream)
{
	for (size_t i = 0; i < state->early_count; i++) {
		if (state->early[i].stream == stream->id)
			return state->early[i].number;
	}
	return 0;
}

/* Returns the number of the last unsettled frame that the file now holds, or 0. */
static int64_t
write_frames(struct gputop_writing *writing, const struct gputop_stream *stream, int64_t overdue_ns)
{
	size_t first = gputop_writing_first(writing, &stream->frames);
	size_t settled_end = gputop_stream_settled_end(stream);
	int64_t early = stream->unsettled ? written_early(writing->state, stream) : 0;

	if (first < stream->frames.count)
		gputop_write_stream(writing, stream);
	for (size_t i = first; i < stream->frames.count; i++) {
		const struct gputop_frame *frame = gputop_stream_frame(stream, i);

		if (i >= settled_end) {
			if (frame->end_ns > overdue_ns)
				break;
			if (frame->number <= early)
				continue;
			early = frame->number;
		}
		gputop_write_frame(writing->batch, stream, frame);
	}
	return early;
}

static void
write_contexts(struct gputop_writing *writing)
{
	const struct gputop_session *session = writing->session;
	struct gputop_frames_state *state = writing->state;
	struct gputop_frames_state next = { 0 };
	int64_t overdue_ns = writing->everything ? INT64_MAX : gputop_now_ns() - PATIENCE_NS;

	for (size_t i = 0; i < session->context_count; i++) {
		const struct gputop_context *context = session->contexts[i];

		if (context->changed || writing->everything)
			gputop_write_context(writing, context);
		for (size_t j = 0; j < context->stream_count; j++) {
			const struct gputop_stream *stream = context->streams[j];
			int64_t early = write_frames(writing, stream, overdue_ns);

			if (early)
				*GPUTOP_APPEND(next.early, next.early_count) =
					(struct gputop_early_frame){ stream->id, early };
		}
	}
	free(state->early);
	state->early = next.early;
	state->early_count = next.early_count;
}

static void
end_contexts(struct gputop_loading *loading)
{
	const struct gputop_frames_state *state = loading->state;

	for (uint32_t i = 0; i < state->contexts.ids.count; i++) {
		const struct gputop_loaded_context *loaded = state->contexts.items[i];

		loaded->context->ended = loaded->ended;
	}
}

static void
release(void *data)
{
	struct gputop_frames_state *state = data;

	for (uint32_t i = 0; i < state->contexts.ids.count; i++)
		free(state->contexts.items[i]);
	free(state->contexts.items);
	free(state->streams.items);
	gputop_index_free(&state->contexts.ids);
	gputop_index_free(&state->streams.ids);
	free(state->early);
	free(state->written);
}

static void
add_json(json_t *report, const struct gputop_summary *summary)
{
	json_t *contexts = json_array();

	for (size_t i = 0; i < summary->stream_count; i++)
		json_array_append_new(contexts, gputop_json_stream(&summary->streams[i]));
	json_object_set_new(report, "contexts", contexts);
	json_object_set_new(report, "forgotten_contexts",
			    json_integer((json_int_t)summary->session->forgotten_contexts));
}

static const struct gputop_stored_table *const tables[] = {
	&gputop_context_table,
	&gputop_context_info_table,
	&gputop_stream_table,
	&gputop_name_table,
	&gputop_pass_table,
	&gputop_counter_set_table,
	&gputop_counter_table,
	&gputop_message_table,
	&gputop_shader_table,
	&gputop_frame_table,
	&gputop_frame_call_table,
	&gputop_frame_pass_table,
	&gputop_frame_shader_table,
	&gputop_frame_draw_table,
	&gputop_frame_span_table,
	&gputop_frame_counter_table,
	NULL,
};

const struct gputop_section gputop_frames_section = {
	.tables = tables,
	.write = write_contexts,
	.state_size = sizeof(struct gputop_frames_state),
	.loaded = end_contexts,
	.release = release,
	.add_json = add_json,
};
